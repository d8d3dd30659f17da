"""What the routes of experiments take and give."""

from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from django.conf import settings
from django.urls import reverse
from ninja import Field
from pydantic import BaseModel, BeforeValidator, StrictInt, computed_field, model_validator

from conversations.api.bodies import Body, SettingUp, example
from conversations.api.schemas import TurnOut
from conversations.core.experiments import CellState, NewVariant, Progress
from conversations.core.usage import Usage
from conversations.forms.bounds import AtMost
from conversations.models import Turn
from conversations.queries.experiment_plans import check_variant_count
from conversations.queries.grid_values import Grid, GridCell, GridColumn


class VariantIn(SettingUp):
    name: str | None = None
    model: str | None = None


def _names_its_limit(given: object) -> object:
    if isinstance(given, list) and given:
        check_variant_count(len(given))
    return given


class Waits(Body):
    wait: bool = Field(True, description="Until every column has ended, or waits for a tool's approval.")


class MoreVariants(Waits, json_schema_extra=example(variants=[{"setup": {"temperature": 0}}])):
    variants: Annotated[list[VariantIn], AtMost(settings.MAX_VARIANTS), BeforeValidator(_names_its_limit)]

    def new(self) -> list[NewVariant]:
        return [NewVariant(each.name or "", each.model or "", each.change()) for each in self.variants]


class NewExperiment(
    MoreVariants, json_schema_extra=example(variants=[{}, {"setup": {"system_prompt": "Be terse."}}])
):
    from_: UUID | None = Field(None, alias="from", description="The first prompt to take.")
    name: str | None = None
    blind: bool = False


class NewMessage(Waits):
    text: str


class ExperimentChanges(Body):
    name: str | None = Field(None, description="Blank goes back to one that says what is compared.")
    blind: bool | None = None


class VariantChanges(Body):
    name: str


class Pick(Body, json_schema_extra=example(column=0)):
    column: StrictInt | None = Field(None, description="A place in the row's `cells`, or null for no pick.")
    cell: str | None = Field(None, description="Or a cell's `key`, which cannot come to mean another reply.")
    blind: bool | None = Field(
        None, description="Whether `column` counts in the blind order. By default, as now."
    )

    @model_validator(mode="after")
    def _names_one_cell(self) -> Self:
        if len({"column", "cell"} & self.model_fields_set) != 1:
            raise ValueError("give either column or cell")
        return self


class CellOut(BaseModel):
    key: str
    status: CellState
    text: str
    error: str | None
    picked: bool
    column: int | None = Field(description="This and the rest are null while blind.")
    turn: UUID | None = Field(description="The reply's last piece.")
    usage: Usage | None
    seconds: float | None

    @classmethod
    def of(cls, cell: GridCell) -> Self:
        return cls(
            key=cell.key,
            status=cell.state,
            text=cell.text,
            error=cell.error or None,
            picked=cell.is_picked,
            column=cell.column,
            turn=cell.reply.last.id if cell.reply else None,
            usage=cell.usage,
            seconds=cell.seconds,
        )


class RowOut(BaseModel):
    prompt: str
    pick: int | None = Field(description="A place in `cells`.")
    cells: list[CellOut]


class ColumnOut(BaseModel):
    id: UUID
    name: str
    model: str
    setup: dict[str, Any] = Field(description="What this variant changes.")
    status: Progress
    error: str | None
    picks: int
    usage: Usage
    seconds: float | None = Field(description="The mean time of a reply.")
    turns: list[TurnOut]

    @classmethod
    def of(cls, column: GridColumn, turns: dict[UUID, Turn]) -> Self:
        return cls(
            id=column.id,
            name=column.name,
            model=column.model,
            setup=column.change.as_json(),
            status=column.status,
            error=column.error or None,
            picks=column.picks,
            usage=column.usage,
            seconds=column.seconds,
            turns=[TurnOut.of(turns[key]) for key in column.turn_ids if key in turns],
        )


class ExperimentSummary(BaseModel):
    id: UUID
    conversation_id: UUID
    name: str
    status: Progress
    blind: bool
    calls: int
    calls_done: int
    created_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        """Its grid's."""
        return reverse("experiment", args=[self.id])


class ExperimentOut(ExperimentSummary):
    columns: list[ColumnOut] = Field(description="Empty while blind.")
    rows: list[RowOut]

    @classmethod
    def of(cls, grid: Grid) -> Self:
        turns = Turn.objects.select_related("fact", "setup_change").prefetch_related("sources")
        found = turns.in_bulk([key for column in grid.columns for key in column.turn_ids])
        return cls(
            id=grid.id,
            conversation_id=grid.conversation.id,
            name=grid.title,
            status=grid.status,
            blind=grid.is_blind,
            calls=grid.calls,
            calls_done=grid.answered,
            created_at=grid.created_at,
            columns=[ColumnOut.of(column, found) for column in grid.columns],
            rows=[
                RowOut(
                    prompt=row.text,
                    pick=next((at for at, cell in enumerate(row.cells) if cell.is_picked), None),
                    cells=list(map(CellOut.of, row.cells)),
                )
                for row in grid.rows
            ],
        )


class ExperimentList(BaseModel):
    items: list[ExperimentSummary]
