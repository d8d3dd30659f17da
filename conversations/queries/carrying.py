"""What Save and keep what follows would carry over, and where a carried turn came from."""

from dataclasses import dataclass

from conversations.core.errors import NotFound
from conversations.core.reply import group_pieces
from conversations.core.vocabulary import BROKE_OFF
from conversations.models import Summary, Turn, User
from conversations.queries import access
from conversations.queries.paths import path_to, steps_to


@dataclass(frozen=True)
class Following:
    count: int
    """As a page shows them, so a continued reply is one."""
    leaves_a_summary: bool
    """A person wrote it, and it covers the words that are being edited."""


def what_follows(turn: Turn, last: Turn) -> Following:
    below = steps_to(last.id)[turn.depth + 1 :]
    covering = path_to(last.id).filter(depth__gte=turn.depth)
    edited = Summary.objects.filter(written_by_user=True, last_turn__in=covering)
    return Following(len(group_pieces(below)), bool(below) and edited.exists())


def has_asked_original(turn: Turn) -> bool:
    """As far as its own row tells."""
    is_a_models = not turn.written_by_user and turn.finish_reason != BROKE_OFF
    return turn.is_carried and turn.copied_from_id is not None and is_a_models


def first_written(user: User, turn: Turn) -> Turn:
    """The turn itself, unless it is carried: then the one that a model was asked for, through any edits."""
    while turn.is_carried:
        try:
            turn = access.own_turn_even_if_pruned(user, access.found(turn.copied_from_id))
        except NotFound:
            raise NotFound(
                "This turn was carried over an edit, so no model was asked for it. Its original is gone."
            ) from None
    return turn
