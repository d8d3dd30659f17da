import asyncio
from itertools import pairwise

import pytest

from conversations.core.events import PartGrew
from conversations.providers.batching import in_batches
from tests.providers.calls import events_of, joined


def as_text(chunk):
    return [PartGrew("text", chunk)]


async def test_a_burst_of_chunks_gives_other_tasks_a_turn_after_every_ten():
    taken, counts_seen = [], [0]

    async def burst():
        for _ in range(500):
            taken.append("x")
            yield "x"

    reading = asyncio.create_task(events_of(in_batches(burst(), as_text, 60)))
    while not reading.done():
        counts_seen.append(len(taken))
        await asyncio.sleep(0)
    assert max(after - before for before, after in pairwise(counts_seen)) == 10
    assert joined(reading.result()) == "x" * 500
    assert len(reading.result()) < 100


async def test_all_that_came_before_an_error_is_passed_on_first():
    async def breaking():
        for number in range(60):
            await asyncio.sleep(0)
            yield f"{number} "
        raise ConnectionError

    events = []
    with pytest.raises(ConnectionError):  # noqa: PT012
        async for event in in_batches(breaking(), as_text, 60):
            events.append(event)
    assert joined(events).split() == [str(number) for number in range(60)]
