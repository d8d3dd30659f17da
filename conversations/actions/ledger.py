from django.db import transaction

from conversations import metrics
from conversations.core.usage import Cycle
from conversations.models import Turn, UsageRecord, User


def record_usage(
    user_id: int, purpose: str, model: str, cycle: Cycle, turn: Turn | None = None, error_kind: str = ""
) -> None:
    UsageRecord.objects.create(
        # The account may have been deleted during the call.
        user=User.objects.filter(pk=user_id).first(),
        conversation_id=turn.conversation_id if turn else None,
        turn_id=turn.id if turn else None,
        purpose=purpose,
        model=model,
        first_token_seconds=cycle.first_token_seconds,
        seconds=cycle.seconds,
        error_kind=error_kind,
        **cycle.usage.model_dump(exclude={"total_tokens"}),
    )
    transaction.on_commit(lambda: _count(cycle))


def _count(cycle: Cycle) -> None:
    metrics.TOKENS.labels("input").inc(cycle.usage.input_tokens)
    metrics.TOKENS.labels("output").inc(cycle.usage.output_tokens)
    if cycle.first_token_seconds is not None:
        metrics.FIRST_TOKEN_SECONDS.observe(cycle.first_token_seconds)
