"""Signatures and the like, which go back only to the provider that made them."""

from collections.abc import Sequence
from typing import Any

from conversations.core.parts import Part, ProviderPart, Reasoning, Text, ToolCall
from conversations.core.requests import Capabilities, Message


def is_foreign(part: ProviderPart, target: Capabilities) -> bool:
    return bool(part.provider_data) and not _own_data(part, target)


def own_string(part: ProviderPart, target: Capabilities, name: str) -> str:
    """Imported turns can hold anything, so the type is checked."""
    value = _own_data(part, target).get(name)
    return value if isinstance(value, str) else ""


def returned_fields(cycle: Sequence[Part], target: Capabilities, under_way: bool) -> Message:
    """What to add to the assistant's message for one cycle."""
    if target.binds_reasoning and not under_way:
        return {}
    reasoning = [part for part in cycle if isinstance(part, Reasoning)]
    fields: Message = {}
    if target.dialect == "anthropic":
        fields["thinking_blocks"] = [block for part in reasoning if (block := _thinking_block(part, target))]
    elif target.dialect == "gemini":
        texts = [part for part in cycle if isinstance(part, Text) and part.text.strip()]
        if signature := texts and own_string(texts[-1], target, "thought_signature"):
            fields["provider_specific_fields"] = {"thought_signatures": [signature]}
    else:
        stored = [_own_data(part, target).get("reasoning_details") for part in reasoning]
        fields["reasoning_details"] = [each for some in stored if isinstance(some, list) for each in some]
        if under_way:
            # Only within a tool loop, since a later turn may go to chat completions, which refuses them.
            items = [_own_data(part, target).get("reasoning_items") for part in reasoning]
            fields["reasoning_items"] = [each for some in items if isinstance(some, list) for each in some]
        if target.echoes_reasoning and any(isinstance(part, ToolCall) for part in cycle):
            # Unsigned reasoning names no origin, so only this reply's is known to be the model's own.
            own = "".join(part.text for part in reasoning) if under_way else ""
            fields["reasoning_content"] = own or " "
    return {name: value for name, value in fields.items() if value}


def returned_call_fields(call: ToolCall, target: Capabilities) -> Message:
    """Gemini's compatible endpoint refuses a call that comes back without the signature in here."""
    extra = _own_data(call, target).get("extra_content")
    return {"extra_content": extra} if isinstance(extra, dict) else {}


def _thinking_block(part: Reasoning, target: Capabilities) -> Message | None:
    if redacted := own_string(part, target, "redacted"):
        return {"type": "redacted_thinking", "data": redacted}
    if signature := own_string(part, target, "signature"):
        return {"type": "thinking", "thinking": part.text, "signature": signature}
    return None


def _own_data(part: ProviderPart, target: Capabilities) -> dict[str, Any]:
    data = part.provider_data or {}
    return data if data.get("origin") == target.origin else {}
