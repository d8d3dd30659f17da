"""Turns one block of a running reply into patches, in the place where that holds up nobody else."""

import asyncio
import pickle
import time

from conversations.core.reply import Piece, join_texts
from conversations.core.seams import SEAM_LENGTH
from conversations.rendering.growing import GrowingMarkdown, Patch
from conversations.rendering.workers import MOST_CHARACTERS_HERE, feed_elsewhere

_MOST_CHARACTERS_ON_LOOP, _MOST_SECONDS_ON_LOOP = 2000, 0.02
# Enough to load a lexer, and to catch up with a long reply.
_MOST_SECONDS_IN_SLOW_FRAMES = 0.5


class LiveProse:
    """On the event loop as a rule, in a thread after a slow frame, and in a worker once those add up."""

    def __init__(self) -> None:
        self._markdown: GrowingMarkdown | bytes = GrowingMarkdown()
        self._was_slow = False
        self._slow_seconds = 0.0

    @property
    def is_costly(self) -> bool:
        return isinstance(self._markdown, bytes)

    async def feed(self, text: str) -> list[Patch]:
        markdown = self._markdown
        if isinstance(markdown, GrowingMarkdown):
            if len(text) <= MOST_CHARACTERS_HERE and self._slow_seconds <= _MOST_SECONDS_IN_SLOW_FRAMES:
                if self._was_slow or len(text) > _MOST_CHARACTERS_ON_LOOP:
                    return await asyncio.to_thread(self._timed_feed, markdown, text)
                return self._timed_feed(markdown, text)
            markdown = await asyncio.to_thread(pickle.dumps, markdown)
        self._markdown, patches = await asyncio.wrap_future(feed_elsewhere(markdown, text))
        return patches

    def _timed_feed(self, markdown: GrowingMarkdown, text: str) -> list[Patch]:
        started = time.thread_time()
        patches = markdown.feed(text)
        seconds = time.thread_time() - started
        self._was_slow = seconds > _MOST_SECONDS_ON_LOOP
        self._slow_seconds += seconds * self._was_slow
        return patches


class CarriedProse(LiveProse):
    """A block that an earlier piece began. The first words after the seam may change how the two join."""

    def __init__(self, before: str, earlier: Piece) -> None:
        super().__init__()
        self._before, self._earlier = before, earlier
        self._after = self._shown = ""

    async def feed(self, text: str) -> list[Patch]:
        if len(self._after) >= SEAM_LENGTH:
            return await super().feed(text)
        self._after += text
        joined = join_texts(self._before, self._earlier, self._after, is_whole=False)
        if not joined.startswith(self._shown):
            self._markdown, self._shown = GrowingMarkdown(), ""
        new, self._shown = joined[len(self._shown) :], joined
        return await super().feed(new) if new else []
