"""Keeps a restore and the servers that use the same data folder apart."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings

from conversations.core.errors import Conflict


def serving() -> AbstractContextManager[None]:
    return _holding(fcntl.LOCK_SH, "A backup is being restored. Start the server when that has ended.")


def no_server_running() -> AbstractContextManager[None]:
    return _holding(fcntl.LOCK_EX, "A server is using this data folder. Stop it, then restore.")


@contextmanager
def _holding(kind: int, otherwise: str) -> Iterator[None]:
    with (settings.DATA_DIR / "serving.lock").open("a+") as file:
        try:
            fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(otherwise) from None
        yield
