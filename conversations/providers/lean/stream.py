"""One call to an OpenAI-compatible server, read without LiteLLM, which costs many times as much a token."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from conversations.core.errors import ProviderError
from conversations.core.events import Finished, PartEvent, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.outside.aiohttp_client import post
from conversations.providers.batching import joined
from conversations.providers.capabilities import capabilities_of, is_openai_reasoner
from conversations.providers.deltas import Output, finish_reason_of, usage_of
from conversations.providers.error_text import error_message, policy_block
from conversations.providers.failures import Failures
from conversations.providers.kinds import api_url
from conversations.providers.lean.events import DONE, event_batches
from conversations.providers.prices import cost_of, estimated_usage
from conversations.providers.protocol import Endpoint
from conversations.providers.tool_schemas import function_of

_MOST_ERROR_BYTES = 64 * 1024
_UNREACHABLE = (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL)
# What reading a chunk of an unexpected shape raises.
_MALFORMED = (ValueError, AttributeError, TypeError, KeyError, RecursionError)


async def read_stream(
    endpoint: Endpoint, request: ModelRequest, silence_seconds: float
) -> AsyncGenerator[StreamEvent, None]:
    failures = Failures(endpoint, request.model_id)
    answer = _Answer(endpoint, request, failures)
    url = f"{api_url(endpoint)}/chat/completions"
    try:
        async with asyncio.timeout(silence_seconds):
            response = await post(url, _headers(endpoint), await body_of(endpoint, request))
        async with response:
            if response.status >= 300:
                yield await _blocked_or_raise(response, failures, silence_seconds)
                return
            async with aclosing(event_batches(response, silence_seconds)) as batches:
                async for batch in batches:
                    for event in joined([event for data in batch for event in answer.read(data)]):
                        yield event
                    if answer.failure:
                        raise answer.failure
        finished = answer.finished()
    except (ProviderError, TimeoutError, aiohttp.ClientError, *_MALFORMED) as error:
        failure = _failure_of(error, failures, silence_seconds)
        if answer.output.has_begun:
            failure.retry_after = None
        # Unchained, or a logged traceback would show the request's headers.
        raise failure from None
    for whole in answer.output.rest():
        yield whole
    yield finished


def _headers(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.api_key.strip()
    # A password in the URL takes the same header.
    return {"Authorization": f"Bearer {key}"} if key and not urlsplit(endpoint.base_url).username else {}


async def body_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any]:
    body = dict(request.settings)
    if endpoint.kind == "openai" and is_openai_reasoner(request.model_id) and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
    if request.tools:
        body["tools"] = [function_of(tool) for tool in request.tools]
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    return body | {"model": request.model_id, "messages": list(request.messages)} | streaming


async def _blocked_or_raise(response: aiohttp.ClientResponse, failures: Failures, seconds: float) -> Finished:
    try:
        async with asyncio.timeout(seconds):
            start = await response.content.readexactly(_MOST_ERROR_BYTES)
    except asyncio.IncompleteReadError as whole:
        start = whole.partial
    body = start.decode(errors="replace")
    if reason := policy_block(response.status, body):
        return Finished("content_filter", reason, Usage(), failures.quotable(error_message(body)))
    raise failures.of_status(response.status, body, response.headers)


def _failure_of(error: BaseException, failures: Failures, silence_seconds: float) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    if isinstance(error, _UNREACHABLE):
        return failures.unreachable(error)
    if isinstance(error, TimeoutError):
        return failures.silent(silence_seconds)
    if isinstance(error, aiohttp.ClientConnectionError | aiohttp.ClientPayloadError):
        return failures.cut()
    return failures.not_an_api()


class _Answer:
    def __init__(self, endpoint: Endpoint, request: ModelRequest, failures: Failures) -> None:
        self.output = Output(capabilities_of(endpoint.name, endpoint.kind, request.model_id).origin)
        self.failure: ProviderError | None = None
        """Held back until the text that came with it has been passed on."""
        self._endpoint, self._request, self._failures = endpoint, request, failures
        self._reason = ""
        self._usage: Any = None
        self._has_chunks = False

    def read(self, chunk: Any) -> Iterator[PartEvent]:
        if chunk is DONE:
            # Some servers end properly without ever giving a reason.
            self._reason = self._reason or ("stop" if self._has_chunks else "")
            return
        try:
            yield from () if self.failure else self._read_chunk(chunk)
        except _MALFORMED:
            self.failure = self._failures.broken_event()

    def _read_chunk(self, chunk: Any) -> Iterator[PartEvent]:
        self._has_chunks, self._usage = True, chunk.get("usage") or self._usage
        choice = (chunk.get("choices") or [{}])[0]
        self._reason = choice.get("finish_reason") or self._reason
        yield from self.output.read(choice.get("delta") or {})
        if chunk.get("error") or chunk.get("object") == "error" or self._reason == "error":
            self.failure = self._failures.of_error_event(error_message(chunk) or error_message(choice))

    def finished(self) -> Finished:
        if not self._reason:
            raise self._failures.cut() if self._has_chunks else self._failures.not_an_api()
        usage = usage_of(self._usage)
        if not usage.total_tokens:
            usage = estimated_usage(self._request, self.output.written)
        priced = usage.model_copy(
            update={"cost": cost_of(self._endpoint.kind, self._request.model_id, usage)}
        )
        return Finished(finish_reason_of(self._reason, self.output.has_calls), str(self._reason), priced)
