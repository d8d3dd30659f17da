"""An experiment as rows, columns and cells, for the page, the API and CSV alike.

While it is judged blind, all that would tell a cell's column is withheld here, so no reader has to.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from django.db.models import F, QuerySet
from django.db.models.expressions import RawSQL

from conversations.core.errors import Conflict, NotFound
from conversations.core.experiments import CellState, Progress, title_of_variant
from conversations.core.parts import Part, Text, ToolCall, own_files_of, text_of
from conversations.core.reply import Whole, ending_of
from conversations.core.setup import Setup
from conversations.core.setup_change import Change
from conversations.core.usage import Usage, total_usage
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.models import (
    Cell,
    Conversation,
    Experiment,
    ExperimentRow,
    PruneBatch,
    RequestRecord,
    Turn,
    Variant,
)
from conversations.models.turns import is_unpruned
from conversations.queries.experiment_cells import (
    CHANGED,
    blind_form_of,
    blind_order,
    can_be_picked,
    is_form_of,
    key_of,
)
from conversations.queries.experiments import (
    NO_EXPERIMENT,
    as_cell,
    overall,
    progress_of,
    prompts_of,
    title_of,
    was_answered,
)
from conversations.queries.paths import steps_to
from conversations.queries.setups import change_on

WITHHELD = "This reply could not be had. Stop judging blind to see why."

_PIECES_BELOW = """
    WITH RECURSIVE pieces(id) AS (
        SELECT id FROM conversations_turn WHERE parent_id IN ({tops}) AND role = 'assistant'
        UNION ALL
        SELECT turn.id FROM conversations_turn turn JOIN pieces ON turn.parent_id = pieces.id
        WHERE turn.role = 'assistant'
    ) SELECT id FROM pieces"""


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


@dataclass
class Remembered:
    """For a reader that comes again and again, so that only the replies that have changed are read afresh."""

    replies: dict[UUID, Turn] = field(default_factory=dict)
    cells: dict[UUID, tuple[object, GridCell]] = field(default_factory=dict)


def grid_of(experiment: Experiment, remembered: Remembered | None = None) -> Grid:
    """For one that has passed its own check. The number of queries does not depend on its size."""
    remembered = remembered or Remembered()
    variants, rows = list(experiment.variants.all()), list(experiment.rows.all())
    if not rows:
        raise NotFound(NO_EXPERIMENT)
    stored: dict[UUID, list[Cell]] = defaultdict(list)
    of_these = Cell.objects.filter(variant__experiment=experiment).order_by("row")
    for cell in _with_replies(of_these.filter(is_unpruned("reply__")), remembered.replies):
        stored[cell.variant_id].append(cell)
    in_trash = set(
        of_these.filter(reply__prune_batch__stage=PruneBatch.Stage.TRASHED).values_list("variant", "row")
    )
    later = _continuations_by_parent(of_these)
    by_column = [
        _cells_of(experiment, variant, number, len(rows), stored[variant.id], later, in_trash, remembered)
        for number, variant in enumerate(variants)
    ]
    statuses = [
        progress_of(variant, all(cell.reply and was_answered(cell.reply) for cell in cells))
        for variant, cells in zip(variants, by_column, strict=True)
    ]
    columns = []
    if not experiment.is_blind:
        setups = _setups_of(experiment, variants, rows[0])
        columns = [
            _column(number, each, setups[each.id], statuses[number], stored[each.id], by_column[number])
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
        rows=[_row(experiment, row, prompts[row.position], variants, by_column) for row in rows],
    )


def cell_named(experiment: Experiment, key: str) -> GridCell:
    """With nothing withheld, for the server's own use, whether or not the key is from a blind grid."""
    unblinded = copy(experiment)
    unblinded.is_blind = False
    for cell in grid_of(unblinded).cells:
        if is_form_of(experiment, key, cell.key):
            return cell
    raise Conflict(CHANGED)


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


def _row(
    experiment: Experiment,
    row: ExperimentRow,
    turns: list[Turn],
    variants: Sequence[Variant],
    by_column: Sequence[Sequence[GridCell]],
) -> GridRow:
    cells = [column[row.position] for column in by_column]
    if experiment.is_blind:
        cells = [_blinded(experiment, cells[at]) for at in blind_order(experiment, variants, row.position)]
    sent = [turn for at, turn in enumerate(turns) if at not in row.left_out]
    prompts = [turn for turn in sent if turn.role == Role.USER] or sent
    return GridRow(row.position, row.text or "\n\n".join(turn.text for turn in prompts), sent, cells)


def _blinded(experiment: Experiment, cell: GridCell) -> GridCell:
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
            stamp = (column, stored[row].is_picked, [(piece.id, piece.revision) for piece in reply.pieces])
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
        is_picked=stored.is_picked,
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


def _setups_of(
    experiment: Experiment, variants: Sequence[Variant], first: ExperimentRow
) -> dict[UUID, Setup]:
    """The conversation's may have changed since, so a column that has begun is read from its record."""
    above = change_on(steps_to(experiment.base_id)).then(first.change)
    setups = {each.id: above.then(each.change).applied_to(experiment.conversation.setup) for each in variants}
    # An imported record has no options.
    made_here = [each for each in variants if each.import_key is None]
    records = RequestRecord.objects.filter(reply__cell__variant__in=made_here, reply__cell__row=0)
    for variant_id, options, prompt in records.values_list(
        "reply__cell__variant", "stored_options", "system_prompt__text"
    ):
        setups[variant_id] = Setup(**options, system_prompt=prompt or "")
    return setups


def _column(
    number: int,
    variant: Variant,
    setup: Setup,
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
        setup=setup,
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
