"""Stores the summaries that stand in for old turns: a model's, and a user's edit of one."""

from uuid import UUID

from django.db import transaction

from conversations.actions import limits
from conversations.actions.changes import changing_turn
from conversations.actions.locks import lock_conversation, raise_revision
from conversations.actions.replies.running import may_go_on
from conversations.core.errors import Invalid, TooLarge
from conversations.core.tokens import text_tokens
from conversations.models import RequestRecord, Summary, Turn, User
from conversations.queries.catalogue import Catalogue
from conversations.queries.context import context_for
from conversations.queries.paths import model_below
from conversations.queries.places import last_opened_through
from conversations.queries.setups import setup_below
from conversations.queries.summaries import summary_ending_on


def edit_summary(user: User, turn_id: UUID, text: str) -> Summary:
    """Adds a summary that later requests use in place of the one ending on this turn."""
    limits.check_text(text, "summary")
    if not text.strip():
        raise Invalid("The summary is empty.")
    with changing_turn(user, turn_id) as turn:
        old, tokens = summary_ending_on(turn), text_tokens(text)
        _check_room(turn, tokens)
        return Summary.objects.create(
            last_turn=turn, text=text, tokens=tokens, left_out=old.left_out, written_by_user=True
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


@transaction.atomic
def settle_summary(reply: Turn, summary: Summary | None) -> None:
    """Completes a record, before its first request. With no new summary, it keeps any older one."""
    lock_conversation(reply.conversation_id)
    # A redaction may have dropped it meanwhile.
    is_kept = summary and Summary.objects.filter(pk=summary.pk).exists()
    waiting = RequestRecord.objects.filter(reply=reply, summary_budget__isnull=False)
    waiting.update(summary_budget=None, **({"summary": summary} if is_kept else {}))


def _check_room(last_turn: Turn, tokens: int) -> None:
    conversation, end = last_turn.conversation, last_opened_through(last_turn)
    model = model_below(end)
    plan = context_for(
        setup_below(end), [], model, Catalogue().capabilities(model), user_id=conversation.owner_id
    ).plan
    if plan.budget is not None and plan.tokens + tokens >= plan.budget:
        raise TooLarge(
            f"This summary needs about {tokens:,} tokens, and there is room for "
            f"{max(0, plan.budget - plan.tokens):,}, so it could never be sent. Shorten it, or raise the "
            "budget in the conversation's settings."
        )
