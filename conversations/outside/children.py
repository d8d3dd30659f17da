"""Starts a Python module in a child process, with one of the `environments`."""

import subprocess
import sys
from collections.abc import Sequence

from conversations.outside.environments import Environment

Child = subprocess.Popen[bytes]


class ChildFailed(Exception):
    """Its text is the last line of the child's error output, which may quote what the child was given."""


def run_module(
    command: Sequence[str],
    environment: Environment,
    *,
    given: bytes = b"",
    seconds: float | None = None,
    shares_log: bool = False,
) -> bytes:
    """Waits, and returns its standard output. Raises `ChildFailed`, or `TimeoutError` after killing it."""
    try:
        child = subprocess.run(
            [sys.executable, "-m", *command],
            env=environment,
            input=given,
            stdout=subprocess.PIPE,
            stderr=None if shares_log else subprocess.PIPE,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    if child.returncode:
        raise ChildFailed((child.stderr or b"").decode(errors="replace").strip().rpartition("\n")[2])
    return child.stdout


def start_module(command: Sequence[str], environment: Environment) -> Child:
    """For a lasting child that is spoken to through its standard input and output."""
    return subprocess.Popen(
        [sys.executable, "-m", *command],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
