"""Makes a continuation's first words follow on from the text before them, while they stream.

What is stored and shown is then only what is new.
"""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import islice

import regex

from conversations.core.events import Drew, Finished, PartGrew, StreamEvent, ToolCalled, WasReasoning
from conversations.core.requests import ModelRequest, Seam
from conversations.core.seams import SEAM_LENGTH, open_fence
from conversations.core.tree import shared_length
from conversations.providers.think_tags import split_thinking

# What a model may put before the words that it copies. In code, that is its block's opening line.
_LEAD = r"\s*(?:(?:\.\.\.|…)\s*)?"
_LEAD_IN_PROSE, _LEAD_IN_CODE = regex.compile(_LEAD), regex.compile(rf"(?:\s*(?:```|~~~).*\n)?{_LEAD}")
_WORD = re.compile(r"\S+")
_UNSPACED = r"\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3000-\u303f\uff00-\uffef"
_NEEDS_A_SPACE = regex.compile(rf"[^\s\p{{Ps}}\p{{Pi}}/—{_UNSPACED}](?![{_UNSPACED}])[\w\p{{So}}\p{{Pi}}]")

Events = AsyncGenerator[StreamEvent, None]


class Joiner:
    """Holds text back only while it could still turn out to be a repeat."""

    def __init__(self, seam: Seam, request: ModelRequest) -> None:
        self._seam, self._held, self._is_done = seam, "", False
        self._lead = None
        if seam.last_words:
            self._repeats = _endings_of(seam)
            self._lead = _LEAD_IN_CODE if open_fence(seam.text) else _LEAD_IN_PROSE
            given = ""
        else:
            given = request.messages[-1]["content"]
            may_repeat = request.capabilities and request.capabilities.repeats_prefill
            self._repeats = list(dict.fromkeys([given, given.lstrip()])) if may_repeat else []
        self._gap = _end_space(seam.text)[len(_end_space(given)) :]
        """The white space that ends the text, and that the model has not been given."""

    def feed(self, text: str) -> str:
        if self._is_done:
            return text
        self._held += text
        return self._settle(is_last=False)

    def flush(self) -> str:
        return self._settle(is_last=True) if self._held else ""

    def _settle(self, is_last: bool) -> str:
        start, is_open = self._held, False
        if self._lead:
            is_open = bool(self._lead.fullmatch(start, partial=True))
            start = self._lead.sub("", start, count=1)
        repeat = next(filter(start.startswith, self._repeats), "")
        likelier = self._repeats[: self._repeats.index(repeat)] if repeat else self._repeats
        rest = start[len(repeat) :] if repeat else self._held
        is_open = is_open or not rest.strip() or any(each.startswith(start) for each in likelier)
        if is_open and not is_last:
            return ""
        self._held, self._is_done = "", True
        return self._spaced_afresh(rest) if self._lead and not repeat else self._without_gap(rest)

    def _without_gap(self, rest: str) -> str:
        """The text's own white space stands, where the model has written it again or chosen less."""
        space = rest[: len(rest) - len(rest.lstrip())]
        if self._gap and space.count("\n") < self._gap.count("\n"):
            return rest.lstrip()
        return rest[shared_length([self._gap, space]) :]

    def _spaced_afresh(self, rest: str) -> str:
        """For a model that went on without copying, as it would begin any message."""
        if self._gap == " ":
            return rest.removeprefix(" ")
        is_new_word = self._seam.is_between_words and _NEEDS_A_SPACE.match(self._seam.text[-1] + rest[:1])
        return f" {rest}" if is_new_word else rest


def _endings_of(seam: Seam) -> list[str]:
    """What a model that was asked for the last words may copy, likeliest first."""
    text = seam.text.strip()
    starts = [word.start() for word in _WORD.finditer(text, max(0, len(text) - SEAM_LENGTH))]
    # One whole word may well be meant twice, as in “very very”.
    is_word_whole = seam.is_between_words or seam.text[-1].isspace()
    endings = (text[start:] for start in islice(starts, len(starts) - is_word_whole))
    return list(dict.fromkeys([seam.last_words, text, *endings]))


def _end_space(text: str) -> str:
    return text[len(text.rstrip()) :]


def as_new_words(events: Events, request: ModelRequest) -> Events:
    """A server repeats a prefill before all else, and a model copies its last words once it has thought."""
    if request.seam is None:
        return split_thinking(events, request.cut_reply)
    if request.is_prefilled:
        return split_thinking(_joined(events, request.seam, request), request.cut_reply)
    return _joined(split_thinking(events, request.cut_reply), request.seam, request)


async def _joined(events: Events, seam: Seam, request: ModelRequest) -> Events:
    """If the stream breaks, what is held goes with it: so far it only repeated the text."""
    joiner = Joiner(seam, request)
    async with aclosing(events):
        async for event in events:
            if isinstance(event, PartGrew) and event.type == "text":
                if text := joiner.feed(event.text):
                    yield PartGrew("text", text)
                continue
            if isinstance(event, ToolCalled | Drew | Finished | WasReasoning) and (text := joiner.flush()):
                yield PartGrew("text", text)
            if isinstance(event, WasReasoning):
                joiner = Joiner(seam, request)
            yield event
