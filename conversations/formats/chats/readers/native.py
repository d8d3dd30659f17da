"""Hands the records of Coppice's own format to `native`."""

from conversations.formats.chats import native
from conversations.formats.chats.chat import Skipped
from conversations.formats.chats.other_files import NO_CHATS
from conversations.formats.chats.reader import Outcome, Reader, attempt, named_place
from conversations.formats.chats.records import Record, is_native
from conversations.formats.chats.values import Json, dicts_in


class NativeReader(Reader):
    @staticmethod
    def recognises(value: Json) -> bool:
        """Its header comes too late to tell by if a formatter has sorted the keys."""
        turns = dicts_in(value.get("turns"))
        return is_native(value) or any(turn.keys() >= {"parent", "parts"} for turn in turns)

    def read(self, value: Json, record: Record) -> list[Outcome]:
        header = value if is_native(value) else record.header
        native.check_version(header.get("version", native.VERSIONS[-1]))
        if header is value:
            return [Skipped(self.place, NO_CHATS)]
        return [
            attempt(named_place(record), lambda: native.read_record(value, self.files.keeper), is_native=True)
        ]
