"""Reads UPP's ThreadJSON. Threads that share messages are branches of one tree."""

from collections.abc import Iterator

from conversations.formats.chats.attachments import Attachments, name_for
from conversations.formats.chats.blocks import read_content, tool_call
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat, Skipped
from conversations.formats.chats.links import UNKNOWN_BRANCHES, has_links
from conversations.formats.chats.marks import mark_in
from conversations.formats.chats.nodes import Missing, Node, Piece, Result, role_named
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_text,
    as_time,
    as_written,
    dicts_in,
    digest,
    is_unique,
)

_TYPES = ("user", "assistant", "tool_result")
_FILES = ("image", "document", "audio", "video", "binary")


class UppReader(Reader):
    """Joins only neighbouring threads, to keep one tree in memory. `joins_by_turn` sees to the others."""

    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._nodes: dict[str, Node] = {}
        self._chat = Chat(id="", turns=[])
        self._first_place = place
        self._exported_from = ""

    @staticmethod
    def recognises(value: Json) -> bool:
        messages = dicts_in(value.get("messages"))
        return any(
            each.get("type") in _TYPES and "content" in each and "role" not in each for each in messages
        )

    def read(self, value: Json, record: Record) -> Iterator[Outcome]:
        messages = dicts_in(value["messages"])
        if refusal := _why_not_a_thread(messages):
            yield Skipped(record.place, refusal)
            return
        ids = _unique_ids(messages, as_id(value.get("id")) or digest(messages))
        mark = mark_in(messages[0].get("metadata"))
        exported_from = mark.conversation if mark else ""
        if self._nodes.keys().isdisjoint(ids) and not (mark and exported_from == self._exported_from):
            yield from self.finish()
            self._first_place, self._exported_from = record.place, exported_from
            self._chat = Chat(id=as_id(value.get("id")), turns=[])
        for parent, own_id, message in zip([None, *ids], ids, messages, strict=False):
            if own_id not in self._nodes:
                self._nodes[own_id] = self._node(own_id, parent, message)
            elif self._nodes[own_id].parent is None:
                # It was first in a slice from the middle of this thread.
                self._nodes[own_id].parent = parent
        if not mark:
            self._chat.selected = ids[-1]
            self._chat.created_at = self._chat.created_at or as_time(value.get("createdAt"))
            self._chat.active_at = as_time(value.get("updatedAt"))

    def finish(self) -> Iterator[Outcome]:
        if nodes := list(self._nodes.values()):
            self._nodes = {}
            joins = not self._exported_from
            yield attempt(self._first_place, lambda: build_chat(self._chat, nodes), joins_by_turn=joins)

    def _node(self, own_id: str, parent: str | None, message: Json) -> Node:
        metadata = as_dict(message.get("metadata"))
        node = Node(own_id, parent, role_named(message.get("type")) or "user", mark=mark_in(metadata))
        node.created_at = as_time(message.get("timestamp"))
        node.model = as_text(*(as_dict(namespace).get("model") for namespace in metadata.values()))
        content = message.get("content")
        for block in content if isinstance(content, list) else [content]:
            is_file = as_dict(block).get("type") in _FILES
            node.pieces += [self._file(as_dict(block))] if is_file else read_content(block, self.files)
        for call in dicts_in(message.get("toolCalls")):
            node.pieces.append(tool_call(call.get("toolCallId"), call.get("toolName"), call.get("arguments")))
        for result in dicts_in(message.get("results")):
            text, call_id = as_written(result.get("result")), as_id(result.get("toolCallId"))
            node.pieces.append(Result(text, call_id, is_error=result.get("isError") is True))
        return node

    def _file(self, block: Json) -> Piece:
        source, title = as_dict(block.get("source")) or block, as_text(block.get("title"))
        if source.get("type") == "url":
            return self.files.from_address(title, as_text(source.get("url")))
        name, data = title or name_for(as_text(block.get("mimeType"))), source.get("data")
        if isinstance(data, str):
            is_text = source.get("type") == "text"
            return (
                self.files.from_bytes(name, data.encode()) if is_text else self.files.from_base64(name, data)
            )
        try:
            return self.files.from_bytes(name, _as_bytes(data))
        except (KeyError, TypeError, ValueError):
            return Missing(f"The file “{name}” is damaged in the export.")


def _why_not_a_thread(messages: list[Json]) -> str:
    """Other apps also give their messages a `type` and a `content`."""
    for kind in (as_text(message.get("type")) for message in messages):
        if kind and not role_named(kind):
            return f"It has messages of the type “{kind[:80]}”, which Coppice does not know."
    return UNKNOWN_BRANCHES if has_links(messages) else ""


def _as_bytes(data: object) -> bytes:
    """JavaScript writes a Buffer as `{"data": [137, …]}`, and a Uint8Array as `{"0": 137, …}`."""
    fields = as_dict(data)
    numbers = fields.get("data", data)
    return bytes(numbers if isinstance(numbers, list) else (fields[str(n)] for n in range(len(fields))))


def _unique_ids(messages: list[Json], thread: str) -> list[str]:
    """An id such as "m1" recurs in unrelated threads, so it is shared only if the whole message is."""
    ids: dict[str, None] = {}
    for index, message in enumerate(messages):
        own_id = as_id(message.get("id"))
        if not is_unique(own_id):
            own_id = digest(message, "" if own_id and "timestamp" in message else [thread, index])
        ids[digest(own_id, index) if own_id in ids else own_id] = None
    return list(ids)
