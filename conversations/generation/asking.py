"""Asks a model for something that is not a reply: a title, a summary, or a sign of life."""

import asyncio
from typing import NamedTuple
from uuid import uuid4

from conversations.actions import budgets
from conversations.actions.ledger import record_usage
from conversations.core.errors import ProviderError
from conversations.core.parts import text_of
from conversations.core.requests import Message, ModelRequest, Sampling
from conversations.core.tokens import message_tokens
from conversations.generation.call import RETRIES, ModelCall
from conversations.generation.database import in_database
from conversations.generation.output import Output
from conversations.models import Turn, UsageRecord
from conversations.providers.capabilities import settings_for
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
) -> Answer:
    """Enters the call in the ledger, against the turn that caused it. A blocked answer is empty."""
    settings, _ = settings_for(target.capabilities, Sampling())
    output, error_kind, key = Output(), "", uuid4()
    # An admin's test of a connection must work whatever their own budget.
    if purpose != UsageRecord.Purpose.TEST:
        await in_database(budgets.reserve, user_id, key, target, sum(map(message_tokens, messages)))
    call = ModelCall(target.provider, ModelRequest(target.model_id, messages, settings), output, target.price)

    async def settle() -> None:
        await in_database(record_usage, user_id, purpose, target.name, call.cycle(), turn, error_kind)
        await in_database(budgets.release, key)

    try:
        finished = await call.complete(retries)
    except ProviderError as error:
        error_kind = error.kind
        raise
    finally:
        # A server that is stopping cancels this twice: itself, and through the request that waits for it.
        await asyncio.shield(settle())
    text = "" if finished.reason == "content_filter" else text_of(output.parts)
    return Answer(text, is_cut_short=finished.reason == "length")
