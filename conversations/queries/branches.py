"""Finds a turn's branch: where it ends, and how it is marked. core/branches.py says what one is."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from conversations.core.batches import batches
from conversations.db.prepared import prepared
from conversations.models import BranchLabel, Cell, Conversation, Turn
from conversations.models.turns import TurnQuerySet, is_unpruned
from conversations.queries.paths import has_children


class Label(NamedTuple):
    end_id: UUID
    name: str
    is_main: bool
    turn_id: UUID
    start_id: UUID
    is_column: bool
    """The branch is an experiment's, and its person has not gone on with it."""


@dataclass(frozen=True)
class Labels:
    """By the ends of their branches."""

    names: dict[UUID, str]
    main_line: UUID | None
    columns: set[UUID]


def turns_on(branch_id: UUID | OuterRef) -> TurnQuerySet:
    return Turn.objects.unpruned().filter(branch_id=branch_id)


def end_of(turn: Turn) -> Turn:
    """The last turn of its branch, as that is now."""
    return next(iter(_end(turn.branch_id)), turn)


def carrier_below(turn: Turn) -> Turn | None:
    """The child that carries on its branch."""
    return next(iter(_at_depth(turn.branch_id, turn.depth + 1)), None)


def is_an_end(turn: Turn) -> bool:
    """A path can rest here with no fork pending. What a prune has left of a trunk is no such place."""
    if not has_children(turn.id):
        return True
    if carrier_below(turn):
        return False
    return turn.children.unpruned().exclude(quote="").exists() or labels_on(turn.branch_id).exists()


def counted_ends(turn_ids: Iterable[UUID]) -> set[UUID]:
    """Those of these turns that `Conversation.branch_count` counts: only side questions follow them."""
    ids = set(turn_ids)
    return ids - {parent_id for some in batches(ids) for parent_id in _gone_on_from(some)}


def labels_on(branch_id: UUID) -> QuerySet[BranchLabel]:
    return BranchLabel.objects.filter(is_unpruned("turn__"), turn__branch_id=branch_id)


def name_of(turn: Turn) -> str:
    """That of its branch, or blank."""
    return labels_on(turn.branch_id).filter(is_main=False).values_list("name", flat=True).first() or ""


def labels_in(conversation_id: UUID) -> list[Label]:
    return list(map(Label._make, _labels(conversation_id)))


def labels_of(conversation: Conversation) -> Labels:
    labels = labels_in(conversation.id)
    return Labels(
        {label.end_id: label.name for label in labels if not label.is_main},
        next((label.end_id for label in labels if label.is_main), None),
        {label.end_id for label in labels if label.is_column},
    )


def main_line_of(conversation: Conversation) -> Turn | None:
    """Its end."""
    main = conversation.labels.filter(is_unpruned("turn__"), is_main=True).first()
    return end_of(main.turn) if main else None


@prepared
def _end(branch_id: UUID) -> QuerySet[Turn]:
    return turns_on(branch_id).order_by("-depth")[:1]


@prepared
def _at_depth(branch_id: UUID, depth: int) -> QuerySet[Turn]:
    return turns_on(branch_id).filter(depth=depth)


@prepared
def _gone_on_from(parent_ids: list[UUID]) -> QuerySet[Turn, Any]:
    return Turn.objects.unpruned().filter(parent__in=parent_ids, quote="").values_list("parent", flat=True)


@prepared
def _labels(conversation_id: UUID) -> QuerySet[BranchLabel, Any]:
    end = turns_on(OuterRef("turn__branch_id")).order_by("-depth").values("id")[:1]
    labels = BranchLabel.objects.filter(is_unpruned("turn__"), conversation=conversation_id)
    labels = labels.annotate(end_id=Subquery(end), start_id=F("turn__branch_id"))
    is_column = Exists(Cell.objects.filter(reply=OuterRef("end_id")))
    return labels.annotate(is_column=is_column).values_list(*Label._fields)
