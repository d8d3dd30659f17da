"""What a prune or a restore does to the rest of its tree. For a large one, it is read outside the lock."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.batches import batches
from conversations.core.errors import Invalid
from conversations.models import Conversation, PruneBatch, Turn
from conversations.models.turns import TurnQuerySet
from conversations.queries import access
from conversations.queries.paths import path_to, subtrees_of

MOST_AT_ONCE = 500


class Link(NamedTuple):
    id: UUID
    parent_id: UUID | None
    chosen_child_id: UUID | None
    sequence: int
    tokens: int


@dataclass(frozen=True)
class Reshaping:
    turn_change: int
    branch_change: int
    choices: dict[UUID | None, UUID | None]
    """For each fork whose choice must change, the child that it opens on. Below None are the roots."""


def turns_below(conversation: Conversation, turn_ids: Sequence[UUID]) -> TurnQuerySet:
    """Includes those named."""
    if not 0 < len(turn_ids) <= MOST_AT_ONCE:
        raise Invalid(f"Choose between 1 and {MOST_AT_ONCE} turns to prune. Each takes all that is below it.")
    access.turns_in(conversation, turn_ids)
    return subtrees_of(Turn.objects.filter(pk__in=turn_ids)).unpruned()


def turns_off_path(conversation: Conversation, turn_id: UUID) -> TurnQuerySet:
    return conversation.turns.unpruned().exclude(pk__in=path_to(access.turn_in(conversation, turn_id).id))


def links_of(turns: QuerySet[Turn]) -> list[Link]:
    """Oldest first."""
    rows = turns.order_by().values_list(*Link._fields).iterator()
    return sorted(map(Link._make, rows), key=lambda link: link.sequence)


def without(conversation: Conversation, going: Sequence[Link]) -> Reshaping:
    ids, parents = {link.id for link in going}, {link.parent_id for link in going}
    forks = _choices_at(conversation, parents - ids)
    latest = {link.parent_id: link.id for link in _children_of(conversation, forks) if link.id not in ids}
    new_leaves = forks.keys() - latest.keys() - {None}
    choices = {fork: latest.get(fork) for fork, chosen in forks.items() if chosen is None or chosen in ids}
    return Reshaping(-len(ids), len(new_leaves) - len(ids - parents), choices)


def with_restored(conversation: Conversation, batch: PruneBatch) -> tuple[list[PruneBatch], Reshaping]:
    """Also gives the batches: this one, and any later one that it would hang from."""
    restored: list[PruneBatch] = []
    links: list[Link] = []
    pending = {batch}
    while pending:
        restored += pending
        links += links_of(Turn.objects.filter(prune_batch__in=pending))
        ids, parents = {link.id for link in links}, {link.parent_id for link in links}
        pending = {
            later
            for some in batches(filter(None, parents - ids))
            for later in PruneBatch.objects.filter(turns__in=some, stage=PruneBatch.Stage.TRASHED)
        }
    outside = _choices_at(conversation, parents - ids)
    bare = outside.keys() - {link.parent_id for link in _children_of(conversation, outside)}
    undecided = bare | {link.id for link in links if link.chosen_child_id not in ids}
    links.sort(key=lambda link: link.sequence)
    choices = {link.parent_id: link.id for link in links if link.parent_id in undecided}
    return restored, Reshaping(len(ids), len(ids - parents) - len(bare - {None}), dict(choices))


def _choices_at(conversation: Conversation, forks: Collection[UUID | None]) -> dict[UUID | None, UUID | None]:
    choices: dict[UUID | None, UUID | None] = {None: conversation.chosen_root_id} if None in forks else {}
    for some in batches(filter(None, forks)):
        choices.update(Turn.objects.filter(pk__in=some).values_list("pk", "chosen_child_id"))
    return choices


def _children_of(conversation: Conversation, forks: Collection[UUID | None]) -> Iterator[Link]:
    """Each fork's are in order."""
    if None in forks:
        yield from links_of(conversation.turns.unpruned().filter(depth=0))
    for some in batches(filter(None, forks)):
        yield from links_of(Turn.objects.unpruned().filter(parent__in=some))
