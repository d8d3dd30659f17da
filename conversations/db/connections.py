"""Runs database work for async code."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection

from conversations import metrics

P = ParamSpec("P")
T = TypeVar("T")

OUTAGE = (OperationalError, InterfaceError)
"""The database is down, full or locked, and the same work may succeed later."""

# Channels' own helper sends every socket and reply through one thread, and reconnects on each call.
_threads = ThreadPoolExecutor(max_workers=4, thread_name_prefix="database")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    call = partial(keeping_connection, work, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(_threads, call)


def keeping_connection(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For a thread that lives on. Its connection is checked first, as the database may have restarted."""
    connection.health_check_done = False
    try:
        return work(*args, **kwargs)
    except Error as error:
        metrics.DATABASE_ERRORS.inc(isinstance(error, OUTAGE))
        connection.close()
        raise
