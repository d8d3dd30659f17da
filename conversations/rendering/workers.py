"""Renders long or costly markdown in child processes, where it cannot hold the server's GIL."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import ParamSpec, TypeVar

from conversations.rendering.growing import GrowingMarkdown, Patch
from conversations.rendering.markdown import render_markdown

P = ParamSpec("P")
T = TypeVar("T")

MOST_CHARACTERS_HERE = 20_000
_WORKERS = 2

_pool: ProcessPoolExecutor | None = None
_lock = threading.Lock()


def render_anywhere(text: str) -> str:
    if len(text) <= MOST_CHARACTERS_HERE:
        return render_markdown(text)
    return _submit(render_markdown, text).result()


def feed_elsewhere(pickled: bytes, text: str) -> Future[tuple[bytes, list[Patch]]]:
    """Takes and gives a pickled `GrowingMarkdown`, which the server then need never unpack."""
    return _submit(_feed, pickled, text)


def shut_down() -> None:
    """Without waiting for what they are in the middle of."""
    for worker in multiprocessing.active_children():
        worker.kill()


def _feed(pickled: bytes, text: str) -> tuple[bytes, list[Patch]]:
    markdown: GrowingMarkdown = pickle.loads(pickled)
    patches = markdown.feed(text)
    return pickle.dumps(markdown), patches


def _submit(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    global _pool
    with _lock:
        # The death of one worker breaks its pool for good.
        with suppress(BrokenProcessPool):
            if _pool:
                return _pool.submit(work, *args, **kwargs)
        _pool = ProcessPoolExecutor(_WORKERS, multiprocessing.get_context("spawn"), _become_a_worker)
        return _pool.submit(work, *args, **kwargs)


def _become_a_worker() -> None:
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()


def _end_with_the_server() -> None:
    """Nothing else would end a worker whose server was killed."""
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
