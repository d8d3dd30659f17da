"""Stored tool calls and results, made valid for whichever provider reads them next."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from pydantic_core import from_json

from conversations.context.provider_data import own_string, returned_call_fields
from conversations.core.parts import Part, ToolCall, ToolResult
from conversations.core.requests import Capabilities, Message

CANCELLED = "Cancelled: the reply was stopped before this call finished."
NO_OUTPUT = "(The tool gave no output.)"

# Anthropic's characters and OpenAI's length. LiteLLM reads what follows __thought__ as a signature.
_CALL_ID = re.compile(r"(?!.*__thought__)[a-zA-Z0-9_-]{1,40}")
_SHORT_CALL_ID = re.compile(r"[a-zA-Z0-9]{9}")


class ToolHistory:
    """Serves one request, in which no two calls may share an id."""

    def __init__(self, target: Capabilities) -> None:
        self._target = target
        self._ids: set[str] = set()

    def messages_for(
        self, cycle: Sequence[Part], pictures: Mapping[str, list[Message]]
    ) -> tuple[list[Message], list[Message]]:
        """The assistant's `tool_calls`, and the messages that answer them. `pictures` are by call id."""
        calls, results = [], []
        for call, outcome in _outcomes(cycle):
            function = {"name": _valid_name(call.name), "arguments": _valid_arguments(call.arguments)}
            sent = Message(id=self._new_id(call.id), type="function", function=function)
            sent |= returned_call_fields(call, self._target)
            if self._target.dialect == "gemini":
                if signature := own_string(call, self._target, "thought_signature"):
                    sent["provider_specific_fields"] = {"thought_signature": signature}
                outcome = _kept_as_text(outcome)
            calls.append(sent)
            blocks = call.id in pictures and [{"type": "text", "text": outcome}, *pictures[call.id]]
            results.append(Message(role="tool", tool_call_id=sent["id"], content=blocks or outcome))
        return calls, results

    def _new_id(self, stored: str) -> str:
        """Depends only on the calls before it, so that a longer history keeps its cached prefix."""
        valid = _SHORT_CALL_ID if self._target.short_call_ids else _CALL_ID
        call_id = stored
        while not valid.fullmatch(call_id) or call_id in self._ids:
            call_id = hashlib.sha256(f"{len(self._ids)} {call_id}".encode()).hexdigest()[:9]
        self._ids.add(call_id)
        return call_id


def calls_as_text(cycle: Sequence[Part]) -> list[str]:
    return [
        f"[The tool {call.name} was called with {call.arguments}, and returned: {outcome}]"
        for call, outcome in _outcomes(cycle)
    ]


def _outcomes(cycle: Sequence[Part]) -> list[tuple[ToolCall, str]]:
    results = {part.call_id: part for part in cycle if isinstance(part, ToolResult)}
    return [(part, _outcome(results.get(part.id))) for part in cycle if isinstance(part, ToolCall)]


def _outcome(result: ToolResult | None) -> str:
    if result is None:
        return CANCELLED
    text = result.text if result.text.strip() else NO_OUTPUT
    # OpenAI's format has no flag for it.
    return f"Error: {text}" if result.is_error and not text.lower().startswith("error") else text


def _kept_as_text(outcome: str) -> str:
    """For Gemini, LiteLLM would unpack a result that looks like JSON or like an image's data URL."""
    is_unpacked = outcome.lstrip().lower().startswith(("{", "data:"))
    return json.dumps({"content": outcome}, ensure_ascii=False) if is_unpacked else outcome


def _valid_name(name: str) -> str:
    """A model can call a tool by a name that it made up."""
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    return (name if re.match(r"[a-zA-Z_]", name) else f"_{name}")[:64]


def _valid_arguments(arguments: str) -> str:
    """Always a JSON object: as much of one as was written, or else one that quotes what was."""
    with suppress(ValueError):
        parsed = from_json(arguments.strip() or "{}", allow_inf_nan=False, allow_partial="trailing-strings")
        if isinstance(parsed, dict):
            return json.dumps(parsed, ensure_ascii=False, allow_nan=False)
    return json.dumps({"invalid_arguments": arguments}, ensure_ascii=False)
