"""Renders a running reply for one tab, a frame at a time."""

import time
from collections.abc import Sequence

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from conversations.core.parts import ToolCall, ToolResult
from conversations.core.transcript import STREAMED, Piece
from conversations.generation.following import ReplyFollower
from conversations.live.prose import LiveProse
from conversations.models import Turn
from conversations.notify import Message
from conversations.presenters.parts import ProseBlock, ToolBlock
from conversations.rendering.growing import Patch


class LiveReply:
    def __init__(self, reply: Turn) -> None:
        self.reply = reply
        self.follower = ReplyFollower(reply)
        # The prose blocks stay empty. They are sent as shells, which patches then fill.
        self._blocks: list[ProseBlock | ToolBlock] = []
        self._prose = LiveProse()
        self._rendered_at = 0.0
        self.heard_at = 0.0

    async def hear(self, frame: Message) -> list[str]:
        # What queued up behind a costly frame is dropped, and then asked for again in one piece.
        if self._prose.is_costly and frame["heard_at"] < self._rendered_at:
            return []
        if pieces := await self.follower.read_frame(frame):
            self.heard_at = time.monotonic()
        return await self.grow(pieces)

    async def grow(self, pieces: Sequence[Piece]) -> list[str]:
        """The HTML frames that add these pieces to the page."""
        blocks_changed, patches = False, ""
        for part_type, text in pieces:
            if part_type not in STREAMED:
                self._add_tool_part(part_type, text)
                blocks_changed = True
                continue
            if not self._blocks or self._blocks[-1].type != part_type:
                self._blocks.append(ProseBlock(part_type, ""))
                self._prose, blocks_changed = LiveProse(), True
            patches += "".join(map(self._swap, await self._prose.feed(text)))
            self._rendered_at = time.monotonic()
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
