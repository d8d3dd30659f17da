"""Holds the parts that a script wrote to the rules that a reply's own parts follow."""

from collections.abc import Sequence

from conversations.core.errors import Invalid
from conversations.core.nesting import MOST_LEVELS, is_deeper_than
from conversations.core.parts import Part, ToolCall, ToolResult, dump_parts, split_into_cycles
from conversations.core.text import is_storable_json
from conversations.core.vocabulary import Role

_ALLOWED = {
    Role.USER: ("text", "image", "file"),
    Role.ASSISTANT: ("text", "image", "file", "reasoning", "tool_call", "tool_result"),
    Role.NOTE: ("text",),
}


def checked_parts(role: Role, parts: Sequence[Part]) -> list[Part]:
    for part in parts:
        if part.type not in _ALLOWED[role]:
            raise Invalid(f"A {role}'s turn cannot have a part of type {part.type}.")
        if is_deeper_than(MOST_LEVELS, getattr(part, "provider_data", None)):
            raise Invalid(f"A part's provider_data is nested more than {MOST_LEVELS} levels deep.")
    if not is_storable_json(dump_parts(parts)):
        raise Invalid("A part holds a NUL character, half of a surrogate pair, NaN or Infinity.")
    taken: set[str] = set()
    return [part for cycle in split_into_cycles(parts) for part in _paired(cycle, taken)]


def _paired(cycle: Sequence[Part], taken: set[str]) -> list[Part]:
    """Some providers use a call's id again, so a repeat is renamed, along with its result."""
    unanswered: dict[str, list[str]] = {}
    paired = []
    for part in cycle:
        if isinstance(part, ToolCall):
            call_id = part.id
            while call_id in taken:
                call_id += f"_{len(taken) + 1}"
            taken.add(call_id)
            unanswered.setdefault(part.id, []).append(call_id)
            part = part.model_copy(update={"id": call_id})
        elif isinstance(part, ToolResult):
            if not unanswered.get(part.call_id):
                raise Invalid(f"The tool result for {part.call_id!r} follows no open call with that id.")
            part = part.model_copy(update={"call_id": unanswered[part.call_id].pop(0)})
        paired.append(part)
    return paired
