import asyncio

from conversations.core.pace import QUICKEST_SECONDS, SLOWEST_SECONDS, Pace


def test_it_slows_while_the_process_is_busy_and_recovers_at_once_when_it_is_idle():
    pace = Pace()
    pace.adjust(0.6, 0.6)
    assert pace.seconds == QUICKEST_SECONDS
    for _ in range(20):
        pace.adjust(1, 1)
    assert pace.seconds == SLOWEST_SECONDS
    pace.adjust(0.6, 0.6)
    assert pace.seconds == SLOWEST_SECONDS
    pace.adjust(0.02, 0.02)
    assert pace.seconds == QUICKEST_SECONDS


async def test_a_waiter_that_is_cancelled_does_not_take_the_beat_from_the_others():
    pace = Pace()
    first, second = asyncio.create_task(pace.next_beat()), asyncio.create_task(pace.next_beat())
    await asyncio.sleep(0)
    first.cancel()
    await asyncio.wait_for(second, 60)
    assert (first.cancelled(), second.cancelled()) == (True, False)


def test_a_job_in_another_thread_does_not_slow_the_frames():
    pace = Pace()
    pace.adjust(1.0, 0.05)
    assert pace.is_quickest
