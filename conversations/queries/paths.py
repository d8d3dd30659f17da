"""Walks up and down a tree in the database, so that the work follows one path and not the whole tree."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.expressions import RawSQL

from conversations.core.vocabulary import Role, Status, names_a_connection
from conversations.db.prepared import prepared
from conversations.models import Conversation, Turn
from conversations.models.turns import IN_THE_TREE, TurnQuerySet

_ANCESTORS = """
    WITH RECURSIVE path(id, parent_id) AS (
        SELECT id, parent_id FROM conversations_turn WHERE id = %s
        UNION ALL
        SELECT turn.id, turn.parent_id FROM conversations_turn turn JOIN path ON turn.id = path.parent_id
    ) SELECT id FROM path"""

_IN_THE_TREE = ", ".join(f"'{stage}'" for stage in IN_THE_TREE)
_IS_UNPRUNED = f"""(turn.prune_batch_id IS NULL OR turn.prune_batch_id IN
    (SELECT id FROM conversations_prunebatch WHERE stage IN ({_IN_THE_TREE})))"""
_CHOSEN_LEAF = f"""
    WITH RECURSIVE path(id, chosen_child_id, depth) AS (
        SELECT id, chosen_child_id, depth FROM conversations_turn turn WHERE id = %s AND {_IS_UNPRUNED}
        UNION ALL
        SELECT turn.id, turn.chosen_child_id, turn.depth
        FROM conversations_turn turn JOIN path ON turn.id = path.chosen_child_id
        WHERE {_IS_UNPRUNED}
    ) SELECT id FROM path ORDER BY depth DESC LIMIT 1"""

_DESCENDANTS = """
    WITH RECURSIVE below(id) AS (
        {tops}
        UNION
        SELECT turn.id FROM conversations_turn turn JOIN below ON turn.parent_id = below.id
    ) SELECT id FROM below"""


class Step(NamedTuple):
    """A turn on a path, without its content."""

    id: UUID
    parent_id: UUID | None
    chosen_child_id: UUID | None
    status: str
    model: str
    role: str
    tokens: int
    pinned: bool
    left_out: bool
    fact_id: int | None
    setup_change_id: int | None


def path_to(turn_id: UUID | None) -> TurnQuerySet:
    """The turns from a root down to this one."""
    return turns_from(_ANCESTORS, turn_id).order_by("depth")


def steps_to(turn_id: UUID | None) -> list[Step]:
    return [Step(*row) for row in _steps_to(turn_id)]


def ids_to(turn_id: UUID | None) -> list[UUID]:
    return list(path_to(turn_id).values_list("id", flat=True))


def subtrees_of(tops: QuerySet[Turn]) -> TurnQuerySet:
    """Those turns and all below them, pruned or not."""
    select, parameters = tops.values("id").query.sql_with_params()
    return Turn.objects.filter(pk__in=RawSQL(_DESCENDANTS.format(tops=select), parameters))


def has_more_below(tops: QuerySet[Turn], most: int) -> bool:
    """Than this many turns, with themselves. It stops counting there."""
    select, parameters = tops.values("id").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"{_DESCENDANTS.format(tops=select)} LIMIT 1 OFFSET %s", [*parameters, most])
        return cursor.fetchone() is not None


def chosen_leaf(turn_id: UUID | None) -> Turn | None:
    """Where the last choice at each fork leads from this turn."""
    return next(iter(_chosen_leaf(turn_id)), None)


def opened_child(turn: Turn) -> Turn | None:
    """The one that was last opened, or else the latest."""
    children = turn.children.unpruned()
    return children.filter(pk=F("parent__chosen_child_id")).first() or children.order_by("sequence").last()


def model_of_branch(conversation: Conversation, path: Sequence[Step]) -> str:
    """A model that failed has not answered, so one wrong pick does not stick to the branch."""
    answered = (step.model for step in reversed(path) if step.status != Status.FAILED)
    return next(filter(names_a_connection, answered), conversation.model)


def model_below(turn: Turn) -> str:
    """The one that answers a message under this turn, unless another is chosen."""
    return model_of_branch(turn.conversation, steps_to(turn.id))


def models_asked_about(turn: Turn) -> list[str]:
    """That of the reply open below this turn, even if it failed: an edit goes where the turn went."""
    reply = opened_child(turn)
    return reply.models_to_ask if reply else []


def ends_left_out(path: Sequence[Step]) -> bool:
    """A reply below it would be sent nothing of what it is meant to answer or continue."""
    prompts = list(takewhile(lambda step: step.role != Role.ASSISTANT, reversed(path)))
    return bool(path) and all(step.left_out for step in prompts or path[-1:])


def children_of(conversation_id: UUID, parent_ids: Sequence[UUID | None]) -> dict[UUID | None, list[UUID]]:
    """Each parent's children, oldest first. The parent None has the roots."""
    rows = _children([parent_id for parent_id in parent_ids if parent_id])
    if None in parent_ids:
        rows += _roots(conversation_id)
    children: dict[UUID | None, list[UUID]] = defaultdict(list)
    for _, parent_id, child_id in sorted(rows, key=lambda row: row[0]):
        children[parent_id].append(child_id)
    return children


def has_children(turn_id: UUID) -> bool:
    return bool(_first_child(turn_id))


def turns_from(walk: str, start_id: UUID | None) -> TurnQuerySet:
    start = Turn._meta.pk.get_db_prep_value(start_id, connection) if isinstance(start_id, UUID) else start_id
    return Turn.objects.filter(pk__in=RawSQL(walk, [start]))


@prepared
def _steps_to(turn_id: UUID | None) -> QuerySet[Turn, Any]:
    return path_to(turn_id).values_list(*Step._fields)


@prepared
def _chosen_leaf(turn_id: UUID | None) -> QuerySet[Turn]:
    return turns_from(_CHOSEN_LEAF, turn_id)


@prepared
def _children(parent_ids: list[UUID]) -> QuerySet[Turn, Any]:
    return Turn.objects.unpruned().filter(parent__in=parent_ids).values_list("sequence", "parent_id", "id")


@prepared
def _roots(conversation_id: UUID) -> QuerySet[Turn, Any]:
    roots = Turn.objects.unpruned().filter(conversation=conversation_id, depth=0)
    return roots.values_list("sequence", "parent_id", "id")


@prepared
def _first_child(turn_id: UUID) -> QuerySet[Turn, Any]:
    return Turn.objects.unpruned().filter(parent=turn_id).values_list("id")[:1]
