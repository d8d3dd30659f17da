"""Asks a model for something that is not a reply: a title, a summary, or a sign of life."""

import asyncio
from typing import NamedTuple
from uuid import uuid4

from conversations.actions.replies import budgets
from conversations.actions.replies.ledger import record_usage
from conversations.core.errors import ProviderError
from conversations.core.parts import text_of
from conversations.core.requests import Message, ModelRequest, Sampling
from conversations.core.tokens import message_tokens
from conversations.db.connections import in_database
from conversations.generation.call import RETRIES, ModelCall
from conversations.generation.output import Output
from conversations.models import Turn, UsageRecord
from conversations.providers.capabilities import settings_for
from conversations.providers.output_limits import OutputRange
from conversations.queries.catalogue import Target


class Answer(NamedTuple):
    text: str
    is_cut_short: bool


async def ask(
    target: Target,
    messages: list[Message],
    purpose: str,
    user_id: int,
    turn: Turn | None = None,
    retries: int = RETRIES,
    *,
    shortest_answer: int = 0,
) -> Answer:
    """Enters the call in the ledger, against the turn that caused it. A blocked answer is empty.

    A budget refuses the call if it has no room for `shortest_answer` tokens.
    """
    settings, _ = settings_for(target.capabilities, Sampling())
    sizes = OutputRange(target.capabilities, settings, sum(map(message_tokens, messages)), shortest_answer)
    claim = budgets.Claim(user_id, uuid4(), target, sizes, is_minor=purpose == UsageRecord.Purpose.TITLE)
    output, error_kind = Output(), ""
    call: ModelCall | None = None
    granting = asyncio.create_task(in_database(_grant, claim, purpose))

    async def settle() -> None:
        # Cancelling cannot stop its thread, which would make the hold after it had been released.
        await asyncio.gather(granting, return_exceptions=True)
        if call:
            await in_database(record_usage, user_id, purpose, target.name, call.cycle(), turn, error_kind)
        await in_database(budgets.release, claim.key)

    try:
        grant = await asyncio.shield(granting)
        request = ModelRequest(target.model_id, messages, settings, capabilities=target.capabilities)
        call = ModelCall(target, request, output, grant)
        finished = await call.complete(retries)
    except ProviderError as error:
        error_kind = error.kind
        raise
    finally:
        # A server that is stopping cancels this twice: itself, and through the request that waits for it.
        await asyncio.shield(settle())
    text = "" if finished.reason == "content_filter" else text_of(output.parts)
    return Answer(text, is_cut_short=finished.reason == "length")


def _grant(claim: budgets.Claim, purpose: str) -> budgets.Grant | None:
    # An admin's test of a connection must work whatever their own budget.
    applying = purpose != UsageRecord.Purpose.TEST and budgets.budgets_for(claim.user_id)
    return budgets.grant(claim, applying) if applying else None
