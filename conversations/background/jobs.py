"""Takes up the jobs that commands left to the background, and those whose process has died."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from conversations.actions import jobs
from conversations.background.repeating import repeat
from conversations.db.connections import in_database, keeping_connection

_PAUSE_SECONDS = 0.5
# So that a long one does not hold up everyone else's.
_JOBS_AT_ONCE = 3
# Their own, so that replies never wait for a thread.
_threads = ThreadPoolExecutor(max_workers=_JOBS_AT_ONCE + 1, thread_name_prefix="job")


async def in_background(work: Callable[[], object]) -> None:
    await asyncio.get_running_loop().run_in_executor(_threads, keeping_connection, work)


async def keep_going() -> None:
    working: list[Future[None]] = []

    async def add_a_worker() -> None:
        for ended in [each for each in working if each.done()]:
            working.remove(ended)
            ended.result()
        if len(working) < _JOBS_AT_ONCE and await in_database(jobs.those_due().exists):
            working.append(_threads.submit(keeping_connection, jobs.do_those_due))

    await repeat(add_a_worker, pause=_PAUSE_SECONDS)
