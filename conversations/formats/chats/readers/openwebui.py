"""Reads Open WebUI's export."""

import html
import re
from collections.abc import Iterator

from conversations.core.parts import Reasoning, Text
from conversations.core.vocabulary import Status
from conversations.formats.chats.blocks import read_content, tool_call, tool_result, unknown_block
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import in_sibling_order, linked
from conversations.formats.chats.marks import mark_in
from conversations.formats.chats.nodes import Node, Piece, Result, role_named
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.turns import is_blank
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_list,
    as_options,
    as_seconds,
    as_text,
    as_time,
    dicts_in,
    parse_inner,
)

_DETAILS = re.compile(
    r'<details\s+type="(reasoning|tool_calls)"([^<>]*)>\s*(?:<summary>[^<]*</summary>)?(.*?)(?:</details>\n?|\Z)',
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


class OpenWebUiReader(WholeReader):
    @staticmethod
    def recognises(value: Json) -> bool:
        inner = as_dict(value.get("chat"))
        history = as_dict((inner or value).get("history"))
        return isinstance(history.get("messages"), dict) or isinstance(inner.get("messages"), list)

    def chat(self, value: Json) -> Chat:
        inner = as_dict(value.get("chat")) or value
        history, params = as_dict(inner.get("history")), as_dict(inner.get("params"))
        chat = Chat(
            id=as_id(value.get("id"), inner.get("id")),
            title=as_text(value.get("title"), inner.get("title")),
            model=as_text(*as_list(inner.get("models"))),
            system_prompt=as_text(params.get("system"), inner.get("system")),
            options=as_options(params),
            pinned=value.get("pinned") is True,
            archived=value.get("archived") is True,
            created_at=as_time(value.get("created_at") or inner.get("timestamp")),
            active_at=as_time(value.get("updated_at")),
            selected=as_id(history.get("currentId")),
            turns=[],
        )
        if messages := as_dict(history.get("messages")):
            return build_chat(chat, self._tree({key: as_dict(each) for key, each in messages.items()}))
        path = dicts_in(inner.get("messages"))
        nodes = (self._node(as_id(each.get("id"), index), each) for index, each in enumerate(path))
        return build_chat(chat, linked(nodes, path))

    def _tree(self, messages: dict[str, Json]) -> list[Node]:
        children = {key: list(map(as_id, as_list(each.get("childrenIds")))) for key, each in messages.items()}
        listed_by = {child: key for key, listed in children.items() for child in listed}
        nodes = {key: self._node(key, message) for key, message in messages.items()}
        for key, node in nodes.items():
            parent = as_id(messages[key].get("parentId"))
            node.parent = parent if parent in nodes else listed_by.get(key, parent or None)
        return in_sibling_order(list(nodes.values()), children.values())

    def _node(self, key: str, message: Json) -> Node:
        # Damaged messages are most often replies that were saved halfway.
        role = role_named(message.get("role")) or ("user" if "models" in message else "assistant")
        node = Node(key, role=role, model=as_text(message.get("model")), ends_reply=True)
        node.created_at, node.mark = as_time(message.get("timestamp")), mark_in(message)
        if role == "assistant":
            node.pieces = self._reply(message)
        else:
            node.pieces = read_content(message.get("content"), self.files)
        node.pieces += map(self._file, dicts_in(message.get("files")))
        if error := message.get("error"):
            node.status = Status.FAILED
            node.error = as_text(error, as_dict(error).get("content"), "The reply failed.")
        elif message.get("done") is False:
            node.status = Status.STOPPED
        return node

    def _reply(self, message: Json) -> list[Piece]:
        output = [piece for item in dicts_in(message.get("output")) for piece in self._output(item)]
        if any(isinstance(piece, Text) and piece.text for piece in output):
            return output
        content = message.get("content")
        written = list(_unmarked(content)) if isinstance(content, str) else read_content(content, self.files)
        if all(map(is_blank, output)):
            return written
        return output + [piece for piece in written if isinstance(piece, Text) and not is_blank(piece)]

    def _output(self, item: Json) -> list[Piece]:
        call_id = as_id(item.get("call_id"), item.get("id"))
        match item.get("type"):
            case "message":
                return read_content(item.get("content"), self.files)
            case "reasoning":
                blocks = dicts_in(item.get("content") or item.get("summary"))
                text = "\n\n".join(as_text(block.get("text")) for block in blocks)
                return [Reasoning(text=text, seconds=as_seconds(item.get("duration")))]
            case "function_call":
                return [tool_call(call_id, item.get("name"), item.get("arguments"))]
            case "function_call_output":
                has_failed = item.get("status") == "failed"
                return tool_result(item.get("output"), self.files, call_id, is_error=has_failed)
        return [unknown_block(item, as_text(item.get("type")))]

    def _file(self, entry: Json) -> Piece:
        stored, address = as_dict(entry.get("file")), as_text(entry.get("url"))
        name = as_text(entry.get("name"), stored.get("filename"))
        text = as_text(as_dict(stored.get("data")).get("content"), entry.get("content"))
        if text and not address.startswith("data:"):
            return self.files.from_text(name, text)
        return self.files.from_address(name, address)


def _unmarked(content: str) -> Iterator[Piece]:
    """Older versions keep reasoning and tool calls only as HTML inside the text."""
    start = 0
    for details in _DETAILS.finditer(content):
        yield Text(text=content[start : details.start()])
        start = details.end()
        fields = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(details[2])}
        body = html.unescape(details[3]).strip()
        if details[1] == "reasoning":
            yield Reasoning(text=_QUOTE_MARK.sub("", body), seconds=as_seconds(fields.get("duration")))
            continue
        yield tool_call(fields.get("id"), fields.get("name"), _unquoted(fields.get("arguments", "{}")))
        if result := fields.get("result", body):
            yield Result(_unquoted(result), fields.get("id", ""))
    yield Text(text=content[start:])


def _unquoted(text: str) -> str:
    """Strings were encoded as JSON once more."""
    inner = parse_inner(text)
    return inner if isinstance(inner, str) else text
