"""An experiment as a table with a line for each cell, which a spreadsheet can sort, filter and pivot."""

from collections.abc import Iterator
from typing import IO

from django.utils.text import slugify

from conversations.core.setup import Setup
from conversations.presenters.spreadsheets import write_table
from conversations.queries.grid_values import Grid
from conversations.queries.grids import setups_of_cells

_BLIND = ("row", "prompt", "place", "status", "picked", "reply", "error")
_OPEN = (
    *("row", "prompt", "variant", "model", "status", "picked", "reply", "error"),
    *("input_tokens", "output_tokens", "cost", "seconds"),
    *("system_prompt", "temperature", "max_tokens", "reasoning_effort", "tools"),
)


def write_csv(grid: Grid, out: IO[bytes]) -> None:
    """Rows and places count from 1, as the page shows them."""
    write_table(_BLIND if grid.is_blind else _OPEN, _lines_of(grid), out)


def csv_name(grid: Grid) -> str:
    name = slugify(f"{grid.conversation.title[:60]} {grid.title}", allow_unicode=True)
    return f"{name or 'experiment'}.csv"


def _lines_of(grid: Grid) -> Iterator[tuple[object, ...]]:
    setups = setups_of_cells(grid)
    for row in grid.rows:
        files = (f"[{file.name}]" for turn in row.turns for file in turn.files)
        prompt = "\n".join(filter(None, [row.text, *files]))
        for place, cell in enumerate(row.cells):
            outcome = (cell.state.value, int(cell.is_picked), cell.text, cell.error)
            if grid.is_blind:
                yield (row.number + 1, prompt, place + 1, *outcome)
                continue
            column, usage = grid.columns[place], cell.usage
            used = (
                (usage.input_tokens, usage.output_tokens, usage.cost and round(usage.cost, 10))
                if usage
                else (None,) * 3
            )
            seconds = cell.seconds and round(cell.seconds, 3)
            asked = (row.number + 1, prompt, column.name, column.model)
            yield (
                *asked,
                *outcome,
                *used,
                seconds,
                *_fields_of(setups.get((row.number, place), column.setup)),
            )


def _fields_of(setup: Setup) -> tuple[object, ...]:
    return (
        setup.system_prompt,
        setup.temperature,
        setup.max_tokens,
        setup.reasoning_effort,
        ", ".join(setup.tools),
    )
