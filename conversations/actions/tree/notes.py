"""Bring back: adds a note that records the branches that it came from."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions.changes import changing_turn
from conversations.actions.tree import labels
from conversations.actions.tree.growth import Added, add_written_turn, arrive
from conversations.core.parts import Text
from conversations.core.vocabulary import Role
from conversations.models import Source, User
from conversations.queries.tangents import tangents_of


def bring_back(user: User, parent_id: UUID, source_ids: Sequence[UUID], text: str) -> Added:
    with changing_turn(user, parent_id) as parent:
        tangents = tangents_of(parent, source_ids)
        labels.take_from_siblings(parent)
        note = add_written_turn(parent.conversation, parent, Role.NOTE, [Text(text=text)])
        Source.objects.bulk_create(
            Source(note=note, turn=tangent.end, turn_count=tangent.turn_count) for tangent in tangents
        )
        return arrive(parent.conversation, Added(note))
