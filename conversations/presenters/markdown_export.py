"""Conversations as one Markdown document, for reading. Files are only named."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from conversations.core.parts import File, Part, Reasoning, Text, ToolCall, ToolResult
from conversations.core.text import as_quotation, fenced
from conversations.core.vocabulary import Role, Status
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.sections import remarks_on, speaker_of
from conversations.presenters.documents import CARRIED, Document
from conversations.rendering.citations import source_list, with_links
from conversations.rendering.portable import escaped, portable_reply, portable_typed
from conversations.rendering.workers import run_anywhere


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO, *, replies_only: bool = False) -> None:
    for chat in chats:
        for block in _blocks(Document.of(chat, replies_only=replies_only)):
            out.write(block.strip("\n").encode() + b"\n\n")


def _blocks(document: Document) -> Iterator[str]:
    yield f"# {_literal(document.title)}"
    if document.system_prompt:
        yield _system_prompt(document.system_prompt)
    level = 1 + document.has_branches + (not document.replies_only)
    for section in document.sections:
        if document.has_branches:
            yield f"## {_literal(section.heading)}"
        if section.follows:
            yield f"*Follows turn {section.follows}.*"
        for index, (number, turn) in enumerate(section.turns):
            status = "" if turn.status == Status.COMPLETE else f" ({turn.status})"
            status += f", {CARRIED}" if turn.is_carried else ""
            yield from _change_at(number, document)
            if not document.replies_only:
                yield f"{'#' * level} {number}. {_literal(speaker_of(turn))}{status}"
            elif index:
                yield "---"
            if turn.instruction:
                yield f"*Regenerated with*\n\n{as_quotation(_typed(turn.instruction))}"
            yield from filter(None, (_block_of(part, turn, level) for part in with_links(turn.parts)))
            yield from filter(None, [source_list(turn.parts)])
            yield from (f"*{_literal(remark)}*" for remark in remarks_on(turn))


def _change_at(number: int, document: Document) -> Iterator[str]:
    if mark := document.marks.get(number):
        yield f"*{_literal(document.change_at(number))}*"
        if "system_prompt" in mark.names and mark.after.system_prompt:
            yield _system_prompt(mark.after.system_prompt)


def _system_prompt(text: str) -> str:
    return f"**System prompt**\n\n{as_quotation(_typed(text))}"


def _block_of(part: Part, turn: ChatTurn, heading_level: int) -> str:
    match part:
        case Text():
            return (
                _typed(part.text, turn.quote)
                if turn.role == Role.USER
                else _written(part.text, heading_level)
            )
        case Reasoning():
            return part.text and as_quotation(f"*Reasoning*\n\n{_written(part.text, heading_level)}")
        case File():
            return f"*Attached: {_literal(part.name)}*"
        case ToolCall():
            return f"*Called {_literal(part.name)}*\n\n{fenced(part.arguments)}"
        case ToolResult():
            files = "".join(f"\n\n{_block_of(file, turn, heading_level)}" for file in part.files or ())
            return f"*{'Error' if part.is_error else 'Result'}*\n\n{fenced(part.text)}{files}"


def _typed(text: str, quote: str = "") -> str:
    if quote and text.startswith(as_quotation(quote)):
        return as_quotation(portable_typed(quote)) + portable_typed(text.removeprefix(as_quotation(quote)))
    return portable_typed(text)


def _written(markdown: str, heading_level: int) -> str:
    write = partial(portable_reply, markdown, heading_level)
    return run_anywhere(write, [markdown], otherwise=lambda: fenced(markdown))


def _literal(text: str) -> str:
    return escaped(" ".join(text.split()))
