"""The setup that holds on a path. It takes one query, or none if the path changes nothing."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.setup import Setup
from conversations.core.setup_change import Change, folded
from conversations.db.prepared import prepared
from conversations.models import Conversation, SetupChange, Turn
from conversations.queries.paths import Step, steps_to


def changes_on(path: Iterable[Step | Turn]) -> dict[UUID, Change]:
    """By the turn at which each starts, from the top down."""
    keys = {step.id: step.setup_change_id for step in path if step.setup_change_id}
    rows = {row.pk: row for row in _changes(list(set(keys.values())))}
    return {turn_id: rows[key].change for turn_id, key in keys.items()}


def change_on(path: Iterable[Step | Turn]) -> Change:
    """All that these turns change, as one."""
    return folded(changes_on(path).values())


def setup_on(conversation: Conversation, path: Iterable[Step | Turn]) -> Setup:
    """What a reply below this path is given."""
    return change_on(path).applied_to(conversation.setup)


def setup_below(turn: Turn) -> Setup:
    return setup_on(turn.conversation, steps_to(turn.id))


@prepared
def _changes(keys: list[int]) -> QuerySet[SetupChange]:
    return SetupChange.objects.filter(pk__in=keys)
