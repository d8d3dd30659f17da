"""Reads chunks in OpenAI's format, whether they are plain dictionaries or LiteLLM's objects."""

from collections.abc import Iterator
from typing import Any

from conversations.core.events import PartClosed, PartEvent, PartGrew, ToolCalled
from conversations.core.nesting import MOST_LEVELS, is_deeper_than
from conversations.core.parts import PartType, ToolCall
from conversations.core.text import make_storable_json
from conversations.core.usage import Usage
from conversations.providers.call_fragments import Call, add_fragment, own_fields

_GROWING_DETAIL_FIELDS = {"reasoning.text": "text", "reasoning.summary": "summary"}


def usage_of(given: Any) -> Usage:
    counts = given or {}
    cached = counts.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=counts.get("prompt_tokens") or 0,
        output_tokens=(counts.get("completion_tokens") or 0) + _reasoning_counted_apart(counts),
        cache_read_tokens=cached.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0,
        cache_write_tokens=cached.get("cache_write_tokens") or counts.get("cache_creation_input_tokens") or 0,
    )


def _reasoning_counted_apart(counts: Any) -> int:
    """xAI, and Gemini's compatible endpoint, have it in the total but not in the completion."""
    if not counts.get("prompt_tokens"):
        return 0
    rest = (
        (counts.get("total_tokens") or 0) - counts["prompt_tokens"] - (counts.get("completion_tokens") or 0)
    )
    stated = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return max(0, int(min(rest, stated or rest)))


class Output:
    """What the model produced: text, reasoning, signatures and tool calls."""

    def __init__(self, origin: str) -> None:
        self.has_begun = False
        self._origin = origin
        self._open_type: PartType | None = None
        self._calls: list[Call] = []
        self._half_character = ""
        self._texts: list[str] = []
        self._thought_signatures: list[str] = []
        self._reasoning_details: list[dict[str, Any]] = []
        self._reasoning_items: list[dict[str, Any]] = []

    @property
    def has_calls(self) -> bool:
        return bool(self._calls)

    @property
    def has_unfinished_call(self) -> bool:
        return any(call.arguments.strip() and not call.is_whole for call in self._calls)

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
        self._thought_signatures += own_fields(fields).get("thought_signatures") or ()
        for fragment in fields.get("tool_calls") or ():
            self.has_begun = True
            add_fragment(self._calls, fragment)
        if items := fields.get("reasoning_items"):
            self._reasoning_items += (dict(item) for item in items if item.get("encrypted_content"))

    def rest(self) -> Iterator[PartClosed | ToolCalled]:
        """What is whole only once the stream has ended."""
        of_calls = {call.data.get("thought_signature") for call in self._calls}
        of_text = [signature for signature in self._thought_signatures if signature not in of_calls]
        if of_text and self._open_type == "text":
            yield self._closed("text", thought_signature=of_text[-1])
        yield from self._close_details()
        if self._reasoning_items and self._calls:
            yield self._closed("reasoning", reasoning_items=self._reasoning_items)
        for call in self._calls:
            data = self._kept(call.data) if call.data else None
            arguments = _paired(call.arguments) if call.arguments.strip() else "{}"
            yield ToolCalled(ToolCall(id=call.id, name=call.name, arguments=arguments, provider_data=data))

    def _read_content(self, content: Any, part_type: PartType = "text") -> Iterator[PartEvent]:
        if isinstance(content, str):
            if part_type == "text" and self._open_type != "text":
                yield from self._close_details()
            if self._half_character or not content.isascii():
                content = self._whole_characters(content)
            if content:
                yield self._grown(part_type, content)
            return
        # Mistral's reasoning models send a list of blocks.
        for block in content:
            yield from self._read_content(block.get("thinking", ""), "reasoning")
            if "text" in block:
                yield from self._read_content(block["text"], part_type)

    def _whole_characters(self, text: str) -> str:
        """A server that counts in UTF-16 can put an emoji's halves in two chunks."""
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_character = text[:-1], text[-1]
        return _paired(text)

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


def _paired(text: str) -> str:
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
