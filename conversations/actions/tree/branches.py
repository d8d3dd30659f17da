"""Decides which of a turn's children carries on its branch. The conversation must be locked."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions.changes import changing_turn
from conversations.core.vocabulary import Role
from conversations.models import Turn, User
from conversations.queries import access
from conversations.queries.branches import carrier_below, labels_on, name_of, turns_on
from conversations.queries.replies import whole_through


def go_on_with(user: User, turn_id: UUID, passed_over: Sequence[UUID]) -> None:
    """Of columns that part at one prompt's replies, the chosen one carries on the branch above them."""
    with changing_turn(user, turn_id) as chosen:
        first = access.turn_in(chosen.conversation, chosen.branch_id)
        rival = first.parent and carrier_below(first.parent)
        if rival and first.role == rival.role == Role.ASSISTANT:
            below = turns_on(rival.branch_id).filter(depth__gte=rival.depth)
            if below.filter(pk__in=passed_over).exists():
                labels_on(rival.branch_id).filter(is_held_by_choice=True).update(turn=first.parent)
                _hand_over(first, rival)
                chosen.refresh_from_db(fields=["branch_id"])
        # Or a tangent below a reply that was passed over would take them.
        if is_take(chosen):
            above = labels_on(chosen.branch_id).filter(turn__depth__lt=whole_through(chosen).first.depth)
            above.update(turn=chosen, is_held_by_choice=True)


def go_on_from(reply: Turn) -> None:
    """Until one is answered, a prompt's replies are takes, and the one in use carries on the branch."""
    if reply.role != Role.ASSISTANT or reply.branch_id == reply.conversation.chosen_root_id:
        return
    first = reply if reply.starts_branch else Turn.objects.get(pk=reply.branch_id)
    if first.role == Role.ASSISTANT and first.parent and is_take(first):
        rival = carrier_below(first.parent)
        if rival is None or (rival.role == Role.ASSISTANT and is_take(rival)):
            _hand_over(first, rival)
            reply.refresh_from_db(fields=["branch_id"])


def replace_end(original: Turn, new: Turn) -> None:
    """A new version of a branch's last turn takes its place there, and the original starts a branch."""
    if not is_take(original):
        return
    if not original.starts_branch and original.parent:
        labels_on(original.branch_id).filter(turn__depth__gte=original.depth).update(turn=original.parent)
        _hand_over(new, original)
    else:
        if name_of(original) and name_of(new):
            _relabel(new, new.id)
        labels_on(original.id).update(turn=new)


def end_branch_at(turn: Turn) -> None:
    """What carried it on becomes a branch of its own, and keeps the labels."""
    if rest := carrier_below(turn):
        labels_on(turn.branch_id).filter(turn__depth__lte=turn.depth).update(turn=rest)
        _relabel(rest, rest.id)


def is_take(turn: Turn) -> bool:
    """Nothing follows it on its branch but more of the same reply."""
    below = turns_on(turn.branch_id).filter(depth__gt=turn.depth)
    return not (below.exclude(role=Role.ASSISTANT) if turn.role == Role.ASSISTANT else below).exists()


def _hand_over(first: Turn, rival: Turn | None) -> None:
    """Labels that were given above the two stay with the branch. Those given below stay with their turns."""
    assert first.parent
    branch_id = first.parent.branch_id
    if name_of(first) and (names := labels_on(branch_id).filter(is_main=False, turn__depth__lt=first.depth)):
        if rival is None:
            return
        names.update(turn=rival)
    if rival:
        _relabel(rival, rival.id)
    _relabel(first, branch_id)


def _relabel(top: Turn, branch_id: UUID) -> None:
    turns_on(top.branch_id).filter(depth__gte=top.depth).update(branch_id=branch_id)
    top.branch_id = branch_id
