"""What sits beside a turn: its star and rating, and the pins and facts that steer requests."""

from uuid import UUID

from django.db import transaction

from conversations.actions import limits
from conversations.actions.changes import changing_turn
from conversations.actions.locks import lock_user
from conversations.core.errors import Invalid
from conversations.core.vocabulary import Rating, Role
from conversations.models import Fact, Turn, User
from conversations.queries import access
from conversations.queries.replies import whole_around, whole_through


def pin(user: User, turn_id: UUID, pinned: bool, *, whole: bool = False) -> Turn:
    """With `whole`, the mark goes on the earlier pieces of its reply too."""
    return _mark(user, turn_id, whole, pinned=pinned, **({"left_out": False} if pinned else {}))


def leave_out(user: User, turn_id: UUID, left_out: bool, *, whole: bool = False) -> Turn:
    return _mark(user, turn_id, whole, left_out=left_out, **({"pinned": False} if left_out else {}))


def star(user: User, turn_id: UUID, starred: bool) -> Turn:
    return _mark(user, turn_id, starred=starred)


def unstar_whole(user: User, turn_id: UUID) -> None:
    """Any piece of a reply may have a star. A carried turn's original would take its place in the list."""
    with changing_turn(user, turn_id) as turn:
        conversation, starred = (
            turn.conversation,
            [piece for piece in whole_around(turn).pieces if piece.starred],
        )
        while starred:
            ids = [piece.pk for piece in starred]
            Turn.objects.filter(pk__in=ids).update(revision=conversation.revision, starred=False)
            originals = [
                piece.copied_from_id for piece in starred if piece.is_carried and piece.copied_from_id
            ]
            starred = list(conversation.turns.filter(pk__in=originals, starred=True))


def rate(user: User, turn_id: UUID, rating: Rating | None) -> Turn:
    if access.own_turn(user, turn_id).role != Role.ASSISTANT:
        raise Invalid("Only a reply can be rated.")
    return _mark(user, turn_id, rating=rating or "")


@transaction.atomic
def pin_fact(user: User, turn_id: UUID, text: str) -> Turn:
    """Replaces the turn's fact. Blank text removes it."""
    limits.check_text(text, "fact")
    lock_user(user.pk)
    turn = access.own_turn(user, turn_id)
    fact = Fact.objects.create(conversation=turn.conversation, text=text.strip()) if text.strip() else None
    return _mark(user, turn_id, fact=fact)


def _mark(user: User, turn_id: UUID, whole: bool = False, **marks: object) -> Turn:
    with changing_turn(user, turn_id) as turn:
        marked = [piece.pk for piece in whole_through(turn).pieces] if whole else [turn.pk]
        Turn.objects.filter(pk__in=marked).update(revision=turn.conversation.revision, **marks)
        return access.turn_in(turn.conversation, turn_id)
