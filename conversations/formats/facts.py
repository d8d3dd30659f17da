"""What is learnt of a file when it is uploaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # Importing it would load pydantic in every reading process.
    from conversations.core.parts import FileKind

from conversations.core.text import make_storable

MAX_TEXT_CHARACTERS = 2_000_000
NEEDS_PASSWORD = "This file needs a password. Save a copy without one."
TOO_LARGE = "This document is too large or complex to read."


class Fault(Exception):
    """A reader gives up. Its text says why, to the person."""


@dataclass(frozen=True)
class FileFacts:
    kind: "FileKind"
    media_type: str
    text: str = ""
    pages: int | None = None
    notice: str = ""
    """What was left out, for both the person and the model."""
    fault: str = ""
    """Why a file of a known kind could not be read."""


def unreadable(cause: str) -> FileFacts:
    return FileFacts(
        "other", "application/octet-stream", notice=f"{cause} It is stored, but no model can read it."
    )


def faulty(cause: str) -> FileFacts:
    return replace(unreadable(cause), fault=cause)


def with_text(
    kind: "FileKind", media_type: str, text: str, pages: int | None = None, notice: str = ""
) -> FileFacts:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_TEXT_CHARACTERS:
        notice = f"Only the first {MAX_TEXT_CHARACTERS:,} characters of its text were kept. {notice}".strip()
    return FileFacts(
        kind, media_type, make_storable(text[:MAX_TEXT_CHARACTERS]), pages, make_storable(notice)
    )


def document(media_type: str, text: str, *notices: str) -> FileFacts:
    # Trimming one that a reader has cut could hide the cut.
    text = text.strip() if len(text) <= MAX_TEXT_CHARACTERS else text
    notice = " ".join(filter(None, ["" if text else "This document has no text.", *notices]))
    return with_text("document", media_type, text, notice=notice)


def left_out(names: Sequence[str], why: str = "") -> str:
    """A notice, which must stay short however many there are."""
    shown = ", ".join(name[-80:] for name in names[:3]) + (
        f" and {len(names) - 3:,} more" if names[3:] else ""
    )
    return f"Left out{why and f' as {why}'}: {shown}." if names else ""
