"""Keeps a restore and all else that uses the same data folder apart."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings

from conversations.core.errors import Conflict


def no_restore_running() -> AbstractContextManager[None]:
    return _holding(fcntl.LOCK_SH, "A backup is being restored. Try again when that has ended.")


def nothing_else_running() -> AbstractContextManager[None]:
    return _holding(
        fcntl.LOCK_EX, "A server is using this data folder, or a command is. Stop it, then restore."
    )


@contextmanager
def _holding(kind: int, otherwise: str) -> Iterator[None]:
    with (settings.DATA_DIR / "serving.lock").open("a+") as file:
        try:
            fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(otherwise) from None
        yield
