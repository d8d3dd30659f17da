"""Finds the conversations in an upload, whatever their formats and containers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.chat import FileKeeper, Found, Skipped
from conversations.formats.chats.chat_file import ChatFile
from conversations.formats.chats.other_files import TRASH_FILE, Leftovers, bundle_of
from conversations.formats.chats.upload import Input, Upload

__all__ = ["Input", "read_chats"]


def read_chats(
    inputs: Sequence[Input],
    files: FileKeeper,
    *,
    most_bytes: int,
    most_turns: int,
    on_progress: Callable[[float], object],
) -> Iterator[Found | Skipped]:
    """Raises `TooLarge` past `most_bytes`: before the first conversation, unless gzip hides the size."""
    with ExitStack() as resources:
        upload = Upload(inputs, most_bytes, resources)
        yield from upload.problems
        attachments = Attachments(upload, files)
        leftovers = Leftovers()
        # A dataset that someone attached to a chat is not among their conversations, so such files wait.
        members = sorted(upload.members, key=lambda member: member.is_named_as_attachment)
        progress = _Progress(sum(m.size for m in members if not m.is_named_as_attachment), on_progress)
        for member in members:
            is_attached = member in attachments.used or bundle_of(member) in leftovers.exports
            is_trash = member.base_name == TRASH_FILE and len(members) > 1
            if is_trash or (member.is_named_as_attachment and is_attached):
                continue
            attachments.beside = member
            file = ChatFile(upload.pieces(member, progress.reach), member.place, attachments, most_turns)
            for read in file.read():
                # One piece of a file can hold hundreds, and the caller may want to stop between them.
                progress.report()
                yield read
            if file.refusal:
                leftovers.add_refusal(member, file.refusal, file.may_be_export)
            else:
                leftovers.add_chats(member, file.has_side_files)
            progress.finish_file(member.size)
        yield from leftovers.report(attachments.used)
        if not members and not upload.problems:
            yield Skipped(inputs[0].name if inputs else "The upload", "It holds no files to read.")
        on_progress(1.0)


class _Progress:
    def __init__(self, total_bytes: int, report: Callable[[float], object]) -> None:
        self._total_bytes = max(total_bytes, 1)
        self._report = report
        self._finished_bytes = 0
        self._thousandths = 0

    def reach(self, position: int) -> None:
        thousandths = min(999, 1000 * (self._finished_bytes + position) // self._total_bytes)
        if thousandths > self._thousandths:
            self._thousandths = thousandths
            self.report()

    def report(self) -> None:
        self._report(self._thousandths / 1000)

    def finish_file(self, size: int) -> None:
        self._finished_bytes += size
        self.reach(0)
