"""Takes up the jobs that commands left to the background, and those whose process has died."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

# Importing a module is what makes its kind of job known.
from conversations.actions import import_stages, jobs, leaving, pruning, redaction, split, trash  # noqa: F401
from conversations.generation.database import keeping_connection
from conversations.generation.repeating import repeat

_PAUSE_SECONDS = 0.5
# Their own, so that replies never wait for a thread.
_threads = ThreadPoolExecutor(max_workers=2, thread_name_prefix="job")


async def in_background(work: Callable[[], object]) -> None:
    await asyncio.get_running_loop().run_in_executor(_threads, keeping_connection, work)


async def keep_going() -> None:
    await repeat(partial(in_background, jobs.do_those_due), pause=_PAUSE_SECONDS)
