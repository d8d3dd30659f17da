"""An experiment as rows, columns and cells, for the page, the API and CSV alike.

While it is judged blind, all that would tell a cell's column is withheld here, so no reader has to.
"""

from collections.abc import Sequence
from copy import copy
from uuid import UUID

from conversations.core.errors import Conflict, NotFound
from conversations.core.experiments import CellState, Progress
from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.usage import total_usage
from conversations.core.vocabulary import Role
from conversations.models import (
    Cell,
    Conversation,
    Experiment,
    ExperimentRow,
    Turn,
    Variant,
)
from conversations.queries.experiment_cells import (
    CHANGED,
    is_form_of,
)
from conversations.queries.experiment_setups import (
    changes_by_row,
    setup_of,
    setups_sent,
    tools_sent_before_import,
)
from conversations.queries.experiments import (
    NO_EXPERIMENT,
    overall,
    progress_of,
    prompts_of,
    title_of,
    was_answered,
)
from conversations.queries.grid_blinding import blinded, blinded_row
from conversations.queries.grid_cells import Remembered, read_cells
from conversations.queries.grid_values import Grid, GridCell, GridColumn, GridRow


def grid_of(experiment: Experiment, remembered: Remembered | None = None) -> Grid:
    """For one that has passed its own check. The number of queries does not depend on its size."""
    variants, rows = list(experiment.variants.all()), list(experiment.rows.all())
    if not rows:
        raise NotFound(NO_EXPERIMENT)
    stored, by_column = read_cells(experiment, variants, len(rows), remembered or Remembered())
    statuses = [
        progress_of(variant, all(cell.reply and was_answered(cell.reply) for cell in cells))
        for variant, cells in zip(variants, by_column, strict=True)
    ]
    columns, above = [], NO_CHANGE
    if not experiment.is_blind:
        above = next(changes_by_row(experiment, [rows[0].change]))
        columns = [
            _column(
                experiment.conversation,
                number,
                each,
                above,
                statuses[number],
                stored[each.id],
                by_column[number],
            )
            for number, each in enumerate(variants)
        ]
    prompts = prompts_of(experiment.id, rows)
    return Grid(
        id=experiment.id,
        conversation=experiment.conversation,
        name=experiment.name,
        title=title_of(experiment, variants),
        is_blind=experiment.is_blind,
        status=overall(statuses),
        base_id=experiment.base_id,
        source_id=experiment.source_id,
        created_at=experiment.created_at,
        width=len(variants),
        columns=columns,
        opening=above,
        rows=[_row(experiment, row, prompts[row.position], variants, by_column) for row in rows],
    )


def setups_of_cells(grid: Grid) -> dict[tuple[int, int], Setup]:
    """By row and column, what each cell was sent, or else will be. Empty while blind."""
    variants = Variant.objects.select_related("experiment").in_bulk([column.id for column in grid.columns])
    if not variants:
        return {}
    experiment = next(iter(variants.values())).experiment
    reply_ids = [cell.reply.first.id for cell in grid.cells if cell.reply]
    sent, tools = setups_sent(reply_ids), tools_sent_before_import(reply_ids)
    changes = changes_by_row(experiment, [row.change for row in experiment.rows.all()])

    def setup_of_cell(cell: GridCell, variant: Variant, above: Change) -> Setup:
        reply_id = cell.reply.first.id if cell.reply else None
        if reply_id in sent:
            return sent[reply_id]
        setup = setup_of(grid.conversation, variant, above)
        return setup.changed_by({"tools": tools[reply_id]}) if reply_id in tools else setup

    return {
        (row.number, column.number): setup_of_cell(cell, variants[column.id], above)
        for row, above in zip(grid.rows, changes, strict=False)
        for column, cell in zip(grid.columns, row.cells, strict=True)
        if column.id in variants
    }


def column_for_preset(experiment: Experiment, variant_id: UUID) -> GridColumn:
    if experiment.is_blind:
        raise Conflict("A preset would show what this column is. Reveal the variants first.")
    for column in grid_of(experiment).columns:
        if column.id == variant_id:
            return column
    raise NotFound("This experiment has no such variant. It may have been removed.")


def cell_named(experiment: Experiment, key: str) -> GridCell:
    """With nothing withheld, for the server's own use, whether or not the key is from a blind grid."""
    unblinded = copy(experiment)
    unblinded.is_blind = False
    for cell in grid_of(unblinded).cells:
        if is_form_of(experiment, key, cell.key):
            return cell
    raise Conflict(CHANGED)


def cell_as_shown(experiment: Experiment, key: str) -> GridCell:
    cell = cell_named(experiment, key)
    return blinded(experiment, cell) if experiment.is_blind else cell


def _row(
    experiment: Experiment,
    row: ExperimentRow,
    turns: list[Turn],
    variants: Sequence[Variant],
    by_column: Sequence[Sequence[GridCell]],
) -> GridRow:
    cells = [column[row.position] for column in by_column]
    if experiment.is_blind:
        cells = blinded_row(experiment, variants, row.position, cells)
    sent = [turn for at, turn in enumerate(turns) if at not in row.left_out]
    prompts = [turn for turn in sent if turn.role == Role.USER] or sent
    text = row.text or "\n\n".join(turn.text for turn in prompts)
    return GridRow(row.position, text, sent, cells, NO_CHANGE if experiment.is_blind else row.change)


def _column(
    conversation: Conversation,
    number: int,
    variant: Variant,
    above: Change,
    status: Progress,
    stored: Sequence[Cell],
    cells: Sequence[GridCell],
) -> GridColumn:
    complete = [cell for cell in cells if cell.state == CellState.COMPLETE]
    times = [cell.seconds for cell in complete if cell.seconds is not None]
    replies = [(each, cell.reply) for each, cell in zip(stored, cells, strict=False) if cell.reply]
    return GridColumn(
        number=number,
        id=variant.id,
        name=variant.name,
        model=variant.model,
        change=variant.change,
        setup=setup_of(conversation, variant, above),
        usual=variant.usual.applied_to(conversation.setup),
        status=status,
        error=next((cell.error for cell in cells if cell.error), ""),
        picks=sum(cell.is_picked for cell in cells),
        answered=len(complete),
        usage=total_usage([cell.usage for cell in cells if cell.usage]),
        seconds=sum(times) / len(times) if times else None,
        end=replies[-1][1].last if replies else None,
        turn_ids=[
            turn_id
            for each, reply in replies
            for turn_id in (*map(UUID, each.turn_ids), *(piece.id for piece in reply.pieces))
        ],
    )
