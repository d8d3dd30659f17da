"""Each fork remembers which child was last opened."""

from collections.abc import Sequence
from itertools import pairwise
from uuid import UUID

from django.db import transaction

from conversations.db.prepared import Update, prepared_update
from conversations.models import Conversation, Turn
from conversations.queries.paths import Step
from conversations.queries.places import Place


def remember_place(place: Place) -> None:
    """No revision rises, since a choice moves no tab that is already open."""
    conversation, path = place.conversation, place.path
    rests_above_choice = bool(path and not place.is_fork and path[-1].chosen_child_id)
    if path and (conversation.chosen_root_id != path[0].id or _new_choices(path) or rests_above_choice):
        with transaction.atomic():
            if Conversation.objects.filter(pk=conversation.pk, is_busy=False).update(
                chosen_root_id=path[0].id
            ):
                choose_path(path)
                if rests_above_choice:
                    Turn.objects.filter(pk=path[-1].id).update(chosen_child_id=None)


def choose_path(path: Sequence[Step]) -> UUID:
    """Points each turn on the path at the next, and returns its root. The conversation must be locked."""
    for parent_id, child_id in _new_choices(path):
        choose(parent_id, child_id)
    return path[0].id


def _new_choices(path: Sequence[Step]) -> list[tuple[UUID, UUID]]:
    return [(parent.id, child.id) for parent, child in pairwise(path) if parent.chosen_child_id != child.id]


@prepared_update
def choose(parent_id: UUID, child_id: UUID) -> Update:
    return Turn.objects.filter(pk=parent_id), {"chosen_child_id": child_id}
