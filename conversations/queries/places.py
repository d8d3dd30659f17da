"""Where a tab is in a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.urls import reverse

from conversations.models import Conversation, Turn
from conversations.queries import access
from conversations.queries.paths import Step, chosen_leaf, ids_to, steps_to


@dataclass(frozen=True)
class Place:
    conversation: Conversation
    end: Turn | None
    """The turn that the next message goes under."""
    path: list[Step]
    is_fork: bool
    """The end already has children, so the next message starts a branch."""

    @property
    def url(self) -> str:
        return url_showing(self.conversation, [self.end.id] if self.end else [], fork=self.is_fork)


def url_showing(
    conversation: Conversation, ends: Sequence[UUID], *, fork: bool = False, latest: bool = False
) -> str:
    """Several ends are shown side by side. With `latest`, a path opens at its newest turn."""
    flags = {"fork": fork, "latest": latest}
    query = [f"{name}=1" for name, is_set in flags.items() if is_set]
    if len(ends) > 1:
        path = reverse("compare", args=[conversation.id])
        query.insert(0, f"turns={','.join(map(str, ends))}")
    else:
        path = reverse("turn" if ends else "conversation", args=[conversation.id, *ends])
    return f"{path}?{'&'.join(query)}" if query else path


def find_place(conversation: Conversation, turn_id: UUID | None, *, fork: bool) -> Place:
    """The path through a turn: on to the leaf last opened below it, or, for a fork, ending there."""
    through = access.turn_in(conversation, turn_id) if turn_id else None
    leaf = chosen_leaf(turn_id or conversation.chosen_root_id)
    end = through if fork else leaf
    return Place(conversation, end, steps_to(end.id if end else None), is_fork=end != leaf)


def end_through(turn: Turn, shown_end_id: UUID | None) -> UUID:
    """The tab's own end if its path has this turn, else the leaf last opened below the turn."""
    if shown_end_id and turn.id in ids_to(shown_end_id):
        return shown_end_id
    return (chosen_leaf(turn.id) or turn).id
