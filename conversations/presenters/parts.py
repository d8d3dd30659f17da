"""A reply's parts, as the blocks that a page shows."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.safestring import SafeString, mark_safe

from conversations.core.parts import Part, Reasoning, Text, ToolCall, ToolResult
from conversations.core.reply import Whole
from conversations.core.text import make_storable
from conversations.models import Turn
from conversations.rendering.workers import render_anywhere


@dataclass
class ProseBlock:
    type: str
    text: str
    seconds: float = 0

    @property
    def html(self) -> SafeString:
        return mark_safe(render_anywhere(self.text))


@dataclass
class ToolBlock:
    call: ToolCall
    result: ToolResult | None = None
    decision: str | None = None
    is_past: bool = False
    """It is in an earlier piece of its reply, so it cannot be running."""
    type = "tool"

    @property
    def problem(self) -> str:
        """In a word or two, why the result is an error."""
        if not (self.result and self.result.is_error):
            return ""
        if self.result.may_have_run:
            return "may have run"
        return {"denied": "denied", "cycle_limit": "not run", None: "failed"}[self.result.skipped]

    @property
    def arguments(self) -> str:
        return readable_json(self.call.arguments)


def blocks_of(parts: Sequence[Part], approvals: Mapping[str, str]) -> list[ProseBlock | ToolBlock]:
    """Neighbours of one type are joined and empty parts dropped, just as in a live reply's transcript."""
    blocks: list[ProseBlock | ToolBlock] = []
    # Two pieces of one reply may use the same id, so a result goes to the latest call.
    calls: dict[str, ToolBlock] = {}
    for part in parts:
        if isinstance(part, ToolCall):
            calls[part.id] = ToolBlock(part, decision=approvals.get(part.id))
            blocks.append(calls[part.id])
        elif isinstance(part, ToolResult) and part.call_id in calls:
            calls[part.call_id].result = part
        elif isinstance(part, Text | Reasoning) and part.text:
            block = blocks[-1] if blocks else None
            if not isinstance(block, ProseBlock) or block.type != part.type:
                blocks.append(block := ProseBlock(part.type, ""))
            block.text += part.text
            block.seconds += part.seconds or 0 if isinstance(part, Reasoning) else 0
    return blocks


def blocks_of_whole(whole: Whole[Turn]) -> list[ProseBlock | ToolBlock]:
    return [
        replace(block, is_past=piece is not whole.last) if isinstance(block, ToolBlock) else block
        for piece, parts in whole.mended
        for block in blocks_of(parts, piece.approvals)
    ]


def readable_json(text: str) -> str:
    try:
        return make_storable(json.dumps(json.loads(text), ensure_ascii=False, indent=2))
    except (ValueError, RecursionError):
        return text
