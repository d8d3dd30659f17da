"""One call through LiteLLM, turned into stream events. Import this only after `load_litellm`."""

import asyncio
import copy
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing, suppress
from typing import Any

import litellm

from conversations.core.errors import ProviderError
from conversations.core.events import PartEvent, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.providers.batching import in_batches
from conversations.providers.capabilities import capabilities_of
from conversations.providers.chunks import longest_wait
from conversations.providers.deltas import Output, usage_of
from conversations.providers.extras import Extras
from conversations.providers.failures import Failures
from conversations.providers.litellm.clients import holding_back
from conversations.providers.litellm.errors import as_block, failure_of
from conversations.providers.litellm.routes import route
from conversations.providers.litellm.tap import Tap
from conversations.providers.openai_rules import must_use_responses, parameters_of
from conversations.providers.outcome import Outcome
from conversations.providers.prefill import fields_for
from conversations.providers.prices import estimated_usage
from conversations.providers.protocol import Endpoint

_OWN_REASON_FIELDS = ("block_reason", "native_finish_reason", "stop_reason")
_LONGEST_TRANSLATION_SECONDS = 30


async def read_stream(
    endpoint: Endpoint, request: ModelRequest, silence_seconds: float
) -> AsyncGenerator[StreamEvent, None]:
    failures = Failures(endpoint, request.model_id)
    output = Output(capabilities_of(endpoint.name, endpoint.kind, request.model_id).origin)
    outcome, translated = Outcome(failures), _Translated()
    tap = Tap(outcome, Extras(output))

    def read(chunk: Any) -> Iterable[PartEvent]:
        translated.note(chunk)
        return [*(output.read(chunk.choices[0].delta) if chunk.choices else ()), *tap.take_found()]

    try:
        with tap.listening():
            async with asyncio.timeout(silence_seconds):
                stream = await _call(endpoint, request, silence_seconds)
        async with (
            aclosing(stream),
            aclosing(_events_of(stream, tap, read, silence_seconds, failures)) as events,
        ):
            async for event in events:
                yield event
        # LiteLLM makes up a "stop" for a response that never gave a reason, or held no events at all.
        given = stream.received_finish_reason or stream.intermittent_finish_reason
        if given and not (outcome.reason or outcome.has_choices):
            outcome.note_reason(translated.own_reason or given)
        usage = translated.usage(outcome.counts, estimated=stream.final_usage() is None)
        finished = outcome.finished(
            output, usage if usage.total_tokens else estimated_usage(request, output.written)
        )
    except Exception as error:
        if not (blocked := as_block(error, failures)):
            failure = outcome.failure or failure_of(error, failures, silence_seconds, outcome.has_choices)
            if output.has_begun:
                failure.retry_after = None
            # Unchained, or a logged traceback would show the provider's message with the key still in it.
            raise failure from None
        yield blocked
        return
    for whole in output.rest():
        yield whole
    yield finished


async def _events_of(
    stream: Any,
    tap: Tap,
    read: Callable[[Any], Iterable[PartEvent]],
    silence_seconds: float,
    failures: Failures,
) -> AsyncGenerator[PartEvent, None]:
    """Silence is for the socket to notice, since keep-alives never come out of LiteLLM."""

    async def chunks() -> AsyncIterator[Any]:
        # Some routes make their request only now.
        with tap.listening():
            first = await anext(stream, None)
        if first is not None:
            yield first
            async for chunk in stream:
                yield chunk

    patience = longest_wait(silence_seconds)
    try:
        async with aclosing(in_batches(chunks(), read, patience)) as events:
            async for event in events:
                yield event
    except TimeoutError:
        raise failures.stalled(patience) from None
    for found in tap.take_found():
        yield found


async def body_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any] | None:
    """LiteLLM translates a request as it sends it, so it is let run as far as the transport."""
    with holding_back() as bodies, suppress(ProviderError):
        # With any other client, the call could really be made.
        if "client" in route(endpoint, request.model_id):
            async with aclosing(read_stream(endpoint, request, _LONGEST_TRANSLATION_SECONDS)) as events:
                await anext(events)
    return dict(json.loads(bodies[0])) if bodies else None


async def _call(endpoint: Endpoint, request: ModelRequest, silence_seconds: float) -> Any:
    settings = parameters_of(endpoint, request)
    if request.capabilities and request.capabilities.thinks_unasked and "reasoning_effort" not in settings:
        # Its thoughts are paid for either way. With an effort, LiteLLM asks for this itself.
        settings["thinking"] = {"type": "adaptive", "display": "summarized"}
    if fields := fields_for(request):
        settings["extra_body"] = fields
    # Settings come first, so that none of them can replace the key or the address.
    arguments = {
        **settings,
        # Or some models go to /responses. The openai/chat_completions/ prefix is sent as part of the name.
        "_skip_responses_api_bridge": True,
        **route(endpoint, request.model_id, settings, must_use_responses(endpoint, request)),
        **_history(endpoint, request),
        "max_retries": 0,
        "timeout": silence_seconds,  # For each read from the socket.
    }
    if endpoint.kind == "litellm":
        # Its list says that a model reasons, not whether each of its providers has a setting for that.
        arguments["drop_params"] = True
    return await litellm.acompletion(**arguments)


def _history(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any]:
    messages = copy.deepcopy(list(request.messages))
    has_system_prompt = len(messages) > 1 and messages[0]["role"] == "system"
    # For a Gemini model that it doesn't know, LiteLLM would make the system prompt part of the user's
    # message. Only Gemma needs that.
    if has_system_prompt and endpoint.kind == "gemini" and "gemma" not in request.model_id:
        instruction = {"parts": [{"text": messages[0]["content"]}]}
        return {"messages": messages[1:], "extra_body": {"system_instruction": instruction}}
    return {"messages": messages}


class _Translated:
    """The ending as LiteLLM tells it, for the dialects whose own chunks we do not read."""

    def __init__(self) -> None:
        self.own_reason = ""
        self._usage: Any = None

    def note(self, chunk: Any) -> None:
        self._usage = (chunk.model_extra or {}).get("usage") or vars(chunk).get("usage") or self._usage
        for choice in chunk.choices[:1]:
            for holder in (choice.delta, choice):
                if fields := (vars(holder) | (holder.model_extra or {})).get("provider_specific_fields"):
                    self._note_own_reason(fields)

    def usage(self, own_counts: dict[str, Any], estimated: bool) -> Usage:
        if own_counts or not self._usage:
            return usage_of(own_counts)
        return usage_of(self._usage.model_dump()).model_copy(update={"estimated": estimated})

    def _note_own_reason(self, fields: dict[str, Any]) -> None:
        # vLLM's stop_reason can be a token's number.
        named = (value for name in _OWN_REASON_FIELDS if isinstance(value := fields.get(name), str))
        self.own_reason = next(named, self.own_reason)
