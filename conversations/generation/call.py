"""One call to a model, tried again while that is safe."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace

from django.conf import settings

from conversations.actions.replies.budgets import Grant
from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import Drew, Finished, PartGrew, Preparing
from conversations.core.requests import ModelRequest
from conversations.core.tokens import text_tokens
from conversations.core.usage import Cycle, Usage
from conversations.generation.output import Output
from conversations.providers.output_limits import lower_limit_after
from conversations.providers.prices import estimated_usage
from conversations.queries.catalogue import Target

RETRIES = 2
# Past this, it is kinder to say how long the wait is, so that the user can choose another model.
LONGEST_WAIT_SECONDS = 30
# After these the provider has read the request, and charges for it.
_AFTER_READING = (FailureKind.TIMEOUT, FailureKind.CUT_STREAM)


class ModelCall:
    def __init__(
        self,
        target: Target,
        request: ModelRequest,
        output: Output,
        grant: Grant | None = None,
        on_lower_limit: Callable[[int], Awaitable[None]] | None = None,
    ) -> None:
        self._target, self._request, self._output = target, request, output
        self._grant, self._on_lower_limit = grant, on_lower_limit
        self._limit = grant.limit if grant else None
        # A model that is sent no limit, and has none that we know of, could write on past the budget.
        self._cut_off_at = (
            grant.output_tokens if grant and not (grant.limit or grant.output.is_bounded) else 0
        )
        self._written = 0
        self._was_read = False
        self._finished: Finished | None = None
        self._starts_at_character = output.transcript.length
        self._started_at = time.monotonic()
        self._first_output_at: float | None = None

    @property
    def cut_by_budget(self) -> str:
        """A sentence that says so, or nothing."""
        limit = self._limit or (self._cut_off_at if self._written >= self._cut_off_at else 0)
        if not (limit and self._grant and self._finished and self._finished.reason == "length"):
            return ""
        return f"This reply was cut at {limit:,} tokens, its share of {self._grant.source}."

    @property
    def is_spoilt_cell(self) -> bool:
        """A low budget cut it, and not the model's own maximum, so it says nothing of its variant."""
        grant = self._grant
        return bool(self.cut_by_budget and grant and grant.cramps_a_cell and self._limit == grant.limit)

    @property
    def output_limit(self) -> int | None:
        return self._limit or self._request.settings.get("max_tokens")

    @property
    def has_output(self) -> bool:
        return self._first_output_at is not None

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
        """A budget's limit can be more than an unlisted model takes. A refusal is free, so try lower."""
        while True:
            try:
                return await self._stream()
            except ProviderError as error:
                self._was_read = error.kind in _AFTER_READING
                if self._first_output_at or not (self._limit and self._grant):
                    raise
                if not (lower := lower_limit_after(error, self._limit, self._grant.output.least)):
                    raise
            self._limit = lower
            if self._on_lower_limit:
                await self._on_lower_limit(lower)

    async def _stream(self) -> Finished:
        self._was_read = True
        async with aclosing(self._target.provider.stream(self._request.limited_to(self._limit))) as events:
            async for event in events:
                if isinstance(event, Finished):
                    priced = event.usage if event.is_billed else self._target.priced(event.usage)
                    self._finished = replace(event, usage=priced)
                    continue
                if not isinstance(event, Preparing):
                    self._first_output_at = self._first_output_at or time.monotonic()
                if isinstance(event, Drew):
                    await self._output.add_picture(event)
                    continue
                self._output.add(event)
                if self._cut_off_at and isinstance(event, PartGrew):
                    self._written += text_tokens(event.text)
                    if self._written >= self._cut_off_at:
                        self._finished = Finished("length", "", self._estimate())
                        break
        assert self._finished, "a provider ends with Finished, or raises"
        return self._finished

    def _estimate(self) -> Usage:
        """For a call that ended before the provider gave its counts."""
        if not (self._was_read or self._first_output_at):
            return Usage()
        received = self._output.transcript.since(self._starts_at_character)
        usage = estimated_usage(self._request, "".join(text for _, text in received))
        sent, written = usage.input_tokens, usage.output_tokens
        if self._grant:
            # What the budget held for it. The provider wrote no more than it was allowed.
            sent, written = self._grant.output.input_tokens, min(written, self._grant.output_tokens)
        price = self._target.price_at(sent)
        cost = price.of(sent, written) if price else None
        return Usage(input_tokens=sent, output_tokens=written, cost=cost, estimated=True)
