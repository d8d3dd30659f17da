"""Stores the summaries that stand in for old turns: a model's, and a user's edit of one."""

from uuid import UUID

from django.db import transaction

from conversations.actions import limits
from conversations.actions.changes import changing, raise_revision
from conversations.actions.replies import may_go_on
from conversations.core.errors import Invalid
from conversations.core.tokens import text_tokens
from conversations.models import RequestRecord, Summary, Turn, User
from conversations.queries import access
from conversations.queries.summaries import summary_ending_on


def edit_summary(user: User, turn_id: UUID, text: str) -> Summary:
    """Adds a summary that later requests use in place of the one ending on this turn."""
    limits.check_text(text, "summary")
    turn = access.own_turn(user, turn_id)
    old = summary_ending_on(turn)
    if not text.strip():
        raise Invalid("The summary is empty.")
    with changing(user, turn.conversation_id):
        return Summary.objects.create(
            last_turn=turn, text=text, tokens=text_tokens(text), left_out=old.left_out, written_by_user=True
        )


@transaction.atomic
def add_summary(reply: Turn, last_turn_id: UUID, text: str, left_out: list[int]) -> Summary | None:
    """None if the turn has meanwhile been erased, or a redaction has ended the reply."""
    raise_revision(reply.conversation_id)
    if not Turn.objects.filter(pk=last_turn_id).exists() or not may_go_on(reply.id):
        return None
    return Summary.objects.create(
        last_turn_id=last_turn_id, text=text, tokens=text_tokens(text), left_out=left_out
    )


def settle_summary(reply: Turn, summary: Summary | None) -> None:
    """Completes a record, before its first request. With no new summary, it keeps any older one."""
    waiting = RequestRecord.objects.filter(reply=reply, summary_budget__isnull=False)
    waiting.update(summary_budget=None, **({"summary": summary} if summary else {}))
