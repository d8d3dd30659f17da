"""Reads chunks in OpenAI's format, whether they are plain dictionaries or LiteLLM's objects."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from conversations.core.events import FinishReason, PartClosed, PartEvent, PartGrew, ToolCalled
from conversations.core.nesting import MOST_LEVELS, is_deeper_than
from conversations.core.parts import PartType, ToolCall
from conversations.core.text import make_storable_json
from conversations.core.usage import Usage

_REASONS: dict[str, FinishReason] = {"length": "length", "content_filter": "content_filter"}
_SIGNATURE_IN_ID = "__thought__"
_GROWING_DETAIL_FIELDS = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass
class _Call:
    index: int
    id: str
    name: str = ""
    arguments: str = ""
    signature: str = ""


def finish_reason_of(given: str, has_calls: bool) -> FinishReason:
    return _REASONS.get(given, "tool_calls" if has_calls else "stop")


def usage_of(given: Any) -> Usage:
    counts = given or {}
    cached = counts.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=counts.get("prompt_tokens") or 0,
        output_tokens=counts.get("completion_tokens") or 0,
        cache_read_tokens=cached.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0,
        cache_write_tokens=cached.get("cache_write_tokens") or counts.get("cache_creation_input_tokens") or 0,
    )


class Output:
    """What the model produced: text, reasoning, signatures and tool calls."""

    def __init__(self, origin: str) -> None:
        self.has_begun = False
        self._origin = origin
        self._open_type: PartType | None = None
        self._calls: list[_Call] = []
        self._texts: list[str] = []
        self._thought_signatures: list[str] = []
        self._reasoning_details: list[dict[str, Any]] = []

    @property
    def has_calls(self) -> bool:
        return bool(self._calls)

    @property
    def written(self) -> str:
        return "".join([*self._texts, *(call.arguments for call in self._calls)])

    def read(self, delta: Any) -> Iterator[PartEvent]:
        # Asking one of LiteLLM's objects for a field that it lacks is slow.
        fields = delta if isinstance(delta, dict) else vars(delta) | (delta.model_extra or {})
        if reasoning := fields.get("reasoning_content") or fields.get("reasoning"):
            yield from self._read_content(reasoning, "reasoning")
        for block in fields.get("thinking_blocks") or ():
            if block.get("type") == "redacted_thinking":
                yield self._closed("reasoning", redacted=block["data"])
            elif block.get("signature"):
                yield self._closed("reasoning", signature=block["signature"])
        for detail in fields.get("reasoning_details") or ():
            self._add_detail(detail)
        if content := fields.get("content") or fields.get("refusal"):
            yield from self._read_content(content)
        self._thought_signatures += _own_fields(fields).get("thought_signatures") or ()
        for fragment in fields.get("tool_calls") or ():
            self._add_call_fragment(fragment)

    def rest(self) -> Iterator[PartClosed | ToolCalled]:
        """What is whole only once the stream has ended."""
        of_calls = {call.signature for call in self._calls}
        of_text = [signature for signature in self._thought_signatures if signature not in of_calls]
        if of_text and self._open_type == "text":
            yield self._closed("text", thought_signature=of_text[-1])
        yield from self._close_details()
        for call in self._calls:
            data = self._kept({"thought_signature": call.signature}) if call.signature else None
            arguments = call.arguments if call.arguments.strip() else "{}"
            yield ToolCalled(ToolCall(id=call.id, name=call.name, arguments=arguments, provider_data=data))

    def _read_content(self, content: Any, part_type: PartType = "text") -> Iterator[PartEvent]:
        if isinstance(content, str):
            if part_type == "text" and self._open_type != "text":
                yield from self._close_details()
            if content:
                yield self._grown(part_type, content)
            return
        # Mistral's reasoning models send a list of blocks.
        for block in content:
            yield from self._read_content(block.get("thinking", ""), "reasoning")
            if "text" in block:
                yield from self._read_content(block["text"], part_type)

    def _grown(self, part_type: PartType, text: str) -> PartGrew:
        self._texts.append(text)
        self.has_begun, self._open_type = True, part_type
        return PartGrew(part_type, text)

    def _closed(self, part_type: PartType, **data: object) -> PartClosed:
        self.has_begun, self._open_type = True, None
        return PartClosed(part_type, self._kept(data))

    def _kept(self, data: dict[str, object]) -> dict[str, Any]:
        """What is too deep goes whole, as a provider would refuse a part of it."""
        return {"origin": self._origin} | (
            {} if is_deeper_than(MOST_LEVELS, data) else make_storable_json(data)
        )

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams each of its reasoning blocks in pieces, and wants them back whole."""
        last = self._reasoning_details[-1] if self._reasoning_details else {}
        field = _GROWING_DETAIL_FIELDS.get(detail.get("type", ""))
        is_same_block = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if field and is_same_block and not last.get("signature"):
            text = (last.get(field) or "") + (detail.get(field) or "")
            last.update({key: value for key, value in detail.items() if value}, **{field: text})
        else:
            self._reasoning_details.append(dict(detail))

    def _close_details(self) -> Iterator[PartClosed]:
        if details := self._reasoning_details:
            self._reasoning_details = []
            yield self._closed("reasoning", reasoning_details=details)

    def _add_call_fragment(self, fragment: Any) -> None:
        self.has_begun = True
        call_id, _, signature = (fragment.get("id") or "").partition(_SIGNATURE_IN_ID)
        index, function = fragment.get("index") or 0, fragment.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        call = next((call for call in reversed(self._calls) if call.index == index), None)
        # Some servers number every call 0.
        if call is None or (name and call.name and call_id and call_id != call.id):
            call = _Call(index, call_id)
            self._calls.append(call)
        call.name = call.name or name
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.signature = _own_fields(fragment).get("thought_signature") or signature or call.signature


def _own_fields(holder: Any) -> dict[str, Any]:
    return holder.get("provider_specific_fields") or {}
