"""Reads an experiment's cells, each with its whole reply and its state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.db.models import F, QuerySet
from django.db.models.expressions import RawSQL

from conversations.core.experiments import CellState, Progress
from conversations.core.reply import Whole, ending_of
from conversations.core.usage import total_usage
from conversations.core.vocabulary import NEVER_SENT
from conversations.models import (
    Cell,
    Experiment,
    PruneBatch,
    Turn,
    Variant,
)
from conversations.models.turns import is_unpruned
from conversations.queries.experiment_cells import (
    can_be_picked,
    key_of,
)
from conversations.queries.experiments import (
    as_cell,
    was_answered,
)
from conversations.queries.grid_values import GridCell

_PIECES_BELOW = """
    WITH RECURSIVE pieces(id) AS (
        SELECT id FROM conversations_turn WHERE parent_id IN ({tops}) AND role = 'assistant'
        UNION ALL
        SELECT turn.id FROM conversations_turn turn JOIN pieces ON turn.parent_id = pieces.id
        WHERE turn.role = 'assistant'
    ) SELECT id FROM pieces"""


@dataclass
class Remembered:
    """For a reader that comes again and again, so that only the replies that have changed are read afresh."""

    replies: dict[UUID, Turn] = field(default_factory=dict)
    cells: dict[UUID, tuple[object, GridCell]] = field(default_factory=dict)


def read_cells(
    experiment: Experiment, variants: Sequence[Variant], row_count: int, remembered: Remembered
) -> tuple[dict[UUID, list[Cell]], list[list[GridCell]]]:
    """By variant, those that are in the tree. Then, for each column, one for every row."""
    stored: dict[UUID, list[Cell]] = defaultdict(list)
    of_these = Cell.objects.filter(variant__experiment=experiment).order_by("row")
    for cell in _with_replies(of_these.filter(is_unpruned("reply__")), remembered.replies):
        stored[cell.variant_id].append(cell)
    in_trash = set(
        of_these.filter(reply__prune_batch__stage=PruneBatch.Stage.TRASHED).values_list("variant", "row")
    )
    later = _continuations_by_parent(of_these)
    by_column = [
        _cells_of(experiment, variant, number, row_count, stored[variant.id], later, in_trash, remembered)
        for number, variant in enumerate(variants)
    ]
    return stored, by_column


def _with_replies(cells: QuerySet[Cell], known: dict[UUID, Turn]) -> list[Cell]:
    """An unfinished reply's text grows without a new revision."""
    light = list(cells.annotate(revision=F("reply__revision")))
    kept = {key: turn.revision for key, turn in known.items() if turn.is_finished}
    known |= Turn.objects.in_bulk(
        [cell.reply_id for cell in light if kept.get(cell.reply_id) != cell.revision]
    )
    # One may have been erased between the two reads.
    found: list[Cell] = [cell for cell in light if cell.reply_id in known]
    for each in found:
        each.reply = known[each.reply_id]
    return found


def _cells_of(
    experiment: Experiment,
    variant: Variant,
    column: int,
    row_count: int,
    stored: Sequence[Cell],
    later: dict[UUID | None, list[Turn]],
    in_trash: set[tuple[UUID, int]],
    remembered: Remembered,
) -> list[GridCell]:
    """What is in the tree is always the top of a column, since a prune takes all below it."""
    cells: list[GridCell] = []
    is_running = variant.status == Progress.RUNNING
    for row in range(row_count):
        is_next = not cells or cells[-1].state == CellState.COMPLETE
        if row < len(stored):
            end_id = stored[row + 1].follows_id if stored[row + 1 :] else None
            reply = _pieces_of(stored[row].reply, later, end_id)
            stamp = (column, stored[row].shows_pick, [(piece.id, piece.revision) for piece in reply.pieces])
            known = remembered.cells.get(reply.first.id)
            if known is None or known[0] != stamp or known[1].live:
                key = key_of(experiment, variant.id, row, reply.first.id)
                known = remembered.cells[reply.first.id] = (stamp, _answered(key, column, stored[row], reply))
            cell = known[1]
        else:
            state = CellState.PRUNED if (variant.id, row) in in_trash else CellState.LATER
            if is_next and state == CellState.LATER:
                broken = CellState.FAILED if variant.error else CellState.STOPPED
                state = CellState.QUEUED if is_running else broken
            cell = GridCell(key_of(experiment, variant.id, row, None), state, column)
        if is_next and cell.state in (CellState.FAILED, CellState.STOPPED, CellState.PRUNED):
            if is_running and variant.must_ask_again:
                cell = GridCell(cell.key, CellState.QUEUED, column)
            else:
                cell = replace(cell, error=variant.error or cell.error, can_retry=True)
        cells.append(cell)
    return cells


def _answered(key: str, column: int, stored: Cell, reply: Whole[Turn]) -> GridCell:
    last, state = reply.last, _state_of(reply)
    cycles = [cycle for piece in reply.pieces for cycle in piece.cycles]
    times = [cycle.seconds for cycle in cycles if cycle.seconds is not None]
    return GridCell(
        key,
        state,
        column,
        parts=reply.parts,
        error=(last.error or ending_of(last)) if state == CellState.FAILED else "",
        ending="" if state == CellState.FAILED else ending_of(last),
        calls_to_approve=last.calls_to_approve,
        is_picked=stored.shows_pick,
        can_pick=can_be_picked(reply.first),
        reply=reply,
        usage=total_usage([cycle.usage for cycle in cycles]),
        seconds=sum(times) if times else None,
        live=None if last.is_finished else last,
    )


def _state_of(reply: Whole[Turn]) -> CellState:
    if not reply.last.is_finished:
        return CellState.STREAMING if reply.last.is_streaming else CellState.APPROVAL
    if was_answered(reply):
        return CellState.COMPLETE
    return CellState.FAILED if reply.last.status in NEVER_SENT else CellState.STOPPED


def _continuations_by_parent(cells: QuerySet[Cell]) -> dict[UUID | None, list[Turn]]:
    later: dict[UUID | None, list[Turn]] = defaultdict(list)
    select, parameters = cells.values("reply").order_by().query.sql_with_params()
    pieces = Turn.objects.unpruned().filter(pk__in=RawSQL(_PIECES_BELOW.format(tops=select), parameters))
    for piece in pieces.order_by("sequence"):
        later[piece.parent_id].append(piece)
    return later


def _pieces_of(reply: Turn, later: dict[UUID | None, list[Turn]], end_id: UUID | None) -> Whole[Turn]:
    """Those that the cell below was sent, which end at `end_id`. The last cell has them as the chat does."""
    paths = [[reply]]
    while end_id and paths:
        if (path := paths.pop())[-1].id == end_id:
            return Whole(path)
        paths += [[*path, piece] for piece in later[path[-1].id]]
    pieces = [reply]
    while more := later[pieces[-1].id]:
        pieces.append(next((each for each in more if each.id == pieces[-1].chosen_child_id), more[-1]))
    return as_cell(pieces)
