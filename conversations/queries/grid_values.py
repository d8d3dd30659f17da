"""What a reader of an experiment is given."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from conversations.core.experiments import CellState, Progress, title_of_variant
from conversations.core.parts import Part, ToolCall, text_of
from conversations.core.reply import Whole
from conversations.core.setup import Setup
from conversations.core.setup_change import Change
from conversations.core.usage import Usage
from conversations.models import (
    Conversation,
    Turn,
)


@dataclass(frozen=True)
class GridCell:
    key: str
    """Names this reply in this cell, in a pick or a retry. It differs while blind, but either will do."""
    state: CellState
    column: int | None
    parts: list[Part] = field(default_factory=list)
    """Those of the whole reply. While blind, only its text and files."""
    error: str = ""
    ending: str = ""
    """Why a reply that did not fail ended early."""
    calls_to_approve: list[ToolCall] = field(default_factory=list)
    is_picked: bool = False
    can_pick: bool = False
    can_retry: bool = False
    reply: Whole[Turn] | None = None
    """None while blind."""
    usage: Usage | None = None
    seconds: float | None = None
    live: Turn | None = None
    """The piece that is unfinished, for the server to follow. Nothing of it may be shown while blind."""

    @property
    def text(self) -> str:
        return text_of(self.parts)


@dataclass(frozen=True)
class GridRow:
    number: int
    text: str
    """Its prompt. Empty if that has been pruned everywhere."""
    turns: list[Turn]
    """The prompts and notes that are sent before its replies. Empty until a column reaches a new message."""
    cells: list[GridCell]
    """In the order to show."""
    change: Change
    """What the source changed here, for the variants that do not set the same. Empty while blind."""


@dataclass(frozen=True)
class GridColumn:
    number: int
    id: UUID
    name: str
    model: str
    change: Change
    """What the variant asked for."""
    setup: Setup
    """All that its first reply was given."""
    usual: Setup
    """The conversation's, when it was added."""
    status: Progress
    error: str
    picks: int
    answered: int
    usage: Usage
    seconds: float | None
    """The mean of its complete replies."""
    end: Turn | None
    """Its last turn that is in the tree."""
    turn_ids: list[UUID]
    """All its turns, from the top."""

    @property
    def title(self) -> str:
        return title_of_variant(self.name, self.model)


@dataclass(frozen=True)
class Grid:
    id: UUID
    conversation: Conversation
    name: str
    title: str
    """Its name, or else what it compares."""
    is_blind: bool
    status: Progress
    base_id: UUID | None
    source_id: UUID | None
    created_at: datetime
    width: int
    columns: list[GridColumn]
    """Empty while blind."""
    opening: Change
    """All that the source had changed by the first row. Empty while blind."""
    rows: list[GridRow]

    @property
    def cells(self) -> Iterator[GridCell]:
        return (cell for row in self.rows for cell in row.cells)

    @property
    def answered(self) -> int:
        return sum(cell.state == CellState.COMPLETE for cell in self.cells)

    @property
    def calls(self) -> int:
        return self.width * len(self.rows)
