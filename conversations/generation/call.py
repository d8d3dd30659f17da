"""One call to a model, tried again while that is safe."""

import asyncio
import random
import time
from contextlib import aclosing

from django.conf import settings

from conversations.core.errors import ProviderError
from conversations.core.events import Finished, Preparing
from conversations.core.requests import ModelRequest
from conversations.core.usage import Cycle, Usage
from conversations.generation.output import Output
from conversations.providers.prices import Price, estimated_usage
from conversations.providers.protocol import Provider

RETRIES = 2
# Past this, it is kinder to say how long the wait is, so that the user can choose another model.
LONGEST_WAIT_SECONDS = 30


class ModelCall:
    def __init__(
        self, provider: Provider, request: ModelRequest, output: Output, price: Price | None = None
    ) -> None:
        self._provider, self._request, self._output = provider, request, output
        self._price = price
        self._finished: Finished | None = None
        self._starts_at_character = output.transcript.length
        self._started_at = time.monotonic()
        self._first_output_at: float | None = None

    async def complete(self, retries: int = RETRIES) -> Finished:
        for attempt in range(retries):
            try:
                return await self._attempt()
            except ProviderError as error:
                # After any output, a second answer would not carry on from the first.
                if (
                    self._first_output_at
                    or error.retry_after is None
                    or error.retry_after > LONGEST_WAIT_SECONDS
                ):
                    raise
                pause = settings.FIRST_RETRY_PAUSE_SECONDS * 2**attempt * random.uniform(1, 1.5)
                wait = error.retry_after or pause
                self._output.add(Preparing(f"The provider is busy. Trying again in {wait:.0f} s…"))
                await asyncio.sleep(wait)
        return await self._attempt()

    def cycle(self) -> Cycle:
        first = self._first_output_at
        return Cycle(
            usage=self._finished.usage if self._finished else self._estimate(),
            first_token_seconds=round(first - self._started_at, 3) if first else None,
            seconds=round(time.monotonic() - self._started_at, 3),
        )

    async def _attempt(self) -> Finished:
        async with aclosing(self._provider.stream(self._request)) as events:
            async for event in events:
                if isinstance(event, Finished):
                    self._finished = event
                    continue
                if not isinstance(event, Preparing):
                    self._first_output_at = self._first_output_at or time.monotonic()
                self._output.add(event)
        assert self._finished, "a provider ends with Finished, or raises"
        return self._finished

    def _estimate(self) -> Usage:
        """For a call that ended before the provider gave its counts."""
        if self._first_output_at is None:
            return Usage()
        received = self._output.transcript.since(self._starts_at_character)
        usage = estimated_usage(self._request, "".join(text for _, text in received))
        cost = self._price.of(usage.input_tokens, usage.output_tokens) if self._price else None
        return usage.model_copy(update={"cost": cost})
