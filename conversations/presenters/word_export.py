"""Conversations as one Word document: what was said, with its pictures and sources."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from conversations.core.errors import Invalid
from conversations.core.parts import File, Text
from conversations.core.text import as_quotation
from conversations.core.vocabulary import Role
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.sections import remarks_on
from conversations.outside.pool import WorkerFailed, run_in_pool
from conversations.presenters.captions import caption_of, origins_of
from conversations.presenters.documents import CARRIED, Document
from conversations.rendering.citations import source_list, with_links
from conversations.rendering.word.entries import Entry, Line, Picture, Typed, Written

MOST_CHARACTERS = 2_000_000
# Each takes 2 kB while the file is made.
MOST_CELLS = 200_000
MOST_PICTURE_BYTES = 200_000_000
_MOST_SECONDS = 300
_LESS = "Export one conversation or one branch, or choose another format."


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO, *, replies_only: bool = False) -> None:
    # python-docx is loaded only by a server that is asked for it.
    from conversations.rendering.word.document import word_file

    title, entries = gather(chats, files, replies_only=replies_only)
    try:
        out.write(run_in_pool(word_file, title, entries, seconds=_MOST_SECONDS))
    except WorkerFailed as error:
        raise Invalid(f"The Word document could not be made. {error} {_LESS}") from None


def gather(chats: Iterable[Chat], files: FileReader, *, replies_only: bool) -> tuple[str, list[Entry]]:
    """The title and the content. Refuses more than one document holds."""
    entries: list[Entry] = []
    titles, characters, cells, picture_bytes = [], 0, 0, 0
    for chat in chats:
        document = Document.of(chat, replies_only=replies_only).without_working()
        titles.append(document.title)
        for entry in _entries(document, files):
            entries.append(entry)
            if isinstance(entry, Picture):
                picture_bytes += len(entry.data)
            else:
                characters += len(entry.text)
                cells += entry.text.count("|") if isinstance(entry, Written) else 0
            _check_size(characters, cells, picture_bytes)
    return "Conversations" if titles[1:] else titles[0], entries


def _check_size(characters: int, cells: int, picture_bytes: int) -> None:
    if characters > MOST_CHARACTERS or cells > MOST_CELLS or picture_bytes > MOST_PICTURE_BYTES:
        raise Invalid(
            f"A Word document holds up to {MOST_CHARACTERS:,} characters, {MOST_CELLS:,} table cells "
            f"and {MOST_PICTURE_BYTES // 10**6} MB of pictures. {_LESS}"
        )


def _entries(document: Document, files: FileReader) -> Iterator[Entry]:
    yield Line(document.title, "Title")
    for section, origin in zip(document.sections, origins_of(document.sections), strict=True):
        if document.has_branches:
            yield Line(section.heading, "Subtitle")
        if origin:
            yield Line(origin, "Remark")
        for index, (number, turn) in enumerate(section.turns):
            if change := document.change_at(number):
                yield Line(change, "Remark")
            if not document.replies_only:
                yield Line(caption_of(turn) + (f", {CARRIED}" if turn.is_carried else ""), "Speaker")
            elif index:
                yield Line("", "Rule")
            if turn.instruction:
                yield Line(f"Regenerated with: “{turn.instruction}”", "Remark")
            yield from _content(turn, files)
            yield from (Line(remark, "Remark") for remark in remarks_on(turn))


def _content(turn: ChatTurn, files: FileReader) -> Iterator[Entry]:
    for part in with_links(turn.parts):
        match part:
            case File(kind="image"):
                yield Picture(part.name, files.data(part))
            case File():
                yield Line(f"Attached: {part.name}", "Remark")
            case Text() if turn.role != Role.USER:
                yield Written(part.text)
            case Text() if turn.quote and part.text.startswith(as_quotation(turn.quote)):
                yield Line(turn.quote, "Quote")
                yield Typed(part.text.removeprefix(as_quotation(turn.quote)))
            case Text():
                yield Typed(part.text)
    if sources := source_list(turn.parts):
        yield Written(sources)
