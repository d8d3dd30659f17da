"""One call to Ollama's own API. Its OpenAI dialect cannot set the window, and drops what does not fit."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from typing import Any

import aiohttp

from conversations.core.errors import FailureKind
from conversations.core.events import Finished, PartEvent, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.outside.aiohttp_client import get, post
from conversations.providers.batching import in_batches
from conversations.providers.chunks import LONGEST_EVENT_BYTES
from conversations.providers.deltas import Output
from conversations.providers.direct import error_body, explaining_faults, headers_of
from conversations.providers.error_text import error_message
from conversations.providers.failures import Failures
from conversations.providers.kinds import server_root
from conversations.providers.ollama.body import chat_body
from conversations.providers.ollama.window import windows_for
from conversations.providers.outcome import MALFORMED
from conversations.providers.prices import estimated_usage
from conversations.providers.protocol import Endpoint

_SECONDS_TO_ASK_WHAT_IS_LOADED = 2
# It sends nothing while it loads a model and reads the request, which on a CPU can take many minutes.
_SILENCES_BEFORE_OUTPUT = 5


async def read_stream(
    endpoint: Endpoint, request: ModelRequest, silence_seconds: float
) -> AsyncGenerator[StreamEvent, None]:
    failures = Failures(endpoint, request.model_id)
    answer = _Answer(request, failures)
    with explaining_faults(failures, answer.output, silence_seconds):
        response = await _accepted(endpoint, request, failures, silence_seconds)
        async with response, aclosing(in_batches(_lines(response), answer.read, silence_seconds)) as events:
            async for event in events:
                yield event
        finished = answer.finished()
    for whole in answer.output.rest():
        yield whole
    yield finished


async def body_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any] | None:
    """None for a request that went to its OpenAI dialect."""
    if request.capabilities and not request.capabilities.sets_window:
        return None
    return chat_body(request, next(windows_for(request)))


async def _accepted(
    endpoint: Endpoint, request: ModelRequest, failures: Failures, silence_seconds: float
) -> aiohttp.ClientResponse:
    patience = silence_seconds * _SILENCES_BEFORE_OUTPUT
    for window in windows_for(request, await _loaded_window(endpoint, request.model_id)):
        try:
            async with asyncio.timeout(patience):
                body = chat_body(request, window)
                response = await post(f"{server_root(endpoint)}/api/chat", headers_of(endpoint), body)
        except TimeoutError:
            raise failures.silent(patience) from None
        if response.status < 300:
            return response
        async with response:
            said = await error_body(response, silence_seconds)
        refusal = failures.of_status(response.status, said, response.headers)
        if refusal.kind != FailureKind.CONTEXT_TOO_LONG:
            break
    raise refusal


async def _loaded_window(endpoint: Endpoint, model_id: str) -> int:
    """Asking for a smaller one would reload the model, and hold up whoever is using it."""
    url = f"{server_root(endpoint)}/api/ps"
    # Its cloud has no such route, and any real fault will be met by the call itself.
    with suppress(TimeoutError, aiohttp.ClientError, *MALFORMED):
        async with (
            asyncio.timeout(_SECONDS_TO_ASK_WHAT_IS_LOADED),
            await get(url, headers_of(endpoint)) as response,
        ):
            for model in (await response.json())["models"]:
                if model["name"] in (model_id, f"{model_id}:latest"):
                    return int(model["context_length"])
    return 0


async def _lines(response: aiohttp.ClientResponse) -> AsyncGenerator[bytes, None]:
    unfinished = bytearray()
    async for received in response.content.iter_any():
        first, *later = received.split(b"\n")
        unfinished += first
        for line in later:
            yield bytes(unfinished)
            unfinished = bytearray(line)
        if len(unfinished) > LONGEST_EVENT_BYTES:
            raise ValueError("a line has no end")
    yield bytes(unfinished)


class _Answer:
    def __init__(self, request: ModelRequest, failures: Failures) -> None:
        self.output = Output(request.capabilities.origin if request.capabilities else "")
        self._request, self._failures = request, failures
        self._last: dict[str, Any] | None = None
        self._call_count = 0

    def read(self, line: bytes) -> Iterator[PartEvent]:
        if not line.strip():
            return
        try:
            chunk = json.loads(line.decode(errors="replace"))
        except ValueError:
            raise self._failures.broken_event() if self._last else self._failures.not_an_api() from None
        if chunk.get("error"):
            raise self._failures.of_error_event(error_message(chunk))
        self._last, message = chunk, chunk["message"]
        # Each call comes whole, and older versions give every one the same index and no id.
        calls = [
            call | {"index": number}
            for number, call in enumerate(message.get("tool_calls") or (), self._call_count)
        ]
        self._call_count += len(calls)
        delta = {"reasoning": message.get("thinking"), "content": message.get("content"), "tool_calls": calls}
        yield from self.output.read(delta)

    def finished(self) -> Finished:
        if self._last is None:
            raise self._failures.not_an_api()
        reason = self._last.get("done_reason")
        if not self._last.get("done") or reason not in ("stop", "length"):
            raise self._failures.cut()
        usage = Usage(
            input_tokens=self._last.get("prompt_eval_count") or 0,
            output_tokens=self._last.get("eval_count") or 0,
        )
        # It holds back whatever starts like a call, and passes none of it on if it cannot parse it.
        if self._request.tools and usage.output_tokens > 1 and not self.output.has_begun:
            raise self._failures.bad_tool_call("")
        if not usage.input_tokens:
            usage = estimated_usage(self._request, self.output.written)
        return Finished("tool_calls" if self._call_count and reason == "stop" else reason, reason, usage)
