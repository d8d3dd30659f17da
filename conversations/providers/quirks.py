"""What a server has said that it will not take. A refusal is free, so the call is made again in its way."""

import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from enum import Enum

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import StreamEvent
from conversations.providers.kinds import api_url
from conversations.providers.protocol import Endpoint


class Quirk(Enum):
    """Each with the words that show it."""

    NO_STREAM_OPTIONS = r"stream_options|include_usage"
    MAX_COMPLETION_TOKENS = r"use \W?max_completion_tokens"
    RESPONSES_API = r"(use|only supported in) (the )?\W?(v1/responses|responses api)"


_REFUSALS = (FailureKind.REFUSED, FailureKind.UNKNOWN_MODEL)
# Each process learns for itself, at the price of one refusal.
_learned: dict[tuple[str, str], frozenset[Quirk]] = {}


def quirks_of(endpoint: Endpoint, model_id: str) -> frozenset[Quirk]:
    return _learned.get((api_url(endpoint), model_id), frozenset())


async def adapting(
    endpoint: Endpoint, model_id: str, attempt: Callable[[], AsyncGenerator[StreamEvent, None]]
) -> AsyncGenerator[StreamEvent, None]:
    """`attempt` builds its request by `quirks_of`."""
    while True:
        known, has_begun = quirks_of(endpoint, model_id), False
        try:
            async with aclosing(attempt()) as events:
                async for event in events:
                    has_begun = True
                    yield event
            return
        except ProviderError as error:
            shown = {quirk for quirk in Quirk if re.search(quirk.value, str(error), re.I)}
            if has_begun or error.kind not in _REFUSALS or shown <= known:
                raise
            _learned[api_url(endpoint), model_id] = quirks_of(endpoint, model_id) | shown
