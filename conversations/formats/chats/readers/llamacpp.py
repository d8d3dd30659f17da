"""Reads what llama.cpp's web UI saves: a conversation as one object, or as a heading and then lines."""

import re
from collections.abc import Iterator

from conversations.core.parts import Reasoning, Text
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.blocks import tool_call
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import in_sibling_order
from conversations.formats.chats.markup import with_thoughts_apart
from conversations.formats.chats.nodes import Node, Piece, Result, Reworded, role_named
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.readers.messages import id_of_list
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_list,
    as_text,
    as_time,
    dicts_in,
    is_unique,
    parse_inner,
)

# For a time, reasoning and tool calls were kept inside the text.
_INLINE = re.compile(
    r"<<<reasoning_content_start>>>(?P<thoughts>.*?)(?:<<<reasoning_content_end>>>|\Z)"
    r"|<<<AGENTIC_TOOL_CALL_START>>>\s*<<<TOOL_NAME:(?P<name>[^>\n]*)>>>\s*<<<TOOL_ARGS_START>>>"
    r"(?P<call>.*?)(?:<<<AGENTIC_TOOL_CALL_END>>>|\Z)",
    re.DOTALL,
)


class LlamaCppReader(Reader):
    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._heading: Json = {}
        self._messages: list[Json] = []
        self._heading_place = place

    @staticmethod
    def recognises(value: Json) -> bool:
        if value.get("type") == "message":
            return "convId" in as_dict(value.get("message"))
        is_whole = "id" in as_dict(value.get("conv")) and isinstance(value.get("messages"), list)
        return is_whole or (value.get("type") == "session" and "currNode" in value)

    def read(self, value: Json, record: Record) -> Iterator[Outcome]:
        if value.get("type") == "message":
            if self._heading.get("id") != value["message"]["convId"]:
                # Its heading line is damaged.
                yield from self._begin({"id": value["message"]["convId"]}, record.place)
            self._messages.append(value["message"])
        elif heading := as_dict(value.get("conv")):
            yield self._outcome(heading, dicts_in(value.get("messages")), record.place, id_of_list(value))
        else:
            yield from self._begin(value, record.place)

    def finish(self) -> Iterator[Outcome]:
        if self._heading:
            yield self._outcome(self._heading, self._messages, self._heading_place)

    def _begin(self, heading: Json, place: str) -> Iterator[Outcome]:
        yield from self.finish()
        self._heading, self._messages, self._heading_place = heading, [], place

    def _outcome(self, heading: Json, messages: list[Json], place: str, flattened_id: str = "") -> Outcome:
        chat = Chat(
            id=as_id(heading.get("id")),
            title=as_text(heading.get("name")),
            pinned=heading.get("pinned") is True,
            active_at=as_time(heading.get("lastModified")),
            selected=as_id(heading.get("currNode")),
            turns=[],
        )
        chat.findings.flattened_id = flattened_id
        children = (map(as_id, as_list(each.get("children"))) for each in messages)
        nodes = in_sibling_order([self._node(index, each) for index, each in enumerate(messages)], children)
        has_ids = all(is_unique(node.id) for node in nodes)
        return attempt(place, lambda: build_chat(chat, nodes), joins_by_turn=has_ids)

    def _node(self, index: int, message: Json) -> Node:
        node = Node(
            as_id(message.get("id"), index),
            as_id(message.get("parent")) or None,
            role_named(message.get("role")) or "user",
            model=as_text(message.get("model")),
            created_at=as_time(message.get("timestamp")),
        )
        text = as_text(message.get("content"))
        if node.role == "tool":
            node.pieces = [Result(text, as_id(message.get("toolCallId")))]
        elif node.role == "assistant":
            node.pieces = list(_reply(text, message))
        else:
            node.pieces = [Text(text=text)]
        node.pieces += (piece for extra in dicts_in(message.get("extra")) for piece in self._attached(extra))
        return node

    def _attached(self, extra: Json) -> Iterator[Piece]:
        name = as_text(extra.get("name"))
        if data := as_text(extra.get("base64Url"), extra.get("base64Data")):
            yield self.files.from_base64(name, data)
        elif pages := as_list(extra.get("images")):
            yield from (self.files.from_base64("", as_text(page)) for page in pages)
        else:
            yield self.files.from_text(name, as_text(extra.get("content")))


def _reply(text: str, message: Json) -> Iterator[Piece]:
    yield Reasoning(text=as_text(message.get("reasoningContent"), message.get("thinking")))
    start = 0
    for inline in _INLINE.finditer(text):
        yield _passage(text[start : inline.start()])
        start = inline.end()
        if inline["call"] is None:
            yield Reasoning(text=inline["thoughts"].strip())
            continue
        arguments, has_ended, result = inline["call"].partition("<<<TOOL_ARGS_END>>>")
        yield tool_call("", inline["name"], arguments.strip())
        yield from [Result(result.strip(), name=inline["name"])] if has_ended else []
    yield from [_passage(text[start:])] if start else with_thoughts_apart(text)
    calls = message.get("toolCalls")
    for call in dicts_in(parse_inner(calls) if isinstance(calls, str) else calls):
        function = as_dict(call.get("function"))
        yield tool_call(call.get("id"), function.get("name"), function.get("arguments"))


def _passage(text: str) -> Text:
    return Reworded(text=text.strip("\n"), own_words=(text,))
