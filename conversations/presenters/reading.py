"""A turn on a page that is only read: a shared, exported or printed one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conversations.core.citations import sources_of
from conversations.core.parts import Citation, File, files_of, text_of
from conversations.core.text import as_quotation
from conversations.formats.chats.chat import ChatTurn
from conversations.formats.chats.sections import remarks_on, speaker_of
from conversations.presenters.captions import caption_of, origins_of
from conversations.presenters.documents import Document
from conversations.presenters.parts import Block, blocks_of
from conversations.presenters.setup_marks import SetupMark
from conversations.queries.public_turns import WITHHELD


@dataclass(frozen=True)
class ReadTurn:
    turn: ChatTurn
    address_of: Callable[[File], str]
    mark: SetupMark | None = None
    change: str = ""
    """Stands in for the mark, where no system prompt is shown."""
    is_finished = True

    @property
    def id(self) -> str:
        return self.turn.id

    @property
    def speaker(self) -> str:
        return speaker_of(self.turn)

    @property
    def caption(self) -> str:
        return caption_of(self.turn)

    @property
    def remarks(self) -> list[str]:
        return [remark for remark in remarks_on(self.turn) if remark not in WITHHELD]

    @property
    def withheld(self) -> list[str]:
        """These are no warnings."""
        return [notice for notice in self.turn.notices if notice in WITHHELD]

    @property
    def text(self) -> str:
        """Less a side question's quote."""
        return text_of(self.turn.parts).removeprefix(as_quotation(self.turn.quote) if self.turn.quote else "")

    @property
    def files(self) -> list[tuple[File, str]]:
        return [(file, self.address_of(file)) for file in files_of(self.turn.parts)]

    @property
    def blocks(self) -> list[Block]:
        return blocks_of(self.turn.parts, self.turn.approvals, self.address_of)

    @property
    def citations(self) -> list[Citation]:
        return sources_of(self.turn.parts)


def as_read(
    document: Document, address_of: Callable[[File], str], *, is_printed: bool = False
) -> dict[str, Any]:
    """What `reading/_export.html` is given."""

    def read(number: int, turn: ChatTurn) -> ReadTurn:
        mark = document.marks.get(number) if document.shows_prompts else None
        return ReadTurn(turn, address_of, mark, document.change_at(number))

    sections = [
        (section, origin, [(number, read(number, turn)) for number, turn in section.turns])
        for section, origin in zip(document.sections, origins_of(document.sections), strict=True)
    ]
    return {"document": document, "sections": sections, "is_printed": is_printed}
