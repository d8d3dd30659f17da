"""Renders a running reply for one tab, a frame at a time."""

import asyncio
import time
from collections.abc import Sequence

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from conversations.core.parts import ToolCall, ToolResult
from conversations.core.transcript import STREAMED, Piece
from conversations.generation.following import ReplyFollower
from conversations.models import Turn
from conversations.presenters.parts import ProseBlock, ToolBlock
from conversations.rendering.growing import GrowingMarkdown, Patch

# Rendering more than this at once, or anything that has proved slow, would hold up everyone else's frames.
_MOST_CHARACTERS_ON_LOOP = 2000
_MOST_SECONDS_ON_LOOP = 0.02


class LiveReply:
    def __init__(self, reply: Turn) -> None:
        self.reply = reply
        self.follower = ReplyFollower(reply)
        # The prose blocks stay empty. They are sent as shells, which patches then fill.
        self._blocks: list[ProseBlock | ToolBlock] = []
        self._markdown = GrowingMarkdown()
        self._last_cost = 0.0
        self.heard_at = 0.0

    async def frames_for(self, pieces: Sequence[Piece], *, heard: bool = False) -> list[str]:
        """The HTML frames that add these pieces to the page."""
        if not pieces:
            return []
        if heard:
            self.heard_at = time.monotonic()
        is_long = sum(len(text) for _, text in pieces) > _MOST_CHARACTERS_ON_LOOP
        if is_long or self._last_cost > _MOST_SECONDS_ON_LOOP:
            return await asyncio.to_thread(self._timed_growth, pieces)
        return self._timed_growth(pieces)

    def _timed_growth(self, pieces: Sequence[Piece]) -> list[str]:
        started = time.thread_time()
        frames = self._grow(pieces)
        self._last_cost = time.thread_time() - started
        return frames

    def _grow(self, pieces: Sequence[Piece]) -> list[str]:
        blocks_changed, patches = False, ""
        for part_type, text in pieces:
            if part_type not in STREAMED:
                self._add_tool_part(part_type, text)
                blocks_changed = True
                continue
            if not self._blocks or self._blocks[-1].type != part_type:
                self._blocks.append(ProseBlock(part_type, ""))
                self._markdown, blocks_changed = GrowingMarkdown(), True
            patches += "".join(map(self._swap, self._markdown.feed(text)))
        # htmx finds all of a frame's targets before it swaps any, so new blocks need a frame of their own.
        frames = [self._body()] if blocks_changed else []
        return [*frames, patches] if patches else frames

    def preparing(self, label: str, fraction: float | None) -> list[str]:
        return [self._body(label=label, fraction=fraction)]

    def _add_tool_part(self, part_type: str, text: str) -> None:
        if part_type == "tool_call":
            call = ToolCall.model_validate_json(text)
            self._blocks.append(ToolBlock(call, decision=self.reply.approvals.get(call.id)))
            return
        result = ToolResult.model_validate_json(text)
        for block in self._blocks:
            if isinstance(block, ToolBlock) and block.call.id == result.call_id:
                block.result = result

    def _body(self, **preparing: object) -> str:
        context = {"turn": self.reply, "blocks": self._blocks, "preparing": preparing}
        return render_to_string("live/body.html", context)

    def _swap(self, patch: Patch) -> str:
        return format_html(
            '<hx-partial hx-target="#part-{}-{}" hx-swap="patch at:/{} keep:{}">{}</hx-partial>',
            self.reply.id,
            len(self._blocks) - 1,
            "/".join(map(str, patch.path)),
            patch.keep,
            mark_safe(patch.html),
        )
