"""Fits each of a reply's calls to its owner's budgets, and records the output limit before it is sent."""

from uuid import UUID

from django.db import transaction

from conversations.actions.replies import budgets
from conversations.core.tokens import request_tokens
from conversations.core.vocabulary import Status
from conversations.models import Cell, RequestRecord, Reservation, Turn
from conversations.providers.output_limits import OutputRange
from conversations.queries.catalogue import Catalogue, Target
from conversations.queries.requests import Rebuilt, request_after


def grant_call(reply: Turn, target: Target, rebuilt: Rebuilt, earlier_calls: int) -> budgets.Grant | None:
    """None where no budget applies."""
    owner_id = reply.conversation.owner_id
    if not (applying := budgets.budgets_for(owner_id)):
        return None
    # The send's own estimate also counted the pages of PDFs.
    planned = Reservation.objects.filter(pk=reply.id).values_list("input_tokens", flat=True).first()
    tokens = max(request_tokens(rebuilt.request), planned or 0)
    output = OutputRange(target.capabilities, rebuilt.request.settings, tokens)
    is_cell = Cell.objects.filter(reply=reply.id).exists()
    with transaction.atomic():
        grant = budgets.grant(budgets.Claim(owner_id, reply.id, target, output, is_cell=is_cell), applying)
        # Stopping a reply cannot stop this thread, and nothing would release a hold made after its end.
        running = Turn.objects.select_for_update(no_key=True).filter(pk=reply.id, status=Status.STREAMING)
        if not running.exists():
            budgets.release(reply.id)
        elif grant.limit:
            record_limit(reply.id, earlier_calls, grant.limit)
    return grant


def grant_first_call(reply: Turn) -> None:
    """For a preview, whose reply never runs."""
    if Reservation.objects.filter(pk=reply.id).exists():
        grant_call(reply, Catalogue().target(reply.model), request_after(reply, []), 0)


def record_limit(reply_id: UUID, earlier_calls: int, limit: int) -> None:
    record = RequestRecord.objects.filter(reply=reply_id)
    for earlier in record.values_list("output_limits", flat=True):
        record.update(output_limits=[*(earlier + [None] * earlier_calls)[:earlier_calls], limit])
