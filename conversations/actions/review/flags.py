"""Puts turns in the review queue, and works through it."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.conf import settings
from django.db import transaction

from conversations.actions import limits
from conversations.actions.locks import lock_user, touch_sidebar
from conversations.actions.review import audit
from conversations.core.errors import Conflict, Invalid
from conversations.core.vocabulary import Role
from conversations.models import Flag, Turn, User
from conversations.queries import access
from conversations.queries.review import reviewable_flag, reviewable_turn

REASON_LENGTH = 2000
_ACTIONS: dict[str, audit.Action] = {
    Flag.Status.OPEN: audit.Action.REOPENED,
    Flag.Status.ESCALATED: audit.Action.ESCALATED,
    Flag.Status.RESOLVED: audit.Action.RESOLVED,
}


@transaction.atomic
def report(user: User, turn_id: UUID, reason: str) -> Flag:
    """Reporting a reply again, before it is resolved, adds to the reason."""
    touch_sidebar(user.pk)
    turn, reason = access.own_turn(user, turn_id), _checked(reason, "reason")
    if not settings.REVIEW:
        raise Conflict("Review is turned off on this server, so nobody would read a report.")
    if turn.role != Role.ASSISTANT:
        raise Invalid("Only a reply can be reported.")
    earlier = turn.flags.filter(source=Flag.Source.REPORT).exclude(status=Flag.Status.RESOLVED).first()
    if earlier is None:
        return _add(turn, Flag.Source.REPORT, reason)
    if reason not in earlier.reason:
        earlier.reason = _checked(f"{earlier.reason}\n\n{reason}", "reason, with your earlier one,")
        earlier.save()
    return earlier


def flag_block(reply: Turn) -> None:
    if settings.REVIEW:
        _add(reply, Flag.Source.BLOCK, reply.error)


@transaction.atomic
def flag_turn(reviewer: User, turn_id: UUID, reason: str) -> Flag:
    lock_user(reviewable_turn(reviewer, turn_id).conversation.owner_id)
    turn = reviewable_turn(reviewer, turn_id)
    flag = _add(turn, Flag.Source.REVIEWER, _checked(reason, "reason"))
    audit.record(reviewer, audit.Action.FLAGGED, turn.conversation, turn.id, detail=str(flag))
    return flag


@contextmanager
def holding_still(reviewer: User, flag_id: int) -> Iterator[Flag]:
    """Yields the flag, which nobody else can add to or work on meanwhile."""
    with transaction.atomic():
        lock_user(reviewable_flag(reviewer, flag_id).conversation.owner_id)
        yield reviewable_flag(reviewer, flag_id)


def work_on(reviewer: User, flag_id: int, *, note: str = "", status: Flag.Status | None = None) -> None:
    with holding_still(reviewer, flag_id) as flag:
        if note.strip() or status is None:
            flag.notes.create(author_name=reviewer.username, text=_checked(note, "note"))
            audit.record(reviewer, audit.Action.NOTED, flag.conversation, flag.turn_id, detail=str(flag))
        if status and status != flag.status:
            flag.status = status
            flag.save(update_fields=["status"])
            audit.record(reviewer, _ACTIONS[status], flag.conversation, flag.turn_id, detail=str(flag))


def _add(turn: Turn, source: Flag.Source, reason: str) -> Flag:
    return turn.flags.create(conversation_id=turn.conversation_id, source=source, reason=reason)


def _checked(text: str, what: str) -> str:
    limits.check_text(text, what)
    # A browser sends each line break as two characters, though it counts one.
    text = text.replace("\r\n", "\n").strip()
    if not 0 < len(text) <= REASON_LENGTH:
        raise Invalid(f"The {what} needs between 1 and {REASON_LENGTH:,} characters.")
    return text
