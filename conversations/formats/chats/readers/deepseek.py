"""Reads DeepSeek's data export, and the single conversations that browser scripts save from its site."""

import re
from collections.abc import Iterator

from conversations.core.parts import Reasoning, Text
from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import absent
from conversations.formats.chats.blocks import tool_call, unknown_block
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import in_sibling_order, linked
from conversations.formats.chats.markup import citation, code_in, left_out, reworded
from conversations.formats.chats.nodes import Missing, Node, Piece, Result, role_named
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_list,
    as_seconds,
    as_text,
    as_time,
    dicts_in,
)

_MARKER = re.compile(r"\[(citation|reference):(\d{1,6})\]")
_TOOLS = {"SEARCH": "search", "TOOL_SEARCH": "search", "TOOL_OPEN": "open", "READ_LINK": "open"}


class DeepSeekReader(WholeReader):
    has_side_files = True

    @staticmethod
    def recognises(value: Json) -> bool:
        messages = (as_dict(as_dict(each).get("message")) for each in as_dict(value.get("mapping")).values())
        first = next(filter(None, messages), {})
        return "fragments" in first or "chat_session" in _saved(value)

    def chat(self, value: Json) -> Chat:
        saved = _saved(value)
        about = as_dict(saved.get("chat_session")) or value
        chat = Chat(
            id=as_id(about.get("id"), about.get("conversation_id")),
            title=as_text(about.get("title")),
            pinned=about.get("pinned") is True,
            created_at=as_time(about.get("inserted_at") or about.get("create_time")),
            active_at=as_time(about.get("updated_at") or about.get("update_time")),
            selected=as_id(about.get("current_message_id"), about.get("current_node")),
            turns=[],
        )
        if messages := dicts_in(saved.get("chat_messages")):
            line = (_node(as_id(each.get("message_id"), n), each) for n, each in enumerate(messages))
            return build_chat(chat, linked(line, messages))
        mapping = {key: as_dict(entry) for key, entry in as_dict(value.get("mapping")).items()}
        nodes = [_node(key, as_dict(entry.get("message"))) for key, entry in mapping.items()]
        for node in nodes:
            node.parent = as_id(mapping[node.id].get("parent")) or None
        children = (map(as_id, as_list(entry.get("children"))) for entry in mapping.values())
        return build_chat(chat, in_sibling_order(nodes, children))


def _saved(value: Json) -> Json:
    return as_dict(as_dict(value.get("data")).get("biz_data")) or value


def _node(key: str, message: Json) -> Node:
    fragments = dicts_in(message.get("fragments")) or _older_fragments(message)
    kinds = {as_text(fragment.get("type")) for fragment in fragments}
    is_prompt = "REQUEST" in kinds or kinds <= {"FILE"}
    node = Node(
        key,
        role=role_named(message.get("role")) or ("user" if is_prompt else "assistant"),
        model=as_text(message.get("model")),
        created_at=as_time(message.get("inserted_at")),
        status=Status.STOPPED if message.get("status") == "INCOMPLETE" else Status.COMPLETE,
        ends_reply=True,
    )
    cited = {as_id(page.get("cite_index")): page for each in fragments for page in _pages(each)}
    opened = {as_id(each.get("id")): pages[0] for each in fragments if len(pages := _pages(each)) == 1}
    for fragment in fragments:
        references = enumerate(dicts_in(fragment.get("references")))
        referred = {str(index): opened.get(as_id(each.get("id")), {}) for index, each in references}
        node.pieces += _pieces(fragment, {"citation": cited, "reference": referred})
    node.pieces += _files(message)
    return node


def _older_fragments(message: Json) -> list[Json]:
    if "content" not in message:
        return []
    kind = "REQUEST" if role_named(message.get("role")) == "user" else "RESPONSE"
    pages = message.get("search_results")
    return [
        *([{"type": "SEARCH", "results": pages}] if pages else []),
        {"type": "THINK", "content": message.get("thinking_content")},
        {"type": kind, "content": message["content"]},
    ]


def _pieces(fragment: Json, sources: dict[str, dict[str, Json]]) -> Iterator[Piece]:
    kind, text = as_text(fragment.get("type")), as_text(fragment.get("content"))
    if kind == "REQUEST":
        yield Text(text=text)
    elif kind in ("RESPONSE", "TEMPLATE_RESPONSE"):
        yield from _with_links(text, sources)
    elif kind == "THINK":
        yield Reasoning(text=text, seconds=as_seconds(fragment.get("elapsed_secs")))
    elif kind == "FILE":
        yield from _files(fragment)
    elif kind in ("TIP", "CONTENT_RISK"):
        yield from [Missing(text)] if text else []
    elif kind in _TOOLS or kind.startswith("TOOL_"):
        name, queries = _TOOLS.get(kind, kind.lower()), fragment.get("queries")
        pages = ((page.get(key) for key in ("title", "url", "snippet")) for page in _pages(fragment))
        found = "\n\n".join("\n".join(filter(None, map(as_text, page))) for page in pages)
        yield tool_call("", name, {"queries": queries} if queries else {})
        yield Result(found or text, name=name, is_error=fragment.get("status") == "FAILED")
    else:
        yield unknown_block(fragment, kind)


def _pages(fragment: Json) -> list[Json]:
    pages = [*dicts_in(fragment.get("results")), as_dict(fragment.get("result")), fragment]
    return [page for page in pages if page.get("url")]


def _with_links(text: str, sources: dict[str, dict[str, Json]]) -> list[Piece]:
    is_code = code_in(text)
    changes = [
        (marker.start(), marker.end(), citation([sources[marker[1]].get(marker[2], {})]))
        for marker in _MARKER.finditer(text)
        if not is_code(marker.start())
    ]
    return [reworded(text, changes), *left_out({"citation": sum(not shown for *_, shown in changes)})]


def _files(holder: Json) -> Iterator[Piece]:
    return (absent(as_text(file.get("file_name"))) for file in dicts_in(holder.get("files")))
