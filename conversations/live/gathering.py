"""Draws many running replies together, since a frame costs much the same however full it is."""

from collections.abc import Collection
from itertools import zip_longest

from conversations.live.reply import PATCH_START, LiveReply

# Replies move to one beat, so the least is enough to hear from them all. Nobody reads sixteen at once.
_LEAST_SECONDS, _SECONDS_FOR_EACH = 0.02, 0.01


def seconds_to_gather(replies: Collection[LiveReply]) -> float:
    return _LEAST_SECONDS + _SECONDS_FOR_EACH * len(replies)


async def gathered_frames(replies: Collection[LiveReply]) -> list[dict[str, str]]:
    """A reply's frames stay apart and in order. Replies go by name, which hides their blind order."""
    drawn = [await live.draw() for live in sorted(replies, key=lambda live: live.name)]
    frames = []
    for together in zip_longest(*drawn, fillvalue=""):
        patches = "".join(html for html in together if html.startswith(PATCH_START))
        bodies = "".join(html for html in together if not html.startswith(PATCH_START))
        frames += [{name: html} for name, html in (("content", bodies), ("patches", patches)) if html]
    return frames
