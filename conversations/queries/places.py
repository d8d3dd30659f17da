"""Where a tab is in a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.urls import reverse

from conversations.models import Conversation, Turn
from conversations.queries import access
from conversations.queries.branches import carrier_below, counted_ends, end_of, is_an_end
from conversations.queries.paths import Step, chosen_leaf, ids_to, opened_child, path_to, steps_to


@dataclass(frozen=True)
class Place:
    conversation: Conversation
    end: Turn | None
    """The turn that the next message goes under."""
    path: list[Step]
    is_fork: bool
    """The path could go on below its end, so the next message starts a branch."""

    @property
    def url(self) -> str:
        return url_showing(self.conversation, [self.end.id] if self.end else [], fork=self.is_fork)


def url_showing(
    conversation: Conversation,
    ends: Sequence[UUID],
    *,
    fork: bool = False,
    latest: bool = False,
    focus: UUID | None = None,
) -> str:
    """Several ends are shown side by side. A path opens at `focus`, or with `latest` at its newest turn."""
    flags = {"fork": fork, "latest": latest}
    query = [f"{name}=1" for name, is_set in flags.items() if is_set]
    query += [f"focus={focus}"] if focus else []
    if len(ends) > 1:
        path = reverse("compare", args=[conversation.id])
        query.insert(0, f"turns={','.join(map(str, ends))}")
    else:
        path = reverse("turn" if ends else "conversation", args=[conversation.id, *ends])
    return f"{path}?{'&'.join(query)}" if query else path


def find_place(
    conversation: Conversation, turn_id: UUID | None, *, fork: bool, follow: bool = False
) -> Place:
    """The path through a turn: on to the end last opened below it, or, for a fork, ending there.

    With `follow` it goes on to the end of the turn's own branch, whatever other tabs have opened.
    """
    end = access.turn_in(conversation, turn_id) if turn_id else None
    if end and follow and not fork:
        end, fork = end_of(end), True
    elif not fork:
        end = last_opened_through(end) if end else last_opened(conversation)
    is_fork = fork and (not is_an_end(end) if end else conversation.turn_count > 0)
    return Place(conversation, end, steps_to(end.id if end else None), is_fork)


def last_opened(conversation: Conversation) -> Turn | None:
    """The end that it opens on."""
    roots = conversation.turns.unpruned().filter(depth=0)
    start = chosen_leaf(conversation.chosen_root_id) or roots.order_by("sequence").last()
    return end_below(start) if start else None


def last_opened_through(turn: Turn) -> Turn:
    return turn if is_an_end(turn) else end_below(chosen_leaf(turn.id) or turn)


def last_opened_past_marks(turn: Turn) -> Turn:
    """For the API, where naming a turn does not hide what follows it."""
    return turn if counted_ends([turn.id]) else end_below(chosen_leaf(turn.id) or turn)


def end_below(turn: Turn) -> Turn:
    """That of its own branch. Where a prune has left only a trunk, that of a branch which goes on from it."""
    while not is_an_end(turn) and (onward := carrier_below(turn) or opened_child(turn)):
        turn = end_of(onward)
    return turn


def shown_through(turn: Turn, shown: Sequence[UUID]) -> Turn | None:
    """The first of a tab's ends that is still in the tree, and whose path has this turn."""
    ends = turn.conversation.turns.unpruned().in_bulk(shown)
    return next((ends[key] for key in shown if key in ends and turn.id in ids_to(key)), None)


def end_through(turn: Turn, shown: Sequence[UUID], *, fork: bool) -> Turn:
    """That of the first branch shown whose path has this turn, or else of the turn's own."""
    end = shown_through(turn, shown)
    return end if end and fork else end_below(end or turn)


def what_is_left(conversation: Conversation, shown: Sequence[UUID]) -> list[Turn]:
    """A tab's ends after a prune. A column whose own turns have all gone goes too."""
    turns = conversation.turns.unpruned()
    left = [turns.filter(pk__in=path_to(key)).order_by("depth").last() for key in shown]
    ends = list(dict.fromkeys(filter(None, left)))
    above_others = {key for end in ends for key in ids_to(end.parent_id)} if ends[1:] else set()
    return [end for end in ends if end.id in shown or end.id not in above_others or is_an_end(end)]
