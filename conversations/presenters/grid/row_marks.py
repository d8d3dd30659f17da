"""Where the branch that gave the prompts changed its setup, and which columns follow it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.text import get_text_list

from conversations.core.setup_change import SETUP_FIELDS, Change, SetupField
from conversations.presenters.setup_marks import SetupMark
from conversations.queries.grid_values import Grid, GridColumn

_MOST_NAMED = 2


class RowMark(NamedTuple):
    lead: str
    mark: SetupMark


def row_marks(grid: Grid) -> dict[int, list[RowMark]]:
    """By row. The first has none, since the headings say how it starts."""
    marks, above = {}, grid.opening
    for row in grid.rows[1:]:
        if row.change:
            marks[row.number] = list(_marks(row.change.news_after(above), above, grid.columns))
            above = above.then(row.change)
    return marks


def _marks(change: Change, above: Change, columns: Sequence[GridColumn]) -> Iterator[RowMark]:
    """One for each set of fields that the same columns take."""
    fields: dict[tuple[int, ...], list[SetupField]] = defaultdict(list)
    for name in change.names:
        if numbers := tuple(each.number for each in columns if name not in each.change.names):
            fields[numbers].append(name)
    for numbers, names in fields.items():
        takers, taken = [columns[at] for at in numbers], change.without({*SETUP_FIELDS} - {*names})
        yield RowMark(_lead(takers, len(columns)), SetupMark.of(taken, takers[0].usual, above))


def _lead(takers: Sequence[GridColumn], width: int) -> str:
    if len(takers) == width:
        return "From here"
    if len(takers) > _MOST_NAMED:
        return f"From here, in the {len(takers)} variants that do not set their own"
    return f"From here, only in {get_text_list([f'“{each.title}”' for each in takers], 'and')}"
