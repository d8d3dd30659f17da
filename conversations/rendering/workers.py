"""Renders long or costly markdown in child processes, where it cannot hold the server's GIL."""

import html
import logging
import pickle
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from conversations.outside.pool import WorkerFailed, run_in_pool, submit_to_pool
from conversations.rendering.blocks import Block
from conversations.rendering.growing import GrowingMarkdown, Patch
from conversations.rendering.markdown import render_markdown
from conversations.rendering.sanitiser import safe_html

MOST_CHARACTERS_HERE = 20_000
MOST_SECONDS = 60.0

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


def render_anywhere(text: str, render: Callable[[str], str] = render_markdown) -> str:
    return run_anywhere(
        partial(render, text), [text], otherwise=lambda: safe_html([Block("pre", html.escape(text))])
    )


def run_anywhere(
    work: Callable[[], Result], texts: Iterable[str], *, otherwise: Callable[[], Result]
) -> Result:
    """In a worker, if the texts that it reads are long."""
    if sum(map(len, texts)) <= MOST_CHARACTERS_HERE:
        return work()
    try:
        return run_in_pool(work, seconds=MOST_SECONDS)
    except WorkerFailed as error:
        # One such text must not keep its whole conversation from opening.
        logger.warning("A text could not be rendered, and is shown as written", extra={"cause": str(error)})
        return otherwise()


def feed_elsewhere(pickled: bytes, text: str) -> Future[tuple[bytes, list[Patch]]]:
    """Takes and gives a pickled `GrowingMarkdown`, which the server then need never unpack."""
    return submit_to_pool(_feed, pickled, text, seconds=MOST_SECONDS)


def _feed(pickled: bytes, text: str) -> tuple[bytes, list[Patch]]:
    markdown: GrowingMarkdown = pickle.loads(pickled)
    patches = markdown.feed(text)
    return pickle.dumps(markdown), patches
