"""Reads a cross.stream export: `frames.jsonl`, and the content that it names in `cas/`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from conversations.core.errors import Invalid
from conversations.core.parts import Text
from conversations.core.text import make_storable
from conversations.formats.chats import xs
from conversations.formats.chats.attachments import Attachments, name_for
from conversations.formats.chats.blocks import read_content
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat, ChatLabel, Skipped
from conversations.formats.chats.links import connected
from conversations.formats.chats.marks import mark_in
from conversations.formats.chats.nodes import Missing, Node, Piece, role_named, with_results_apart
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import Json, as_dict, as_list, as_text, as_time, parse_inner

_ID = re.compile("[0-9a-zA-Z]{25}")
_NO_TURNS = "It has no frames whose topic ends in .turn, such as chat.turn or gpt.turn."
_NO_CONTENT = "Its words are in the cas folder, which is missing. Import the whole folder that .export wrote."
_MISSING = Missing("Its content is missing or damaged in the export's cas folder.")


@dataclass(frozen=True)
class _Frame:
    id: str
    hash: str
    meta: Json
    place: str

    @property
    def continues(self) -> list[str]:
        named = self.meta.get("continues")
        return [each.lower() for each in as_list(named) or [named] if as_text(each)]


class XsReader(Reader):
    """A store mixes its conversations, so frames wait until its end. Their content is read only then."""

    has_side_files = True

    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._frames: dict[str, _Frame] = {}

    @staticmethod
    def recognises(value: Json) -> bool:
        return isinstance(value.get("topic"), str) and bool(_ID.fullmatch(as_text(value.get("id"))))

    def read(self, value: Json, record: Record) -> list[Outcome]:
        if value["topic"].endswith(".turn"):
            frame = _Frame(
                value["id"].lower(), as_text(value.get("hash")), as_dict(value.get("meta")), record.place
            )
            self._frames[frame.id] = frame
        return []

    def finish(self) -> Iterator[Outcome]:
        if not self._frames:
            yield Skipped(self.place, _NO_TURNS)
        for ids in connected({frame.id: _links(frame) for frame in self._frames.values()}):
            frames = [self._frames[each] for each in ids]
            joins = not any(mark_in(frame.meta) for frame in frames)
            yield attempt(frames[0].place, partial(self._chat, frames), joins_by_turn=joins)

    def _chat(self, frames: list[_Frame]) -> Chat:
        nodes = [self._node(frame) for frame in frames]
        missing = [node for node in nodes if node.pieces == [_MISSING]]
        if missing and len(missing) == sum(bool(node.pieces) for node in nodes):
            raise Invalid(_NO_CONTENT)
        # Of the turns that bear a bookmark, the newest has it.
        by_age = sorted(frames, key=lambda frame: frame.id)
        tips = {as_text(frame.meta.get("head")): frame.id for frame in by_age}
        labels = [ChatLabel(tip=tip, name=name) for name, tip in tips.items() if name]
        chat = Chat(id=by_age[0].id, labels=labels, turns=[])
        return build_chat(chat, (each for node in nodes for each in with_results_apart(node)))

    def _node(self, frame: _Frame) -> Node:
        parents = [each for each in frame.continues if each in self._frames]
        return Node(
            frame.id,
            parents[0] if parents else None,
            role_named(frame.meta.get("role")) or "user",
            self._pieces(frame),
            model=as_text(frame.meta.get("model")),
            created_at=as_time(xs.milliseconds_of(frame.id) / 1000),
            other_parents=tuple(parents[1:]),
            mark=mark_in(frame.meta),
        )

    def _pieces(self, frame: _Frame) -> list[Piece]:
        meta = frame.meta
        if not frame.hash:
            return read_content(meta.get("content") or meta.get("text"), self.files)
        data = None
        with suppress(Invalid):
            data = self.files.content(xs.file_name(frame.hash))
        if data is None:
            return [_MISSING]
        media_type = as_text(meta.get("content_type"))
        if meta.get("type") == "document":
            return [self.files.from_bytes(as_text(meta.get("document_name"), name_for(media_type)), data)]
        text = make_storable(data.decode(errors="replace"))
        blocks = parse_inner(text) if media_type == xs.BLOCKS else None
        return read_content(blocks, self.files) if isinstance(blocks, list | dict) else [Text(text=text)]


def _links(frame: _Frame) -> list[str]:
    """Only its mark ties one of Coppice's roots to the others."""
    mark = mark_in(frame.meta)
    return [*frame.continues, f"conversation {mark.conversation}"] if mark else frame.continues
