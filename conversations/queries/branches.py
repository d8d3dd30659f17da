"""A conversation's branches, as people tell them apart."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from conversations.db.prepared import prepared
from conversations.models import BranchLabel, Conversation, Turn
from conversations.models.turns import is_unpruned
from conversations.queries.paths import ids_to


@dataclass(frozen=True)
class Labels:
    names: dict[UUID, str]
    main_line: UUID | None


@dataclass(frozen=True)
class OtherBranch:
    end: Turn
    name: str
    is_main: bool
    first_words: str
    """Of the turn after its last fork, which no other branch has."""
    turn_count: int
    """Since it parted from the path that it is listed for."""


@prepared
def labels_in(conversation_id: UUID) -> QuerySet[BranchLabel]:
    return BranchLabel.objects.filter(is_unpruned("tip__"), conversation=conversation_id)


def labels_of(conversation: Conversation) -> Labels:
    labels = labels_in(conversation.id)
    return Labels(
        {label.tip_id: label.name for label in labels if not label.is_main},
        next((label.tip_id for label in labels if label.is_main), None),
    )


def other_branches(here: Turn, most: int) -> list[OtherBranch]:
    """Those that end off the path to this turn: the labelled ones first, and then the latest."""
    turns, labels = here.conversation.turns.unpruned(), labels_of(here.conversation)
    parents = dict(turns.order_by("sequence").values_list("id", "parent_id"))
    child_counts, path = Counter(parents.values()), set(ids_to(here.id))
    starts: dict[UUID, UUID] = {}
    lengths: dict[UUID | None, int] = {}
    for turn_id, parent_id in parents.items():
        starts[turn_id] = starts[parent_id] if parent_id and child_counts[parent_id] == 1 else turn_id
        lengths[turn_id] = 0 if turn_id in path else lengths.get(parent_id, 0) + 1
    labelled = {*labels.names, labels.main_line}
    ends = [key for key in reversed(parents) if lengths[key] and (key in labelled or not child_counts[key])]
    ends = sorted(ends, key=lambda end: end not in labelled)[:most]
    found = turns.defer("stored_parts").in_bulk([*ends, *(starts[end] for end in ends)])
    return [
        OtherBranch(
            found[end],
            labels.names.get(end, ""),
            end == labels.main_line,
            found[starts[end]].preview,
            lengths[end],
        )
        for end in ends
    ]
