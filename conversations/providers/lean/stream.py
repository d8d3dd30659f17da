"""One call to an OpenAI-compatible server, read without LiteLLM, which costs many times as much a token."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any

from conversations.core.events import Finished, PartEvent, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.outside.aiohttp_client import post
from conversations.providers.batching import joined
from conversations.providers.capabilities import capabilities_of
from conversations.providers.chunks import UNREADABLE, Chunk
from conversations.providers.deltas import Output, usage_of
from conversations.providers.direct import blocked_or_raise, explaining_faults, headers_of
from conversations.providers.extras import Extras
from conversations.providers.failures import Failures
from conversations.providers.kinds import api_url
from conversations.providers.lean.events import chunk_batches
from conversations.providers.openai_rules import parameters_of
from conversations.providers.outcome import MALFORMED, Outcome
from conversations.providers.prefill import fields_for
from conversations.providers.prices import estimated_usage
from conversations.providers.protocol import Endpoint


async def read_stream(
    endpoint: Endpoint, request: ModelRequest, silence_seconds: float
) -> AsyncGenerator[StreamEvent, None]:
    failures = Failures(endpoint, request.model_id)
    answer = _Answer(endpoint, request, failures)
    url = f"{api_url(endpoint)}/chat/completions"
    with explaining_faults(failures, answer.output, silence_seconds):
        async with asyncio.timeout(silence_seconds):
            response = await post(url, headers_of(endpoint), await body_of(endpoint, request))
        async with response:
            if response.status >= 300:
                yield await blocked_or_raise(response, failures, silence_seconds)
                return
            async with aclosing(chunk_batches(response, silence_seconds, failures)) as batches:
                async for batch in batches:
                    for event in joined([event for data in batch for event in answer.read(data)]):
                        yield event
                    if answer.outcome.failure:
                        raise answer.outcome.failure
        finished = answer.finished()
    for whole in answer.output.rest():
        yield whole
    yield finished


async def body_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any]:
    body = parameters_of(endpoint, request) | fields_for(request)
    return body | {"model": request.model_id, "messages": list(request.messages)}


class _Answer:
    def __init__(self, endpoint: Endpoint, request: ModelRequest, failures: Failures) -> None:
        self.output = Output(capabilities_of(endpoint.name, endpoint.kind, request.model_id).origin)
        self.outcome, self._extras = Outcome(failures), Extras(self.output)
        self._request = request

    def read(self, chunk: Chunk) -> Iterator[PartEvent]:
        if self.outcome.failure:
            return
        try:
            self.outcome.note(chunk)
            if choices := chunk.get("choices"):
                yield from self.output.read(choices[0].get("delta") or {})
            yield from self._extras.read(chunk)
        except MALFORMED:
            self.outcome.note(UNREADABLE)

    def finished(self) -> Finished:
        usage = usage_of(self.outcome.counts)
        if not usage.total_tokens:
            usage = estimated_usage(self._request, self.output.written)
        return self.outcome.finished(self.output, usage)
