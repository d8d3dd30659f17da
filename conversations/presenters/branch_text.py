"""A branch as one text: its replies, as the exports without prompts have them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.urls import reverse

from conversations.core.citations import sources_of
from conversations.core.parts import Citation, File, Part, Text, files_of, load_parts, text_of
from conversations.core.reply import ending_of
from conversations.core.seams import open_fence
from conversations.core.vocabulary import UNFINISHED, Redaction, Role
from conversations.formats.chats.chat import Chat, ChatTurn
from conversations.presenters.documents import Document
from conversations.presenters.parts import Block, blocks_of
from conversations.queries.paths import path_to
from conversations.rendering.citations import with_sources
from conversations.rendering.portable import escaped

# A story fits on one page, and a novel's pages each open at once.
PAGE_CHARACTERS, PAGE_PASSAGES = 150_000, 200

_FIELDS = ("role", "status", "finish_reason", "left_out", "redaction")
# Chinese and Japanese have no spaces, so each character counts, as it does in Word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_][^\s\u2014|{_UNSPACED}]*")


@dataclass(frozen=True)
class Passage:
    """One whole reply. Its turn has the id of the last piece."""

    number: int
    turn: ChatTurn
    addresses: dict[str, str]

    @cached_property
    def words(self) -> int:
        return len(_WORD.findall(text_of(self.turn.parts)))

    @cached_property
    def markdown(self) -> str:
        """A file is named, and a code block that was cut is closed, so that it takes in no later passage."""
        text = with_sources(list(map(_as_text, self.turn.parts)))
        return f"{text}\n{fence.marks}" if (fence := open_fence(text)) else text

    @property
    def blocks(self) -> list[Block]:
        return blocks_of(self.turn.parts, {}, lambda file: self.addresses[file.sha256])

    @property
    def citations(self) -> list[Citation]:
        return sources_of(self.turn.parts)

    @property
    def remarks(self) -> list[str]:
        """Whatever a reader would otherwise take for the finished text."""
        turn, is_running = self.turn, self.turn.status in UNFINISHED
        is_empty = not (text_of(turn.parts).strip() or files_of(turn.parts))
        remarks = {
            ending_of(turn): True,
            "This reply is still being written.": is_running,
            "This reply has no text.": is_empty and not is_running,
            "A reviewer removed some of this reply.": turn.redaction == Redaction.WORDS,
            "This reply is left out of what the model is sent.": turn.left_out,
        }
        return [remark for remark, holds in remarks.items() if remark and holds]


@dataclass(frozen=True)
class BranchText:
    passages: list[Passage]
    note_count: int

    @property
    def words(self) -> int:
        return sum(passage.words for passage in self.passages)

    @property
    def markdown(self) -> str:
        return "\n\n".join(filter(None, (passage.markdown for passage in self.passages)))

    @cached_property
    def pages(self) -> list[list[Passage]]:
        pages: list[list[Passage]] = [[]]
        size = 0
        for passage in self.passages:
            if size > PAGE_CHARACTERS or len(pages[-1]) == PAGE_PASSAGES:
                pages.append([])
                size = 0
            pages[-1].append(passage)
            size += len(text_of(passage.turn.parts))
        return pages


def text_through(end_id: UUID) -> BranchText:
    """In one query. A snapshot would read each request too, and give an imported turn another id."""
    turns = [
        ChatTurn(
            id=str(row["id"]),
            parent=row["parent"] and str(row["parent"]),
            parts=load_parts(row["stored_parts"]) if row["role"] == Role.ASSISTANT else [],
            **{name: row[name] for name in _FIELDS},
        )
        for row in path_to(end_id).values("id", "parent", "stored_parts", *_FIELDS)
    ]
    sections = Document.of(Chat(id="", turns=turns), replies_only=True).sections
    replies, addresses = [turn for section in sections for _, turn in section.turns], _addresses(turns)
    passages = [Passage(number, turn, addresses) for number, turn in enumerate(replies, 1)]
    return BranchText(passages, sum(turn.role == Role.NOTE for turn in turns))


def _addresses(turns: Sequence[ChatTurn]) -> dict[str, str]:
    held = ((turn, file) for turn in turns for file in files_of(turn.parts))
    return {file.sha256: reverse("file", args=[turn.id, file.sha256]) for turn, file in held}


def _as_text(part: Part) -> Part:
    if isinstance(part, File):
        return Text(text=f"*Attached: {escaped(part.name)}*")
    return part.model_copy(update={"text": part.text.rstrip("\n")}) if isinstance(part, Text) else part
