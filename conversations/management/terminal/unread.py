"""What is left in a pipe when the chat ends."""

import os
import select
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import UnsupportedOperation

# A program that drives the chat may hold the pipe open, and wait for it to end.
_PATIENCE_SECONDS = 1
_MOST_CHARACTERS = 4096


def unread_lines() -> Iterator[str]:
    """Raises TimeoutError if the pipe falls silent without ending."""
    while line := _next_line():
        yield line


def _next_line() -> str:
    try:
        descriptor = sys.stdin.fileno()
    except UnsupportedOperation:
        return sys.stdin.readline(_MOST_CHARACTERS)
    # `select` alone would miss what Python has buffered.
    if line := _line_at_hand(descriptor):
        return line
    if not select.select([descriptor], [], [], _PATIENCE_SECONDS)[0]:
        raise TimeoutError
    return _line_at_hand(descriptor)


def _line_at_hand(descriptor: int) -> str:
    was_blocking = os.get_blocking(descriptor)
    os.set_blocking(descriptor, False)
    try:
        with suppress(BlockingIOError):
            return sys.stdin.readline(_MOST_CHARACTERS)
        return ""
    finally:
        os.set_blocking(descriptor, was_blocking)
