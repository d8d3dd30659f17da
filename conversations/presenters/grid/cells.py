"""What the template needs to show one cell."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.urls import reverse

from conversations.core.citations import sources_of
from conversations.core.experiments import CellState
from conversations.core.parts import Citation, own_files_of
from conversations.models import Turn
from conversations.presenters.parts import (
    Block,
    FilesBlock,
    ProseBlock,
    blocks_of_whole,
    readable_json,
)
from conversations.queries.grid_values import GridCell

# An error's advice is written for the chat. A cell's prompt and model are fixed.
_ADVICE_IN_A_CELL = {
    "Change the message or choose another model.": "Add a variant to try another model or setup.",
    "Choose another model, or ask": "Add a variant with another model, or ask",
    ", or choose another model": ", or add a variant with another model",
}


def calls_seen(cell: GridCell) -> str:
    """Stands for the tool calls that it shows, so that a late click never decides the next ones."""
    calls = [(call.name, call.arguments) for call in cell.calls_to_approve]
    cycles = len(cell.live.stored_cycles) if cell.live else 0
    return hashlib.sha256(repr((cycles, calls)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class CellView:
    cell: GridCell
    experiment_id: UUID
    row: int
    place: str
    """Such as "2 of 4"."""
    name: str
    model: str

    @cached_property
    def url(self) -> str:
        return reverse("grid_cell", args=[self.experiment_id, self.row, self.cell.key])

    @property
    def turn(self) -> Turn | None:
        return self.cell.reply.last if self.cell.reply else None

    @property
    def is_streaming(self) -> bool:
        return self.cell.state == CellState.STREAMING

    @property
    def error(self) -> str:
        error = self.cell.error
        for in_the_chat, here in _ADVICE_IN_A_CELL.items():
            error = error.replace(in_the_chat, here)
        return error

    @property
    def blocks(self) -> list[Block]:
        return blocks_of_whole(self.cell.reply) if self.cell.reply else []

    @property
    def blind_text(self) -> ProseBlock:
        return ProseBlock("text", self.cell.text)

    @property
    def blind_files(self) -> FilesBlock:
        files = [] if self.is_streaming else own_files_of(self.cell.parts)
        return FilesBlock([(file, f"{self.url}files/{file.sha256}/") for file in files])

    @property
    def citations(self) -> list[Citation]:
        return [] if self.is_streaming else sources_of(self.cell.parts)

    @property
    def approvals(self) -> list[tuple[str, str]]:
        return [(call.name, readable_json(call.arguments)) for call in self.cell.calls_to_approve]

    @property
    def calls_seen(self) -> str:
        return calls_seen(self.cell)

    @property
    def notices(self) -> list[str]:
        pieces = self.cell.reply.pieces if self.cell.reply else []
        return list(dict.fromkeys(notice for piece in pieces for notice in piece.notices))

    @property
    def was_sent(self) -> bool:
        return bool(self.turn and self.turn.stored_cycles and self.turn.models_to_ask)

    @property
    def facts(self) -> object:
        cell, pieces = self.cell, self.cell.reply.pieces if self.cell.reply else []
        stored = [(piece.stored_parts, piece.approvals) for piece in pieces] or cell.parts
        words = None if self.is_streaming else (stored, cell.live and self.calls_seen)
        state = (cell.key, cell.state, cell.error, cell.ending, cell.is_picked, cell.can_pick, cell.can_retry)
        shown = (self.place, self.name, self.model, self.notices, self.was_sent)
        return state, shown, [piece.id for piece in pieces], words
