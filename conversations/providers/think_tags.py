"""Some models write their reasoning into the text, between tags at its start.

Where the chat template has already opened the block, only `</think>` arrives. The text is then sent on
as it comes, and is declared to have been reasoning when that tag ends it.
"""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Literal

import regex

from conversations.core.errors import ProviderError
from conversations.core.events import Finished, PartClosed, PartGrew, StreamEvent, ToolCalled, WasReasoning
from conversations.core.parts import Part, PartType, Reasoning
from conversations.core.reply import split_off_last_text

CLOSING_OF = {"<think>": "</think>", "[THINK]": "[/THINK]", "<thought>": "</thought>"}
_THINK, _END_THINK = "<think>", "</think>"

# These two also open sentences about themselves.
_OPENS_A_SENTENCE = re.compile(r"(\[THINK\]|<thought>) [a-z]")
# What follows an opening tag that carries on a sentence or a line of code.
_CARRIES_ON = re.compile(r" [a-z]|[`\"'(),.;:]")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
# The tag as a word of a sentence: after a space or a colon, in Chinese or Japanese, or in quotes.
_BEFORE_A_MENTION = regex.compile(
    r"(?r)(?:[ \t\p{Ps}\p{Pi}\p{Han}\p{Hira}\p{Kana}]|[:\uff1a]\s*|\s[\"'*_]+)\Z"
)
_AFTER_A_MENTION = tuple(" .,;:)")

Split = list[PartGrew | WasReasoning]


class ThinkSplitter:
    """Holds text back only while it could still turn out to be a tag."""

    def __init__(self, cut_reply: Sequence[Part] = ()) -> None:
        _, self._cut_text = split_off_last_text(cut_reply)
        self._has_thought = any(isinstance(part, Reasoning) for part in cut_reply)
        self._place: PartType | Literal["start", "unsure"] = "start"
        self._closing = _END_THINK
        self._held = ""
        self._unsure: list[str] = []
        self._just_after_tag = False
        self.may_be_unopened = True

    def feed(self, text: str) -> Split:
        text, self._held = self._held + text, ""
        if self._place == "start":
            return self._feed_start(text)
        if self._place == "reasoning":
            return self._feed_reasoning(text)
        if self._place == "unsure" and self.may_be_unopened:
            return self._feed_unsure(text)
        return self._emit("text", text)

    def flush(self) -> Split:
        text, self._held = self._held, ""
        if text == self._closing and self._place == "unsure":
            # Thoughts that lead straight to a tool call end with the tag.
            return self._end_unsure("", "")
        return self._emit("reasoning" if self._place == "reasoning" else "text", text)

    def _feed_start(self, text: str) -> Split:
        visible = text.lstrip()
        is_settled = visible.startswith(_THINK) and not self._cut_text
        if any(f"{tag} ".startswith(visible) for tag in CLOSING_OF) and not is_settled:
            self._held = text
            return []
        opening = next(filter(visible.startswith, CLOSING_OF), None)
        carries_on = opening and self._cut_text and _CARRIES_ON.match(visible, len(opening))
        if opening and not (carries_on or _OPENS_A_SENTENCE.match(visible)):
            self._place, self._closing, self._just_after_tag = "reasoning", CLOSING_OF[opening], True
            return self.feed(visible.removeprefix(opening))
        self._place = "unsure"
        return self.feed(text)

    def _feed_reasoning(self, text: str) -> Split:
        reasoning, tag, answer = text.partition(self._closing)
        if tag:
            return self._emit("reasoning", reasoning) + self._begin_answer(answer)
        return self._emit("reasoning", self._hold_start_of_closing(text))

    def _feed_unsure(self, text: str) -> Split:
        before, _, after = text.partition(self._closing)
        if after:
            return self._end_unsure(before, after)
        self._unsure.append(self._hold_start_of_closing(text))
        return self._emit("text", self._unsure[-1])

    def _end_unsure(self, before: str, after: str) -> Split:
        earlier = "".join(self._unsure)
        if not self.may_be_unopened or self._is_word(earlier + before, after):
            self._place = "text"
            return self._emit("text", before + self._closing + after)
        recast: Split = [WasReasoning()] if earlier else []
        return recast + self._emit("reasoning", before) + self._begin_answer(after)

    def _is_word(self, before: str, after: str) -> bool:
        """A model that has thought before may think again when it continues, even inside code."""
        if _is_mention(before, after):
            return True
        is_example = self._cut_text.rfind(_THINK) > self._cut_text.rfind(_END_THINK)
        if before.endswith((".", "\n")) or after[:1] in ("", "\n"):
            return (is_example or not self._has_thought) and _is_in_code(self._cut_text + before)
        return _is_mention(self._cut_text + before, after)

    def _begin_answer(self, text: str) -> Split:
        self._place, self._just_after_tag = "text", True
        return self.feed(text)

    def _hold_start_of_closing(self, text: str) -> str:
        """Returns the rest."""
        start = text.rfind(self._closing[0])
        if start >= 0 and self._closing.startswith(text[start:]):
            text, self._held = text[:start], text[start:]
        return text

    def _emit(self, part_type: PartType, text: str) -> Split:
        if self._just_after_tag:
            # A cut text may go on with a space between words, or a line's indent.
            text = text.lstrip("\n" if self._cut_text and part_type == "text" else None)
            self._just_after_tag = not text
        return [PartGrew(part_type, text)] if text else []


def _is_in_code(before: str) -> bool:
    return bool(len(_FENCE.findall(before)) % 2 or before.rpartition("\n")[2].count("`") % 2)


def _is_mention(before: str, after: str) -> bool:
    sentence_goes_on = after.startswith(_AFTER_A_MENTION) and not before.endswith(".")
    return bool(
        _THINK in before or _is_in_code(before) or sentence_goes_on or _BEFORE_A_MENTION.search(before)
    )


async def split_thinking(
    events: AsyncGenerator[StreamEvent, None], cut_reply: Sequence[Part] = ()
) -> AsyncGenerator[StreamEvent, None]:
    splitter = ThinkSplitter(cut_reply)
    async with aclosing(events):
        try:
            async for event in events:
                if isinstance(event, PartGrew) and event.type == "text":
                    for grown in splitter.feed(event.text):
                        yield grown
                    continue
                if isinstance(event, PartGrew | PartClosed):
                    # A server that sets reasoning apart has already found its end.
                    splitter.may_be_unopened = False
                if isinstance(event, PartClosed | ToolCalled | Finished):
                    for grown in splitter.flush():
                        yield grown
                yield event
        except ProviderError:
            for grown in splitter.flush():
                yield grown
            raise
