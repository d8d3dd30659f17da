"""Conversations as one Markdown document, for reading. Files are only named."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import comrak

from conversations.core.parts import File, Part, Reasoning, Text, ToolCall, ToolResult
from conversations.core.text import as_quotation, fenced
from conversations.core.vocabulary import Status
from conversations.formats.chats.chat import Chat, FileReader
from conversations.formats.chats.sections import remarks_on, sections_of, speaker_of

_MARKS = re.compile(r"[\\`*_\[\]<>#|~&$]")


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO) -> None:
    for chat in chats:
        for block in _blocks(chat):
            out.write(block.strip("\n").encode() + b"\n\n")


def _blocks(chat: Chat) -> Iterator[str]:
    yield f"# {_literal(chat.title or 'New chat')}"
    if chat.system_prompt:
        yield f"**System prompt**\n\n{as_quotation(chat.system_prompt)}"
    sections = sections_of(chat)
    for section in sections:
        if len(sections) > 1:
            yield f"## {_literal(section.heading)}"
        if section.follows:
            yield f"*Follows turn {section.follows}.*"
        for number, turn in section.turns:
            status = "" if turn.status == Status.COMPLETE else f" ({turn.status})"
            yield f"{'###' if len(sections) > 1 else '##'} {number}. {_literal(speaker_of(turn))}{status}"
            yield from filter(None, map(_block_of, turn.parts))
            yield from (f"*{_literal(remark)}*" for remark in remarks_on(turn))


def _block_of(part: Part) -> str:
    match part:
        case Text():
            return as_quotation(part.text) if _runs_on(part.text) else part.text
        case Reasoning():
            return part.text and as_quotation(f"*Reasoning*\n\n{part.text}")
        case File():
            return f"*Attached: {_literal(part.name)}*"
        case ToolCall():
            return f"*Called {_literal(part.name)}*\n\n{fenced(part.arguments)}"
        case ToolResult():
            return f"*{'Error' if part.is_error else 'Result'}*\n\n{fenced(part.text)}"


def _runs_on(text: str) -> bool:
    """An open code fence or HTML comment would swallow the turns below it. A quotation closes either."""
    return not comrak.render_markdown(f"{text}\n\n# end").endswith("<h1>end</h1>\n")


def _literal(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", " ".join(text.split()))
