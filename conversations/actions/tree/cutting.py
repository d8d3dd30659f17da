"""Continue from here: a sibling keeps the start of a reply, and the model goes on below it."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from conversations.actions.changes import changing_turn
from conversations.actions.locks import lock_user
from conversations.actions.tree import branches, edits
from conversations.actions.tree.continuing import add_kept_copy, check_is_finished_reply, continue_reply
from conversations.actions.tree.growth import Added, add_replies, arrive, inherit_pins
from conversations.core.cutting import cut_parts, reason_for_cut
from conversations.core.errors import Conflict, Invalid
from conversations.core.reply import Whole
from conversations.core.rework import Rework
from conversations.core.vocabulary import CUT, Status
from conversations.models import Turn, User
from conversations.queries import access
from conversations.queries.replies import whole_around, whole_through
from conversations.queries.setups import change_on


def continue_from(user: User, turn_id: UUID, at: int | None, *, models: Sequence[str] = ()) -> Added:
    """`at` is an offset in this one piece's text. With None, the reply goes on from its end."""
    if at is None:
        return continue_reply(user, turn_id, models=models)
    with changing_turn(user, turn_id) as turn:
        check_can_be_cut(turn)
        if not 0 <= at <= len(turn.text):
            raise Invalid(
                f"The offset {at:,} is outside this turn's text, which has {len(turn.text):,} characters."
            )
        conversation, parts = turn.conversation, cut_parts(turn.parts, at)
        pieces = [turn, *(each for each in whole_around(turn).pieces if each.depth > turn.depth)]
        if parts:
            kept = add_kept_copy(pieces, parts, reason_for_cut(turn.text, at))
            _mark_as_rewrites([kept], turn)
            branches.go_on_from(kept)
            return arrive(conversation, Added(kept, add_replies(conversation, kept, models)))
        replies = add_replies(
            conversation,
            turn.parent,
            models or turn.models_to_ask,
            change=change_on(pieces),
            rework=Rework.of(turn),
        )
        _mark_as_rewrites(replies, turn)
        inherit_pins(replies, pieces)
        branches.replace_end(turn, replies[0])
        return arrive(conversation, Added(replies=replies))


def _mark_as_rewrites(takes: Sequence[Turn], original: Turn) -> None:
    Turn.objects.filter(pk__in=[take.id for take in takes]).update(rewritten_from_id=original.id)


def check_can_be_cut(turn: Turn) -> None:
    check_is_finished_reply(turn)
    if turn.status == Status.BLOCKED:
        raise Conflict("The provider blocked this reply, so its text is not sent again. Edit the prompt.")


def continue_within(user: User, reply: Whole[Turn], at: int, *, models: Sequence[str] = ()) -> Added:
    """`at` is an offset in the whole reply's text."""
    for count, piece in enumerate(reply.pieces, 1):
        # Counted from the piece's end, since a seam can drop some of its start.
        if (after := len(Whole(reply.pieces[:count]).text) - at) >= 0:
            return continue_from(user, piece.id, max(0, len(piece.text) - after), models=models)
    raise Invalid(f"The offset {at:,} is outside this reply's text.")


@transaction.atomic
def edit_and_continue(
    user: User, turn_id: UUID, text: str, *, without_files: Sequence[str] = (), models: Sequence[str] = ()
) -> Added:
    """`text` stands for the reply's earlier pieces too."""
    lock_user(user.pk)
    reply, text = whole_through(access.own_turn(user, turn_id)), text.rstrip(" \t")
    check_can_be_cut(reply.last)
    if not without_files and text == reply.text.rstrip(" \t"):
        return continue_reply(user, turn_id, models=models)
    if not without_files and reply.text.startswith(text):
        # No word of it is the person's own.
        return continue_within(user, reply, len(text), models=models)
    edited = edits.edit(user, turn_id, text, without_files=without_files, whole=True).tip
    Turn.objects.filter(pk=edited.pk).update(finish_reason=CUT, **Rework.of(reply.first)._asdict())
    return Added(access.own_turn(user, edited.id), continue_reply(user, edited.id, models=models).replies)
