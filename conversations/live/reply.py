"""Renders a running reply for one tab, a frame at a time."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from conversations.core.parts import File, ToolCall, ToolResult
from conversations.core.reply import Whole, split_off_last_text
from conversations.core.transcript import STREAMED, Piece
from conversations.generation.following import ReplyFollower
from conversations.live.prose import CarriedProse, LiveProse
from conversations.models import Turn
from conversations.notify import Message
from conversations.presenters.parts import (
    Block,
    ProseBlock,
    ToolBlock,
    add_file,
    blocks_of_whole,
    file_address,
)
from conversations.presenters.pieces import shown_with_last
from conversations.rendering.growing import Patch

PATCH_START = '<hx-partial hx-target="#part-'


class LiveReply:
    def __init__(self, whole: Whole[Turn]) -> None:
        shown = shown_with_last(whole).pieces
        self.reply = reply = whole.last
        self.name = str(reply.id)
        """What the page calls it."""
        self.follower = ReplyFollower(reply)
        # The prose blocks stay empty. They are sent as shells, which patches then fill.
        self._blocks: list[Block] = []
        # The text in which the earlier pieces end, until this one takes it up. Its reasoning goes above.
        self._cut: tuple[str, Turn] | None = None
        if shown[:-1]:
            self._start_below(Whole(shown[:-1]))
        self._first_own = len(self._blocks)
        self._prose = LiveProse()
        self._undrawn: list[Piece] = []
        self._rendered_at = 0.0
        self.heard_at = 0.0

    async def hear(self, frame: Message) -> None:
        # What queued up behind a costly frame is dropped, and then asked for again in one piece.
        if self._prose.is_costly and frame["heard_at"] < self._rendered_at:
            return
        if pieces := await self.follower.read_frame(frame):
            self.heard_at = time.monotonic()
        self._keep(pieces)

    def read(self, stored: Turn) -> None:
        self._keep(self.follower.read_stored(stored))

    async def draw(self) -> list[str]:
        """All that it has heard or read since the last time."""
        pieces, self._undrawn = self._undrawn, []
        return await self.grow(pieces)

    def _keep(self, pieces: Sequence[Piece]) -> None:
        for part_type, text in pieces:
            if part_type in STREAMED and self._undrawn and self._undrawn[-1][0] == part_type:
                self._undrawn[-1] = (part_type, self._undrawn[-1][1] + text)
            else:
                self._undrawn.append((part_type, text))

    async def grow(self, pieces: Sequence[Piece]) -> list[str]:
        """The HTML frames that add these pieces to the page."""
        blocks_changed, patches = False, ""
        for part_type, text in pieces:
            if part_type not in STREAMED:
                if self._cut:
                    self._open("text")
                self._add_whole_part(part_type, text)
                blocks_changed = True
                continue
            if len(self._blocks) == self._first_own or self._blocks[-1].type != part_type:
                self._open(part_type)
                blocks_changed = True
                if self._cut:
                    patches += self._swaps(await LiveProse().feed(self._cut[0]), len(self._blocks))
            patches += await self._patches(text, len(self._blocks) - 1)
        # htmx finds all of a frame's targets before it swaps any, so new blocks need a frame of their own.
        frames = [self._body()] if blocks_changed else []
        return [*frames, patches] if patches else frames

    def preparing(self, label: str, fraction: float | None) -> list[str]:
        return [self._body(label=label, fraction=fraction)]

    async def _patches(self, text: str, index: int) -> str:
        swaps = self._swaps(await self._prose.feed(text), index)
        self._rendered_at = time.monotonic()
        return swaps

    def _start_below(self, above: Whole[Turn]) -> None:
        """The page already has the earlier pieces' words, and a shell leaves them as they are."""
        for block in blocks_of_whole(above):
            if isinstance(block, ToolBlock):
                block.is_past = True
            self._blocks.append(replace(block, text="") if isinstance(block, ProseBlock) else block)
        if cut := split_off_last_text(above.mended[-1][1])[1]:
            self._cut = (cut, above.last)
            self._blocks.pop()

    def _open(self, part_type: str) -> None:
        self._blocks.append(ProseBlock(part_type, ""))
        if self._cut and part_type == "text":
            self._prose, self._cut = CarriedProse(*self._cut), None
        else:
            self._prose = LiveProse()

    def _add_whole_part(self, part_type: str, text: str) -> None:
        address_of = partial(file_address, self.reply)
        if part_type in ("image", "file"):
            own = self._blocks[self._first_own :]
            add_file(own, File.model_validate_json(text), address_of)
            self._blocks[self._first_own :] = own
            return
        if part_type == "tool_call":
            call = ToolCall.model_validate_json(text)
            self._blocks.append(ToolBlock(call, decision=self.reply.approvals.get(call.id)))
            return
        result = ToolResult.model_validate_json(text)
        for block in self._blocks[self._first_own :]:
            if isinstance(block, ToolBlock) and block.call.id == result.call_id:
                block.answer(result, address_of)

    def _body(self, **preparing: object) -> str:
        blocks = [*self._blocks, ProseBlock("text", "")] if self._cut else self._blocks
        context = {"turn": self.reply, "blocks": blocks, "preparing": preparing}
        return render_to_string("live/body.html", context)

    def _swaps(self, patches: Sequence[Patch], index: int) -> str:
        return "".join(self._swap(patch, index) for patch in patches)

    def _swap(self, patch: Patch, index: int) -> str:
        return format_html(
            PATCH_START + '{}-{}" hx-swap="patch at:/{} keep:{}">{}</hx-partial>',
            self.name,
            index,
            "/".join(map(str, patch.path)),
            patch.keep,
            mark_safe(patch.html),
        )
