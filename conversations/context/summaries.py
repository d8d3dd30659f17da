"""Asks a model to sum up old turns, and puts summaries and facts before a model."""

from collections.abc import Iterable, Iterator, Sequence

from conversations.context.file_content import FileReader
from conversations.context.past import PastTurn, sent_wholes
from conversations.core.citations import sources_as_sent
from conversations.core.parts import File, Part, Text, ToolCall, ToolResult, files_of
from conversations.core.requests import Message
from conversations.core.tokens import text_tokens
from conversations.core.vocabulary import SENT_TO_MODELS

SUMMARY_INSTRUCTION = (
    "Summarise the conversation below in at most {words} words, for someone who must carry it on. "
    "Keep names, numbers, decisions and open questions. Answer with the summary alone."
)
NOTE_INSTRUCTION = (
    "Below is a side branch of a conversation. Write a note for the main conversation on what it found or "
    "decided, in its language and in at most {words} words; fewer is better. Keep names and numbers. "
    "Answer with the note alone."
)
EXCERPT_CHARACTERS = 4000
CUT_SHORT = "\n\n[This summary was cut short.]"


def system_text(system_prompt: str, facts: Sequence[str], summary: str) -> str:
    """All in one system message, since many chat templates allow no second."""
    sections = [system_prompt] if system_prompt.strip() else []
    if facts:
        sections.append("\n".join(["Facts that the user has pinned:", *(f"- {fact}" for fact in facts)]))
    if summary:
        sections.append(f"A summary of the earlier part of this conversation:\n{summary}")
    return "\n\n".join(sections)


def summary_messages(instruction: str, so_far: str, turns: str, tokens: int) -> list[Message]:
    earlier = [f"A summary of what came before:\n{so_far}"] if so_far else []
    instruction = instruction.format(words=max(10, tokens // 2))
    return [{"role": "user", "content": "\n\n".join([instruction, *earlier, turns])}]


def as_plain_text(turns: Iterable[PastTurn], files: FileReader, limit: int | None = None) -> str:
    """`limit` is how many characters to take of each file, call and result."""
    return "\n\n".join(
        f"{whole.first.role.capitalize()}: "
        + "\n".join(filter(None, (_plain(part, files, limit) for part in whole.parts)))
        for whole in sent_wholes(turns)
    )


def notices_of_unread_files(turns: Iterable[PastTurn]) -> list[str]:
    files = (file for turn in turns if turn.status in SENT_TO_MODELS for file in files_of(turn.parts))
    names = list(dict.fromkeys(file.name for file in files if not file.text_tokens))
    if not names:
        return []
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
    return [f"The summary was made from text alone, without {listed}."]


def portions(text: str, tokens: int) -> Iterator[str]:
    """Cuts text into pieces of at most that many tokens."""
    start = 0
    while start < len(text):
        piece = text[start : start + 4 * tokens]
        while (size := text_tokens(piece)) > tokens:
            piece = piece[: len(piece) * tokens // size]
        yield piece
        start += len(piece)


def _plain(part: Part, files: FileReader, limit: int | None) -> str:
    match part:
        case Text():
            return "\n".join(filter(None, [part.text, sources_as_sent([part])]))
        case File():
            notice = f". {part.notice}" if part.notice else ""
            return f"[Attached {part.name}{notice}] {_excerpt(files.text(part), limit)}"
        case ToolCall():
            return f"[Called {part.name} with {_excerpt(part.arguments, limit)}]"
        case ToolResult():
            given = (_plain(file, files, limit) for file in part.files or ())
            return "\n".join([f"[Result: {_excerpt(part.text, limit)}]", *given])
        case _:
            return ""


def _excerpt(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else f"{text[:limit]} [The rest is not shown.]"
