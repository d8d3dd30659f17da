"""Bring back: adds a note that records the branches that it came from."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions.changes import changing_turn
from conversations.actions.tree import branches
from conversations.actions.tree.growth import Added, add_written_turn, arrive
from conversations.core.parts import Text
from conversations.core.vocabulary import Role
from conversations.models import Source, User
from conversations.queries import access
from conversations.queries.branches import end_of
from conversations.queries.tangents import tangents_of


def bring_back(
    user: User, parent_id: UUID, source_ids: Sequence[UUID], text: str, *, at_end: bool = False
) -> Added:
    """With `at_end`, the note goes below the last turn of the parent's branch, as that is now."""
    with changing_turn(user, parent_id) as parent:
        if at_end:
            parent = access.turn_in(parent.conversation, end_of(parent).id)
        tangents = tangents_of(parent, source_ids)
        branches.go_on_from(parent)
        note = add_written_turn(parent.conversation, parent, Role.NOTE, [Text(text=text)])
        Source.objects.bulk_create(
            Source(note=note, turn=tangent.end, turn_count=tangent.turn_count) for tangent in tangents
        )
        return arrive(parent.conversation, Added(note))
