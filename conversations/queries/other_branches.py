"""Lists a conversation's branches, as people tell them apart."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef

from conversations.core.vocabulary import Status
from conversations.models import Cell, Turn
from conversations.queries.branches import labels_of
from conversations.queries.paths import ids_to


@dataclass(frozen=True)
class OtherBranch:
    end: Turn
    name: str
    is_main: bool
    first_words: str
    """Of the turn after its last fork, which no other branch has."""
    turn_count: int
    """Since it parted from the path that it is listed for. Zero if that path goes on from its end."""


def other_branches(here: Turn, most: int) -> list[OtherBranch]:
    """All but the one that ends at this turn: the labelled, then the latest, then experiments' columns."""
    turns, labels = here.conversation.turns.unpruned(), labels_of(here.conversation)
    path, labelled = set(ids_to(here.id)), {*labels.names, labels.main_line}
    retried = _retried_beside(here) - path - labelled
    every = turns.order_by("sequence").values_list("id", "parent_id", "branch_id", "quote")
    rows = [row for row in every if row[0] not in retried]
    branch_of = {turn_id: branch_id for turn_id, _, branch_id, _ in rows}
    parents = {parent_id for _, parent_id, _, _ in rows}
    asked_about = {parent_id for _, parent_id, _, quote in rows if quote}
    forks = {parent_id for turn_id, parent_id, branch_id, quote in rows if branch_id == turn_id and not quote}
    starts: dict[UUID | None, UUID] = {}
    lengths: dict[UUID | None, int] = {}
    for turn_id, parent_id, branch_id, _ in rows:
        parts_here = branch_id == turn_id or parent_id in forks or (parent_id in path and turn_id not in path)
        starts[turn_id] = turn_id if parts_here else starts[parent_id]
        lengths[turn_id] = 0 if turn_id in path else lengths.get(parent_id, 0) + 1
    lasts = set({branch_id: turn_id for turn_id, branch_id in branch_of.items()}.values()) - {here.id}
    ends = [
        key
        for key in reversed(branch_of)
        if key in lasts and (key not in parents or key in asked_about or key in labelled)
    ]
    columns = labels.columns - {labels.main_line}
    ends = sorted(ends, key=lambda end: (end in columns, end not in labelled))[:most]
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


def _retried_beside(here: Turn) -> set[UUID]:
    """The broken replies whose cells have been asked again. Nobody made those branches."""
    turns = here.conversation.turns.unpruned()
    later = Cell.objects.filter(reply__parent=OuterRef("parent"), reply__sequence__gt=OuterRef("sequence"))
    broken = turns.exclude(status=Status.COMPLETE).filter(Exists(later))
    return set(broken.exclude(Exists(turns.filter(parent=OuterRef("pk")))).values_list("id", flat=True))
