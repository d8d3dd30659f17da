"""Reads one file, handing each record to the reader that recognises it."""

from collections.abc import Iterable, Iterator
from itertools import chain

from conversations.core.errors import Invalid
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.chat import Skipped
from conversations.formats.chats.json_text import in_utf8, storable_pieces
from conversations.formats.chats.other_files import NO_CHATS, NOT_CHATS, what_it_is, why_not_chats
from conversations.formats.chats.reader import TOO_DEEP, Outcome, Reader, named_place
from conversations.formats.chats.readers.chatgpt import ChatGptReader
from conversations.formats.chats.readers.claude import ClaudeReader
from conversations.formats.chats.readers.claude_code import ClaudeCodeReader
from conversations.formats.chats.readers.deepseek import DeepSeekReader
from conversations.formats.chats.readers.librechat import LibreChatReader
from conversations.formats.chats.readers.llamacpp import LlamaCppReader
from conversations.formats.chats.readers.lmstudio import LmStudioReader
from conversations.formats.chats.readers.messages import MessagesReader
from conversations.formats.chats.readers.native import NativeReader
from conversations.formats.chats.readers.oasst import OasstReader
from conversations.formats.chats.readers.openwebui import OpenWebUiReader
from conversations.formats.chats.readers.sillytavern import SillyTavernReader
from conversations.formats.chats.readers.upp import UppReader
from conversations.formats.chats.readers.xs import XsReader
from conversations.formats.chats.records import Record, is_native, read_records
from conversations.formats.chats.upload import UNPACKING_ERRORS
from conversations.formats.chats.values import Json, as_dict

# The looser a signature, the later it is tried.
_READERS: list[type[Reader]] = [
    NativeReader,
    DeepSeekReader,
    ChatGptReader,
    ClaudeReader,
    OpenWebUiReader,
    LibreChatReader,
    LlamaCppReader,
    LmStudioReader,
    SillyTavernReader,
    XsReader,
    OasstReader,
    UppReader,
    MessagesReader,
    ClaudeCodeReader,
]
_MOST_UNKNOWN_AT_FIRST = 200
# Tool calls and results are messages that join a turn, so only building a record counts its turns exactly.
_MESSAGES_PER_TURN = 4
_MESSAGES_CHEAP_TO_BUILD = 10_000

_NO_MESSAGES = "It has no messages in a form that Coppice knows."
_BAD_PACKING = "It is damaged or cut short, and could not be unpacked to its end."


class ChatFile:
    def __init__(self, pieces: Iterable[bytes], place: str, files: Attachments, most_turns: int) -> None:
        self._pieces, self._most_turns = pieces, most_turns
        self._place = place
        self._files = files
        self._readers: dict[type[Reader], Reader] = {}
        self._is_badly_packed = False
        self.refusal = ""
        """After reading: why nothing in it was recognised, if nothing was."""
        self.may_be_export = False
        """After a refusal: it may be what the user meant to import, so they must be told."""

    @property
    def has_side_files(self) -> bool:
        return any(reader.has_side_files for reader in self._readers)

    def read(self) -> Iterator[Outcome]:
        pieces = in_utf8(self._unpacked())
        head = next(pieces, b"")
        if cause := what_it_is(head):
            self._refuse(cause)
            return
        text = storable_pieces(chain([head], pieces))
        # Until one record is recognised, this may be no export at all, rather than a damaged one.
        unknown: list[Skipped] = []
        first: Record | Skipped | None = None
        for record in read_records(text, self._place):
            first = first or _without_bulk(record)
            if isinstance(record, Skipped):
                unknown.append(record)
            elif reader := self._reader_for(record):
                yield from unknown
                unknown.clear()
                try:
                    yield from self._read_record(reader, record)
                except Invalid as error:
                    yield Skipped(self._place, str(error))
                    return
            else:
                unknown.append(Skipped(named_place(record), _NO_MESSAGES))
            if self._readers:
                yield from unknown
                unknown.clear()
            elif len(unknown) > _MOST_UNKNOWN_AT_FIRST:
                break
        if not self._readers:
            self._refuse_json(first)
            return
        for reader in self._readers.values():
            yield from reader.finish()
        if self._is_badly_packed:
            yield Skipped(self._place, _BAD_PACKING)

    def _unpacked(self) -> Iterator[bytes]:
        try:
            yield from self._pieces
        except UNPACKING_ERRORS:
            self._is_badly_packed = True

    def _reader_for(self, record: Record) -> Reader | None:
        value = _as_object(record)
        kinds = (kind for kind in _READERS if kind.recognises(value))
        kind = NativeReader if is_native(record.header) else next(kinds, None)
        if kind and kind not in self._readers:
            self._readers[kind] = kind(self._files, self._place)
        return self._readers[kind] if kind else None

    def _read_record(self, reader: Reader, record: Record) -> Iterator[Outcome]:
        value = _as_object(record)
        count = _longest_list_in(value)
        if count > max(self._most_turns * _MESSAGES_PER_TURN, _MESSAGES_CHEAP_TO_BUILD):
            limit = f"A conversation holds at most {self._most_turns:,} turns (COPPICE_MAX_TURNS)."
            yield Skipped(named_place(record), f"It has {count:,} messages. {limit}")
            return
        try:
            yield from reader.read(value, record)
        except RecursionError:
            yield Skipped(named_place(record), TOO_DEEP)

    def _refuse_json(self, first: Record | Skipped | None) -> None:
        if first is None:
            self._refuse(NO_CHATS)
        elif isinstance(first, Skipped):
            self._refuse(first.reason, may_be_export=True)
        else:
            cause = why_not_chats(as_dict(first.value))
            self._refuse(cause, may_be_export=cause not in (NOT_CHATS, NO_CHATS))

    def _refuse(self, cause: str, may_be_export: bool = False) -> None:
        self.refusal = _BAD_PACKING if self._is_badly_packed else cause
        self.may_be_export = may_be_export or self._is_badly_packed


def _as_object(record: Record) -> Json:
    return {"messages": record.value} if isinstance(record.value, list) else as_dict(record.value)


def _without_bulk(record: Record | Skipped) -> Record | Skipped:
    """Keeps only what `why_not_chats` looks at, so that a large first record can be freed."""
    if isinstance(record, Skipped):
        return record
    value = as_dict(record.value)
    return Record({key: value[key] for key in ("data_files", "conversations") if key in value}, record.place)


def _longest_list_in(record: Json) -> int:
    """Every format has its messages in a list or a mapping at the top of a record, or in its `history`."""
    histories = (as_dict(holder.get("history")) for holder in (record, as_dict(record.get("chat"))))
    members = (member for holder in (record, *histories) for member in holder.values())
    return max((len(member) for member in members if isinstance(member, dict | list)), default=0)
