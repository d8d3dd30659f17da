"""An experiment's page as regions, for a fresh page and for live frames alike."""

from string import ascii_uppercase
from typing import Any

from conversations.core.experiments import CellState, Progress
from conversations.core.text import counted
from conversations.presenters.grid.cells import CellView
from conversations.presenters.grid.regions import CELLS_AT_ONCE, Drawing, Region
from conversations.presenters.grid.row_marks import row_marks
from conversations.presenters.grid.variants import Label, label_of, next_row_costs, setup_lines, standing_of
from conversations.presenters.policy import site_policy
from conversations.queries.grid_values import Grid, GridColumn, GridRow

_PROMPT_CHARACTERS = 20_000


class GridPage:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        # So that nothing of one grid, or of its open form, is ever taken for part of another.
        self._prefix = f"grid-{grid.id.hex[:8]}{'-blind' * grid.is_blind}"
        self._labels = [label_of(column, grid.columns) for column in grid.columns] or [
            Label(f"Reply {_letter(at)}") for at in range(grid.width)
        ]
        self._judged = sum(any(cell.is_picked for cell in row.cells) for row in grid.rows)
        self._marks = row_marks(grid)
        self.regions = {
            "bar": self._bar(),
            "temporary": self._temporary(),
            "send": self._plain("grid-send", "send", costs=next_row_costs(grid), width=grid.width),
            "table": self._table(),
        }

    def fresh(self) -> dict[str, Any]:
        drawing = Drawing()
        return {name: drawing.html(region) for name, region in self.regions.items()}

    def cell_id(self, row: int, at: int) -> str:
        return f"{self._prefix}-{row}-{at}"

    def _plain(self, element_id: str, name: str, *children: Region, **shown: Any) -> Region:
        """Its template is given only plain values, which are then its facts too."""
        shown["experiment_id"] = self.grid.id
        return Region(element_id, f"grid/_{name}.html", shown, shown, children)

    def _bar(self) -> Region:
        grid, states = self.grid, [cell.state for cell in self.grid.cells]
        return self._plain(
            "grid-bar",
            "bar",
            title=grid.title,
            conversation_title=str(grid.conversation),
            conversation_url=grid.conversation.get_absolute_url(),
            is_blind=grid.is_blind,
            can_compare=grid.width > 1,
            is_running=grid.status == Progress.RUNNING,
            is_done=grid.status == Progress.DONE,
            answered=grid.answered,
            calls=grid.calls,
            failed=states.count(CellState.FAILED),
            to_approve=sum(bool(cell.calls_to_approve) for cell in grid.cells),
        )

    def _temporary(self) -> Region:
        conversation = self.grid.conversation
        context = {"conversation": conversation, "temporary": conversation.is_temporary, **site_policy()}
        return Region("grid-temporary", "grid/_temporary.html", context, conversation.temporary_until)

    def _table(self) -> Region:
        grid = self.grid
        children = [self._heads(), *map(self._row, grid.rows), self._feet()]
        shown = {"is_blind": grid.is_blind, "is_large": grid.calls > CELLS_AT_ONCE}
        return Region("grid-table", "grid/_table.html", shown, shown, children, is_frame=True)

    def _heads(self) -> Region:
        columns = self.grid.columns
        lines = setup_lines([column.setup for column in columns])
        heads = [self._head(column, line=line) for column, line in zip(columns, lines, strict=True)] or [
            self._plain(f"{self._prefix}-head-{at}", "head", label=label)
            for at, label in enumerate(self._labels)
        ]
        return self._plain(f"{self._prefix}-heads", "heads", *heads)

    def _head(self, column: GridColumn, **shown: Any) -> Region:
        return self._of_column(
            "head",
            column,
            model=column.model,
            can_remove=self.grid.width > 1,
            **shown,
        )

    def _feet(self) -> Region:
        columns = self.grid.columns
        feet = [self._of_column("foot", each, standing=standing_of(each, columns)) for each in columns]
        judging = {"judged": self._judged, "rows": len(self.grid.rows)} if self.grid.is_blind else {}
        return self._plain(f"{self._prefix}-feet", "feet", *feet, **judging)

    def _of_column(self, name: str, column: GridColumn, **shown: Any) -> Region:
        return self._plain(
            f"{self._prefix}-{name}-{column.number}",
            name,
            label=self._labels[column.number],
            title=column.title,
            variant_id=column.id,
            has_begun=column.end is not None,
            **shown,
        )

    def _row(self, row: GridRow) -> Region:
        cells = []
        for at, (cell, label) in enumerate(zip(row.cells, self._labels, strict=True)):
            place = f"{at + 1} of {self.grid.width}"
            view = CellView(cell, self.grid.id, row.number, place, label.name, label.model)
            context = {"view": view, "cell": cell, "is_blind": self.grid.is_blind}
            cells.append(Region(self.cell_id(row.number, at), "grid/_cell.html", context, view.facts))
        picked = next((at for at, cell in enumerate(row.cells) if cell.is_picked), None)
        answered = sum(cell.state == CellState.COMPLETE for cell in row.cells)
        region = self._plain(
            f"{self._prefix}-{row.number}",
            "row",
            *cells,
            number=row.number + 1,
            text=row.text[:_PROMPT_CHARACTERS] + "…" * (len(row.text) > _PROMPT_CHARACTERS),
            files=[(turn.id, file.sha256, file.name) for turn in row.turns for file in turn.files],
            marks=self._marks.get(row.number),
            picked=None if picked is None else self._labels[picked],
            arrived=f"{answered} of {counted(len(cells), 'reply')}" * (0 < answered < len(cells)),
        )
        # A running reply's words need their place on the page.
        region.can_wait = not any(cell.live for cell in row.cells)
        return region


def _letter(index: int) -> str:
    rounds, at = divmod(index, len(ascii_uppercase))
    return f"{ascii_uppercase[at]}{rounds + 1 if rounds else ''}"
