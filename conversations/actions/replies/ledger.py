from django.db import transaction

from conversations import metrics
from conversations.core.errors import FailureKind
from conversations.core.parts import split_into_cycles
from conversations.core.tokens import text_tokens
from conversations.core.transcript import pieces_of
from conversations.core.usage import Cycle, Usage
from conversations.models import Reservation, Turn, UsageRecord, User
from conversations.queries.catalogue import Catalogue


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


def record_lost_call(reply: Turn) -> None:
    """For a reply whose process died. A call that a budget was holding for still counts against it."""
    held = Reservation.objects.filter(pk=reply.id, is_waiting=False).first()
    if held is None:
        return
    unrecorded = split_into_cycles(reply.parts)[len(reply.stored_cycles) :]
    written = sum(text_tokens(text) for parts in unrecorded for _, text in pieces_of(parts))
    catalogue = Catalogue()
    price = catalogue.price(reply.model) if catalogue.has(reply.model) else None
    cost = price.of(held.input_tokens, written) if price else None
    usage = Usage(input_tokens=held.input_tokens, output_tokens=written, cost=cost, estimated=True)
    purpose = UsageRecord.Purpose.REPLY
    record_usage(held.user_id, purpose, reply.model, Cycle(usage=usage), reply, FailureKind.INTERRUPTED)


def _count(cycle: Cycle) -> None:
    metrics.TOKENS.labels("input").inc(cycle.usage.input_tokens)
    metrics.TOKENS.labels("output").inc(cycle.usage.output_tokens)
    if cycle.first_token_seconds is not None:
        metrics.FIRST_TOKEN_SECONDS.observe(cycle.first_token_seconds)
