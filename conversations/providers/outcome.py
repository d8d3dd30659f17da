"""How a call ended, from the provider's own chunks in any dialect. LiteLLM's lose much of it."""

import json
import math
from typing import Any

from conversations.core.errors import ProviderError
from conversations.core.events import Finished
from conversations.core.usage import Usage
from conversations.providers.chunks import DONE, LONGEST_EVENT_BYTES, TOO_LARGE, UNREADABLE, Chunk
from conversations.providers.deltas import Output
from conversations.providers.failures import Failures
from conversations.providers.finish_reasons import FAILED_CALLS, NO_REASON, meaning_of

# What reading a chunk of an unexpected shape raises.
MALFORMED = (ValueError, AttributeError, TypeError, KeyError, RecursionError)


class Outcome:
    def __init__(self, failures: Failures) -> None:
        self.failure: ProviderError | None = None
        """Held back until the text that came with it has been passed on."""
        self.reason = ""
        self.counts: dict[str, Any] = {}
        """The usage, if it came in OpenAI's form."""
        self.has_choices = False
        self._failures = failures
        self._is_blocked = False
        self._is_done = False

    def note(self, chunk: Chunk) -> None:
        if chunk is DONE:
            self._is_done = True
            return
        if chunk is UNREADABLE:
            self.failure = self._failures.broken_event()
            return
        if chunk is TOO_LARGE:
            self.failure = self._failures.oversized_event(LONGEST_EVENT_BYTES)
            return
        groq = chunk.get("x_groq") or {}
        if (counts := chunk.get("usage") or groq.get("usage")) and "prompt_tokens" in counts:
            self.counts = counts
        error = chunk.get("error") or groq.get("error")
        if choices := chunk.get("choices"):
            self.has_choices, choice = True, choices[0]
            if reason := choice.get("finish_reason"):
                # OpenRouter passes on the maker's own reason beside its version of it.
                native = str(choice.get("native_finish_reason"))
                self.note_reason(native if native.lower() in FAILED_CALLS else str(reason))
            error = error or choice.get("error")
        else:
            error = error or self._note_other_dialects(chunk)
        if error:
            self.failure = self._failures.of_error_event(json.dumps({"error": error}))

    def note_reason(self, reason: str) -> None:
        # A gateway may add a "stop" of its own after the real reason.
        if reason.lower() in NO_REASON or (self.reason and meaning_of(reason) == "stop"):
            return
        self.reason = reason
        if reason.lower() in FAILED_CALLS:
            self.failure = self._failures.bad_tool_call(reason)
        elif not meaning_of(reason):
            self.failure = self._failures.stopped_early(reason)

    def finished(self, output: Output, usage: Usage) -> Finished:
        """Raises unless the reply ended as the provider meant it to."""
        if self.failure:
            raise self.failure
        reason = self.reason or self._unspoken_reason(output)
        meaning = "content_filter" if self._is_blocked else meaning_of(reason)
        assert meaning, "any other reason has set a failure"
        if (charge := self._charge()) is not None:
            usage = usage.model_copy(update={"cost": charge})
        is_call = meaning == "stop" and output.has_calls
        return Finished("tool_calls" if is_call else meaning, reason, usage, is_billed=charge is not None)

    def _note_other_dialects(self, chunk: Chunk) -> Any:
        """Returns the error that it reports, if any."""
        match chunk:
            case {"type": "error"} | {"object": "error"}:
                return chunk
            case {"type": "response.failed", "response": response}:
                return response.get("error") or chunk
            case {"type": "response.completed"}:
                self.note_reason("stop")
            case {"type": "response.incomplete", "response": response}:
                self.note_reason((response.get("incomplete_details") or {}).get("reason") or "incomplete")
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                self.note_reason(reason)
            case {"promptFeedback": {"blockReason": str(reason)}}:
                self.reason, self._is_blocked = reason, True
            case {"candidates": [{"finishReason": str(reason)}, *_]}:
                self.note_reason(reason)
        return None

    def _unspoken_reason(self, output: Output) -> str:
        """Small servers may end with [DONE] alone. OpenRouter always gives a reason for a whole reply."""
        if not (self.has_choices or output.has_begun):
            raise self._failures.not_an_api()
        is_trusted = self._is_done and self._failures.endpoint.kind != "openrouter"
        if not (is_trusted and output.has_begun) or output.has_unfinished_call:
            raise self._failures.cut()
        return "stop"

    def _charge(self) -> float | None:
        """OpenRouter's. With the customer's own key for the maker, `cost` is only its fee."""
        is_openrouter = self._failures.endpoint.kind == "openrouter" or "is_byok" in self.counts
        fee, details = _dollars(self.counts.get("cost")), self.counts.get("cost_details")
        if fee is None or not is_openrouter:
            return None
        upstream = _dollars(details.get("upstream_inference_cost")) if isinstance(details, dict) else None
        # On other calls the upstream cost is given too, and is already within `cost`.
        return fee + upstream if upstream and self.counts.get("is_byok", upstream > fee) else fee


def _dollars(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < math.inf else None
