"""Finds a person's experiments, and the turns that their rows and cells stand for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from conversations.core.errors import Conflict
from conversations.core.experiments import NewVariant, Progress, title_of_experiment
from conversations.core.reply import Whole
from conversations.core.vocabulary import NEVER_SENT, Role, Status
from conversations.db.prepared import prepared
from conversations.models import Cell, Conversation, Experiment, ExperimentRow, Turn, User, Variant
from conversations.models.turns import is_unpruned
from conversations.queries import access
from conversations.queries.replies import whole_around

NO_EXPERIMENT = "There is no such experiment. It may have been deleted."


class LastCell(NamedTuple):
    cell: Cell
    reply: Whole[Turn]


@dataclass(frozen=True)
class Listed:
    id: UUID
    title: str
    status: Progress
    is_blind: bool
    columns: int
    rows: int
    answered: int
    """How many of its cells are complete."""
    created_at: datetime


def own_experiment(user: User, experiment_id: UUID) -> Experiment:
    own = Experiment.objects.filter(conversation__in=access.own_conversations(user))
    named = own.select_related("conversation").filter(pk=experiment_id)
    experiment = access.found(named.first(), NO_EXPERIMENT)
    access.readable(experiment.conversation).owner = user
    return experiment


def experiments_of(conversation: Conversation) -> list[Listed]:
    """The latest first. It takes one query if there are none, and else two."""
    experiments = list(conversation.experiments.annotate(row_count=Count("rows")).order_by("-created_at"))
    complete = Q(is_unpruned("cells__reply__"), cells__reply__status=Status.COMPLETE)
    counted = Variant.objects.filter(experiment__in=experiments).annotate(
        done=Count("cells", filter=complete)
    )
    columns = defaultdict(list)
    for variant in counted.order_by("position"):
        columns[variant.experiment_id].append(variant)
    return [
        Listed(
            id=each.id,
            title=title_of(each, columns[each.id]),
            status=overall([progress_of(one, one.done == each.row_count) for one in columns[each.id]]),
            is_blind=each.is_blind,
            columns=len(columns[each.id]),
            rows=each.row_count,
            answered=sum(one.done for one in columns[each.id]),
            created_at=each.created_at,
        )
        for each in experiments
    ]


def columns_at_work(experiment_id: UUID) -> list[UUID]:
    """Those that will get further without their person."""
    return [
        variant_id
        for variant_id, is_continued in _running_columns(experiment_id)
        if not (
            is_continued and (piece := unfinished_piece_of(variant_id)) and piece.status == Status.WAITING
        )
    ]


def tip_is_continued() -> Exists:
    """For a query of variants. Only then does the tip's own status not tell that of its whole reply."""
    return Exists(Turn.objects.filter(parent=OuterRef("tip_id"), role=Role.ASSISTANT))


def unfinished_piece_of(variant_id: UUID) -> Turn | None:
    """Of the column's last reply, which its person may have continued."""
    last = last_cell_of(variant_id)
    return last.reply.last if last and not last.reply.last.is_finished else None


def as_new(variant: Variant) -> NewVariant:
    return NewVariant(variant.name, variant.model, variant.change)


def title_of(experiment: Experiment, variants: Sequence[Variant]) -> str:
    return experiment.name or title_of_experiment(list(map(as_new, variants)))


def progress_of(variant: Variant, is_answered: bool) -> Progress:
    """A prune or a restore can change what a column has, while it is not running."""
    if variant.status == Progress.RUNNING:
        return Progress.RUNNING
    if is_answered:
        return Progress.DONE
    return Progress.HALTED if variant.status == Progress.HALTED else Progress.STOPPED


def overall(columns: Sequence[Progress]) -> Progress:
    return next((each for each in Progress if each in columns), Progress.DONE)


def prompts_of(experiment_id: UUID, rows: Sequence[ExperimentRow]) -> dict[int, list[Turn]]:
    """By position, each row's own turns, or else a column's copies. Empty if neither is in the tree."""
    sets = {row.position: row.turn_ids for row in rows if row.turn_ids}
    found = _whole_sets(sets)
    if lost := [position for position in sets if position not in found]:
        cells = Cell.objects.filter(is_unpruned("reply__"), variant__experiment=experiment_id, row__in=lost)
        found |= _whole_sets(dict(cells.values_list("row", "turn_ids")))
    return {row.position: found.get(row.position, []) for row in rows}


def base_of(experiment: Experiment) -> Turn | None:
    base = Turn.objects.unpruned().filter(pk=experiment.base_id).first() if experiment.base_id else None
    if experiment.base_id and base is None:
        raise Conflict("The turns above this experiment have been pruned. Restore them from the trash.")
    return base


def turns_to_come(experiment: Experiment) -> int:
    """How many its columns have yet to add."""
    sizes = [max(len(ids), 1) + 1 for ids in experiment.rows.values_list("turn_ids", flat=True)]
    asked = experiment.variants.annotate(asked=Count("cells")).values_list("asked", flat=True)
    return sum(sum(sizes[count:]) for count in asked)


def check_has_prompt(row: ExperimentRow, turns: Sequence[Turn]) -> None:
    if turns or row.text:
        return
    has_copies = Cell.objects.filter(variant__experiment=row.experiment_id, row=row.position).exists()
    if erased_rows([row]) and not has_copies:
        raise Conflict(
            f"Prompt {row.position + 1} is no longer in this conversation. Go on leaves its row out."
        )
    raise Conflict(f"Prompt {row.position + 1} has been pruned. Restore it from the trash to go on.")


def erased_rows(rows: Sequence[ExperimentRow]) -> set[int]:
    """The positions of those with no text, whose own turns are not even in the trash."""
    bare = [row for row in rows if not row.text]
    named = Turn.objects.filter(pk__in=[key for row in bare for key in row.turn_ids])
    present = set(map(str, named.values_list("pk", flat=True)))
    return {row.position for row in bare if not present.issuperset(row.turn_ids)}


def last_cell_of(variant_id: UUID) -> LastCell | None:
    """Of those that are in the tree."""
    for cell in _last_cell(variant_id):
        for reply in _in_the_tree([cell.reply_id]):
            return LastCell(cell, as_cell(whole_around(reply).pieces))
    return None


def as_cell(pieces: Sequence[Turn]) -> Whole[Turn]:
    """A continuation that failed takes nothing from the reply."""
    return Whole([pieces[0], *takewhile(lambda piece: piece.status not in NEVER_SENT, pieces[1:])])


def was_answered(reply: Whole[Turn]) -> bool:
    """Its column can go on below it, once any continuation has ended."""
    return any(piece.status == Status.COMPLETE for piece in reply.pieces)


def _whole_sets(sets: dict[int, list[str]]) -> dict[int, list[Turn]]:
    """Those of which every turn is in the tree."""
    wanted = [UUID(key) for ids in sets.values() for key in ids]
    turns = {str(turn.id): turn for turn in _in_the_tree(wanted)}
    return {at: [turns[key] for key in ids] for at, ids in sets.items() if all(key in turns for key in ids)}


@prepared
def _running_columns(experiment_id: UUID) -> QuerySet[Variant, tuple[UUID, bool]]:
    asking = Turn.objects.filter(pk=OuterRef("tip_id"), status=Status.WAITING)
    running = Variant.objects.filter(~Exists(asking), experiment=experiment_id, status=Progress.RUNNING)
    return running.annotate(is_continued=tip_is_continued()).values_list("pk", "is_continued")


@prepared
def _in_the_tree(turn_ids: list[UUID]) -> QuerySet[Turn]:
    return Turn.objects.unpruned().filter(pk__in=turn_ids)


@prepared
def _last_cell(variant_id: UUID) -> QuerySet[Cell]:
    return Cell.objects.filter(is_unpruned("reply__"), variant=variant_id).order_by("-row")[:1]
