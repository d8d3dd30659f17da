"""Passes a stream's output on in batches, since what follows costs as much for one token as for many."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from conversations.core.events import PartEvent, PartGrew
from conversations.core.pace import pace

# A reply's first reads wait for no beat, so that it starts at once.
_EAGER_READS, _EAGER_READS_WHEN_BUSY = 20, 1
_CHUNKS_BETWEEN_PAUSES = 10


def may_read_at_once(reads_so_far: int) -> bool:
    return reads_so_far <= (_EAGER_READS if pace.is_quickest else _EAGER_READS_WHEN_BUSY)


def joined(events: Iterable[PartEvent]) -> Iterator[PartEvent]:
    for growing, run in groupby(events, key=lambda event: isinstance(event, PartGrew) and event.type):
        if growing:
            yield PartGrew(growing, "".join(event.text for event in run if isinstance(event, PartGrew)))
        else:
            yield from run


async def in_batches(
    chunks: AsyncIterable[Any], read: Callable[[Any], Iterable[PartEvent]], silence_seconds: float
) -> AsyncGenerator[PartEvent, None]:
    """For chunks that can only be taken one at a time. The output before an error comes first."""
    unsent: list[PartEvent] = []
    has_news = asyncio.Event()

    async def gather() -> None:
        count = 0
        async for chunk in chunks:
            unsent.extend(read(chunk))
            has_news.set()
            # Chunks that are already buffered never wait, so a burst would hold up everyone else.
            if (count := count + 1) % _CHUNKS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)

    gathering, reads = asyncio.create_task(gather()), 0
    gathering.add_done_callback(lambda _: has_news.set())
    try:
        while unsent or not gathering.done():
            async with asyncio.timeout(silence_seconds):
                await has_news.wait()
            has_news.clear()
            batch = list(joined(unsent))
            unsent.clear()
            for event in batch:
                yield event
            reads += bool(batch)
            if batch and not (gathering.done() or may_read_at_once(reads)):
                await pace.next_beat()
        gathering.result()
    finally:
        gathering.cancel()
        await asyncio.gather(gathering, return_exceptions=True)
