"""Renders a running reply of a blind grid: only its text, and under its cell's key."""

from collections.abc import Sequence

from conversations.core.reply import Whole
from conversations.core.transcript import Piece
from conversations.live.reply import LiveReply
from conversations.models import Turn


class BlindReply(LiveReply):
    def __init__(self, reply: Turn, key: str, before: str) -> None:
        """`before` is the text of its earlier pieces."""
        super().__init__(Whole([reply]))
        self.name = key
        self._unsent = before
        self._has_text = self._is_apart = False

    async def grow(self, pieces: Sequence[Piece]) -> list[str]:
        new = ""
        for part_type, text in pieces:
            if part_type == "text":
                new += self._unsent + "\n\n" * self._is_apart + text
                self._unsent, self._has_text, self._is_apart = "", True, False
            else:
                self._is_apart = self._has_text
        patches = await self._patches(new, 0) if new else ""
        return [patches] if patches else []

    def preparing(self, label: str, fraction: float | None) -> list[str]:
        return []
