"""Long replies are rendered in worker processes, with the same result."""

from itertools import pairwise
from random import Random

from conversations.live.prose import LiveProse
from conversations.rendering import workers
from conversations.rendering.growing import GrowingMarkdown
from conversations.rendering.markdown import render_markdown
from conversations.rendering.workers import MOST_CHARACTERS_HERE, render_anywhere
from tests.rendering import samples


async def test_a_reply_that_moves_to_a_worker_gets_the_same_patches():
    code = samples.code(Random(1), 2000)
    cuts = [0, 50, 3000, 3000 + MOST_CHARACTERS_HERE + 1, 3000 + MOST_CHARACTERS_HERE + 60]
    assert len(code) > cuts[-1]
    here, moving = GrowingMarkdown(), LiveProse()
    for start, stop in pairwise(cuts):
        assert await moving.feed(code[start:stop]) == here.feed(code[start:stop])
    assert moving.is_costly


def test_a_long_text_renders_the_same_and_one_that_overruns_is_shown_as_written(monkeypatch):
    text = "A **bold** <b>word.\n\n" * 2000
    assert render_anywhere(text) == render_markdown(text)
    monkeypatch.setattr(workers, "MOST_SECONDS", 0)
    assert render_anywhere(text) == "<pre>" + "A **bold** &lt;b&gt;word.\n\n" * 2000 + "</pre>"
