"""Splits JSON into records: the items of an array or of a wrapper, single objects, or lines."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import itemgetter

from conversations.formats.chats import json_stream
from conversations.formats.chats.chat import Skipped
from conversations.formats.chats.json_stream import (
    TOO_BIG,
    BrokenJson,
    CutShort,
    EndlessValue,
    JsonStream,
    NotUtf8,
)
from conversations.formats.chats.values import Json, parse_inner

MEGABYTE = 2**20
MOST_RECORD_BYTES = 256 * MEGABYTE
MOST_NATIVE_RECORD_BYTES = 1024 * MEGABYTE
"""Coppice's own records hold their files."""

_HEAD_BYTES = 2 * MEGABYTE
_NOTHING = object()
_PROBLEMS = {CutShort: "is cut short", NotUtf8: "is not UTF-8", BrokenJson: "is not valid JSON"}


@dataclass(frozen=True)
class Record:
    value: object
    place: str
    line: str = ""
    """The place of the line that it is only a part of."""
    header: Json = field(default_factory=dict)
    """What its wrapper said before the list of conversations."""


def is_native(header: Json) -> bool:
    return header.get("format") == "coppice"


def read_records(pieces: Iterable[bytes], place: str) -> Iterator[Record | Skipped]:
    pieces = iter(pieces)
    head = bytearray()
    head_pieces = []
    for piece in pieces:
        head += piece
        head_pieces.append(piece)
        if len(head) > _HEAD_BYTES:
            break
    pieces = chain(head_pieces, pieces)
    if not _is_line_by_line(head):
        yield from _Document(pieces, place, is_line=False).records()
        return
    # Each line has a parser of its own, so that a damaged one does not take the next with it.
    for number, parts in groupby(_numbered(pieces), itemgetter(0)):
        line = (part for _, part in parts)
        yield from _Document(line, f"{place}, line {number}", is_line=True).records()


def _is_line_by_line(head: bytearray) -> bool:
    lines: list[bytearray] = []
    while len(lines) < 3 and (head := head.lstrip()):
        line, _, head = head.partition(b"\n")
        lines.append(line.rstrip())
    if len(lines) < 2:
        return False
    whole = [isinstance(parse_inner(line.decode(errors="replace")), dict | list) for line in lines]
    # The first line may be the damaged one.
    return whole[0] or (all(whole[1:]) and not lines[0].endswith(b"["))


def _numbered(pieces: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    number = 1
    for piece in pieces:
        parts = piece.split(b"\n")
        # Files that were joined end to end each bring their own BOM.
        parts[1:] = (part.removeprefix(BOM_UTF8) for part in parts[1:])
        yield from ((number + offset, part) for offset, part in enumerate(parts) if part not in (b"", b"\r"))
        number += len(parts) - 1


class _Document:
    def __init__(self, pieces: Iterable[bytes], place: str, is_line: bool) -> None:
        self._stream = JsonStream(pieces, MOST_RECORD_BYTES)
        self._place = place
        self._is_line = is_line
        self._count = 0

    def records(self) -> Iterator[Record | Skipped]:
        stream = self._stream
        has_begun = False
        try:
            for event in stream.events:
                has_begun = True
                stream.begin_record()
                if event[0] == "start_array":
                    yield from self._items({})
                elif event[0] == "start_map":
                    yield from self._object()
                else:
                    raise BrokenJson
        except BrokenJson as failure:
            # The parser takes a line of spaces for one that was cut short.
            if has_begun or not isinstance(failure, CutShort):
                yield Skipped(self._place, self._explain(failure))

    def _items(self, header: Json) -> Iterator[Record | Skipped]:
        for event in self._stream.items():
            self._stream.begin_record()
            yield self._record(self._stream.value(event), header)

    def _object(self) -> Iterator[Record | Skipped]:
        stream = self._stream
        fields: Json = {}
        is_wrapper = is_too_big = False
        for key in stream.keys():  # noqa: SIM118
            event = next(stream.events)
            if key != "conversations" or event[0] != "start_array":
                value = stream.value(event)
            elif is_native(fields):
                is_wrapper, stream.most_bytes = True, MOST_NATIVE_RECORD_BYTES
                yield from self._items(fields)
                continue
            else:
                items = map(stream.value, stream.items())
                value = [next(items, _NOTHING)]
                if _is_conversation(value[0]):
                    is_wrapper = True
                    yield self._record(value.pop(), fields)
                    yield from self._items(fields)
                    continue
                value = self._messages(value[0], items)
            if value is TOO_BIG:
                is_too_big = True
            else:
                fields[key] = value
        if not is_wrapper:
            yield self._record(TOO_BIG if is_too_big else fields, None)

    def _messages(self, first: object, later: Iterator[object]) -> object:
        """The rest of a `conversations` list that turned out to be ShareGPT's list of messages."""
        if first is _NOTHING:
            return []
        messages = [first]
        for message in later:
            if messages[-1] is not TOO_BIG:
                messages.append(message)
        return TOO_BIG if messages[-1] is TOO_BIG else messages

    def _record(self, value: object, header: Json | None) -> Record | Skipped:
        self._count += 1
        is_whole_line = self._is_line and header is None
        place = self._place if is_whole_line else f"{self._place}, record {self._count}"
        if value is TOO_BIG:
            return Skipped(place, self._too_big())
        return Record(value, place, self._place if self._is_line and not is_whole_line else "", header or {})

    def _too_big(self) -> str:
        return (
            f"It is too large: one conversation may have {self._stream.most_bytes / MEGABYTE:,.0f} MB "
            f"and {json_stream.MOST_VALUES:,} JSON values."
        )

    def _explain(self, failure: BrokenJson) -> str:
        if isinstance(failure, EndlessValue):
            return f"Reading stopped at record {self._count + 1}. {self._too_big()}"
        problem = _PROBLEMS[type(failure)]
        if self._is_line or not self._count:
            return f"It {problem}."
        return f"It {problem} after record {self._count}. The records up to there were read."


def _is_conversation(item: object) -> bool:
    if isinstance(item, dict):
        return item.keys().isdisjoint(("from", "value", "role"))
    return item is TOO_BIG or isinstance(item, list)
