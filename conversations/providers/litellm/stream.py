"""One call through LiteLLM, turned into stream events. Import this only after `load_litellm`."""

import asyncio
import copy
import json
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from typing import Any

import litellm

from conversations.core.errors import ProviderError
from conversations.core.events import Finished, PartEvent, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.providers.batching import in_batches
from conversations.providers.capabilities import capabilities_of
from conversations.providers.deltas import Output, finish_reason_of, usage_of
from conversations.providers.failures import Failures
from conversations.providers.kinds import CUSTOM_SERVER_KINDS
from conversations.providers.litellm.clients import holding_back
from conversations.providers.litellm.errors import as_block, failure_of
from conversations.providers.litellm.routes import route
from conversations.providers.protocol import Endpoint
from conversations.providers.tool_schemas import function_of

_OWN_REASON_FIELDS = ("block_reason", "native_finish_reason", "stop_reason")
# LiteLLM passes on only Anthropic's unusual reasons. A full context window also comes out as "length".
_USUAL_ANTHROPIC_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
_LONGEST_TRANSLATION_SECONDS = 30
# LiteLLM reports these of Gemini's as "stop".
_FAILED_CALL_REASONS = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")


async def read_stream(
    endpoint: Endpoint, request: ModelRequest, silence_seconds: float
) -> AsyncGenerator[StreamEvent, None]:
    failures = Failures(endpoint, request.model_id)
    output = Output(capabilities_of(endpoint.name, endpoint.kind, request.model_id).origin)
    ending = _Ending()

    def read(chunk: Any) -> Iterable[PartEvent]:
        ending.note(chunk)
        return output.read(chunk.choices[0].delta) if chunk.choices else ()

    try:
        async with asyncio.timeout(silence_seconds):
            stream = await _call(endpoint, request, silence_seconds)
        async with aclosing(stream), aclosing(in_batches(stream, read, silence_seconds)) as events:
            async for event in events:
                yield event
        # LiteLLM makes up a "stop" for a response that never gave a reason, or held no events at all.
        if not (stream.received_finish_reason or stream.intermittent_finish_reason):
            raise failures.cut() if output.has_begun else failures.not_an_api()
        finished = ending.finished(endpoint, output.has_calls, estimated=stream.final_usage() is None)
        if finished.provider_reason in _FAILED_CALL_REASONS:
            raise failures.bad_tool_call(finished.provider_reason)
    except Exception as error:
        if not (blocked := as_block(error, failures)):
            failure = failure_of(error, failures, silence_seconds)
            if output.has_begun:
                failure.retry_after = None
            # Unchained, or a logged traceback would show the provider's message with the key still in it.
            raise failure from None
        yield blocked
        return
    for whole in output.rest():
        yield whole
    yield finished


async def body_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any] | None:
    """LiteLLM translates a request as it sends it, so it is let run as far as the transport."""
    with holding_back() as bodies, suppress(ProviderError):
        # With any other client, the call could really be made.
        if "client" in route(endpoint, request.model_id):
            async with aclosing(read_stream(endpoint, request, _LONGEST_TRANSLATION_SECONDS)) as events:
                await anext(events)
    return dict(json.loads(bodies[0])) if bodies else None


async def _call(endpoint: Endpoint, request: ModelRequest, silence_seconds: float) -> Any:
    settings = dict(request.settings)
    if request.tools:
        settings["tools"] = [function_of(tool) for tool in request.tools]
    # Settings come first, so that none of them can replace the key or the address.
    arguments = {
        **settings,
        # Or some models go to /responses. The openai/chat_completions/ prefix is sent as part of the name.
        "_skip_responses_api_bridge": True,
        **route(endpoint, request.model_id, settings),
        **_history(endpoint, request),
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_retries": 0,
        "timeout": silence_seconds * 2,  # Only so that LiteLLM's default never comes before our own.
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


class _Ending:
    """Gathers how a stream ended, which LiteLLM spreads over several chunks."""

    def __init__(self) -> None:
        self._reason = ""
        self._own_reason = ""
        self._usage: Any = None

    def note(self, chunk: Any) -> None:
        self._usage = (chunk.model_extra or {}).get("usage") or vars(chunk).get("usage") or self._usage
        for choice in chunk.choices[:1]:
            self._reason = choice.finish_reason or self._reason
            for holder in (choice.delta, choice):
                if fields := (vars(holder) | (holder.model_extra or {})).get("provider_specific_fields"):
                    self._note_own_reason(fields)

    def finished(self, endpoint: Endpoint, has_calls: bool, estimated: bool) -> Finished:
        given = self._usage.model_dump() if self._usage else {}
        cost = None if endpoint.kind in CUSTOM_SERVER_KINDS else given.get("cost")
        usage = usage_of(given).model_copy(update={"cost": cost, "estimated": estimated})
        usual_reasons = _USUAL_ANTHROPIC_REASONS if endpoint.kind == "anthropic" else {}
        own_reason = self._own_reason or usual_reasons.get(self._reason, self._reason)
        return Finished(finish_reason_of(self._reason, has_calls), own_reason, usage)

    def _note_own_reason(self, fields: dict[str, Any]) -> None:
        # vLLM's stop_reason can be a token's number.
        named = (value for name in _OWN_REASON_FIELDS if isinstance(value := fields.get(name), str))
        self._own_reason = next(named, self._own_reason)
