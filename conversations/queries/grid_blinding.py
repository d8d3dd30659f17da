"""Withholds all that would tell a cell's column."""

from collections.abc import Sequence
from dataclasses import replace

from conversations.core.parts import Text, ToolCall, own_files_of
from conversations.models import (
    Experiment,
    Variant,
)
from conversations.queries.experiment_cells import (
    blind_form_of,
    blind_order,
)
from conversations.queries.grid_values import GridCell

WITHHELD = "This reply could not be had. Reveal the variants to see why."


def blinded_row(
    experiment: Experiment, variants: Sequence[Variant], row: int, cells: Sequence[GridCell]
) -> list[GridCell]:
    return [blinded(experiment, cells[at]) for at in blind_order(experiment, variants, row)]


def blinded(experiment: Experiment, cell: GridCell) -> GridCell:
    """Reasoning, tool calls and a provider's signatures would each tell which model or setup this is."""
    return replace(
        cell,
        key=blind_form_of(experiment, cell.key),
        column=None,
        parts=[*own_files_of(cell.parts), *([Text(text=cell.text)] if cell.text else [])],
        error=cell.error and WITHHELD,
        calls_to_approve=[
            ToolCall(id=str(at), name=call.name, arguments=call.arguments)
            for at, call in enumerate(cell.calls_to_approve)
        ],
        reply=None,
        usage=None,
        seconds=None,
    )
