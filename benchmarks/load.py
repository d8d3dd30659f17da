"""Many people streaming at once, each over a websocket of their own."""

import asyncio
import math
import statistics
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from benchmarks.paced_provider import Order
from benchmarks.prose import FIRST_WORD
from benchmarks.site import Chat, Site

# It has no first word, so that the page of the next reply cannot seem to show that one's.
GREETING = Order(20, "greeting", rate=1000)
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Stream:
    first_token_seconds: float
    seconds: float
    longest_gap_seconds: float
    frames: int


@dataclass(frozen=True)
class Load:
    order: Order
    streams: list[Stream]
    failures: int
    cpu_seconds: float
    memory_bytes: int

    @property
    def cpu_per_thousand_tokens(self) -> float:
        """A send that failed counts as served, which can only favour the app that failed it."""
        return self.cpu_seconds / ((len(self.streams) + self.failures) * self.order.tokens) * 1000

    @property
    def median_first_token_seconds(self) -> float:
        waits = [stream.first_token_seconds for stream in self.streams]
        return statistics.median(waits + [math.inf] * self.failures)

    @property
    def frames_a_second(self) -> float:
        return statistics.median(stream.frames for stream in self.streams) / self.order.seconds


async def stream(chat: Chat, order: Order, after_seconds: float = 0) -> Stream:
    await asyncio.sleep(after_seconds)
    started, first, last, gap, frames = time.monotonic(), 0.0, 0.0, 0.0, 0
    async with asyncio.timeout(order.seconds * 3 + _PATIENCE_SECONDS):
        async for frame in chat.say(order.prompt):
            now = time.monotonic()
            if first:
                last, gap, frames = now, max(gap, now - last), frames + bool(frame)
            elif FIRST_WORD in frame or order.shape not in ("prose", "code"):
                first = last = now
    if not first:
        raise RuntimeError("The first word never came")
    return Stream(first - started, time.monotonic() - started, gap, frames)


async def load(site: Site, users: Sequence[Any], order: Order, spread_seconds: float = 0) -> Load:
    """Each has a chat of one exchange open, and sends its second message."""
    async with AsyncExitStack() as stack:
        chats = [await stack.enter_async_context(site.chat(user)) for user in users]
        for first in range(0, len(chats), 3):
            await asyncio.gather(*(stream(chat, GREETING) for chat in chats[first : first + 3]))
        await asyncio.sleep(2)
        before, step = site.server.cpu_seconds, spread_seconds / len(users)
        sends = (stream(chat, order, number * step) for number, chat in enumerate(chats))
        results = await asyncio.gather(*sends, return_exceptions=True)
        cpu_seconds = site.server.cpu_seconds - before
    streams = [result for result in results if isinstance(result, Stream)]
    for problem in {
        f"{type(result).__name__} {result}"[:100] for result in results if not isinstance(result, Stream)
    }:
        print(f"A send to {site.name} failed: {problem}")
    return Load(order, streams, len(results) - len(streams), cpu_seconds, site.server.memory_bytes)
