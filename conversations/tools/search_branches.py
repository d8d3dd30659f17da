"""The tool with which a model searches and reads the branches that it cannot otherwise see."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from conversations.core.requests import ToolSpec
from conversations.tools.path import Listing, Reading
from conversations.tools.protocol import Asker, Effect, ToolOutput

_MOST_READ = 8000


class _Arguments(BaseModel, coerce_numbers_to_str=True):
    """Models fill the fields that they do not need with null, zero or nothing."""

    query: str | None = None
    turn: int | None = Field(None, ge=0, lt=2**31)
    start: int | None = Field(None, ge=0)


class SearchBranches:
    effect = Effect.NONE
    spec = ToolSpec(
        name="search_branches",
        description=(
            "Searches and reads the other branches of this conversation, which you cannot otherwise see. "
            "Give query to find turns, turn to read one, or neither to list where the other branches end."
        ),
        input_schema={
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "A few keywords. A turn must have all of them."},
                "turn": {"type": "integer", "description": "A turn's number, from an earlier result."},
                "start": {"type": "integer", "description": "In a long turn, the character to read from."},
            },
        },
    )

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput:
        try:
            asked = _Arguments.model_validate(arguments)
        except ValidationError:
            return ToolOutput.error('Give "query" as text, or "turn" and "start" as whole numbers.')
        if asked.turn:
            if reading := await asker.path.read_other(asked.turn):
                return ToolOutput.saying(_written_out(reading, asked.start or 0))
            return ToolOutput.error(f"No other branch has a turn {asked.turn}.")
        if asked.query and asked.query.strip():
            found = _listed("Matches on other branches", await asker.path.search_others(asked.query))
            return ToolOutput.saying(
                found or "No turn on another branch has all those words. Try fewer, or others."
            )
        ends = _listed("Other branches end at", await asker.path.other_ends())
        return ToolOutput.saying(ends or "This conversation has no other branches.")


def _listed(heading: str, listing: Listing) -> str:
    shown = len(listing.excerpts)
    count = f" ({shown} of {listing.total})" if shown < listing.total else ""
    lines = [f"Turn {excerpt.number} ({excerpt.role}): {excerpt.text}" for excerpt in listing.excerpts]
    return "\n".join([f"{heading}{count}:", *lines]) if lines else ""


def _written_out(reading: Reading, start: int) -> str:
    turn, end = reading.turn, start + _MOST_READ
    sections = [
        _listed("Before it on its branch, in brief", reading.earlier),
        f"Turn {turn.number} ({turn.role}):\n{turn.text[start:end]}",
        f"[It has {len(turn.text)} characters. Read on with start={end}.]" if end < len(turn.text) else "",
        _listed("Directly after it, in brief", reading.children),
    ]
    return "\n\n".join(filter(None, sections))
