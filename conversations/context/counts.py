"""Corrects the estimates of a path's turns by what a provider has counted."""

from collections.abc import Sequence
from dataclasses import dataclass

from conversations.context.budget import Entry, Selection, Sizes
from conversations.core.requests import Capabilities

# No tokenizer is this frugal, so the server dropped some of the request, or counts something else.
LEAST_BELIEVABLE_SHARE = 0.2
# A count can hold what we never sent, such as a model's own searches. Were that put down to the system
# prompt, which no cut removes, the branch could have no room for another message.
_MOST_FACTOR_OF_FIXED = 2
# A guess may be far too low, and a refusal is free, so each reply tries a little more.
_GROWTH_OF_A_GUESS = 1.1
_LARGEST_GUESS = 2**31


@dataclass(frozen=True)
class Count:
    """A provider's count of the request for the reply at `depth`."""

    depth: int
    selection: Selection
    sizes: Sizes
    input_tokens: int
    """Without its summary's."""
    reply_tokens: int | None = None


@dataclass(frozen=True)
class Weights:
    entries: Sequence[Entry]
    fixed_tokens: int

    def times(self, factor: float) -> "Weights":
        return Weights([_times(entry, factor) for entry in self.entries], round(self.fixed_tokens * factor))


def corrected(plain: Weights, count: Count | None) -> Weights:
    """What was counted adds up to the count. What is new keeps its estimate."""
    if count is None:
        return plain
    entries, sizes = list(plain.entries), count.sizes
    sent = [depth for depth in range(count.depth) if count.selection.includes(depth)]
    factor = count.input_tokens / max(1, sizes.fixed + sum(entries[depth].tokens for depth in sent))
    if factor < LEAST_BELIEVABLE_SHARE:
        return plain
    factor = min(factor, _MOST_FACTOR_OF_FIXED)
    _share_out(entries, sent, round(count.input_tokens - factor * sizes.fixed))
    # Or turns that did not fit would seem to again, once they were no longer counted.
    cut = {*range(count.selection.cut)} - {*count.selection.pinned, *count.selection.unsent}
    _share_out(entries, [depth for depth in cut if depth < count.depth], sizes.cut)
    if count.reply_tokens and entries[count.depth].tokens:
        entries[count.depth] = entries[count.depth]._replace(tokens=count.reply_tokens)
    return Weights(entries, plain.fixed_tokens + round((factor - 1) * min(sizes.fixed, plain.fixed_tokens)))


def window_after(model: Capabilities, sizes: Sizes | None) -> int | None:
    """The one that a refusal showed, until the catalogue says something new of it."""
    if not (sizes and sizes.found_window and sizes.listed_window == model.window):
        return model.window
    if not sizes.is_guessed:
        return sizes.found_window
    return min(round(sizes.found_window * _GROWTH_OF_A_GUESS), model.window or _LARGEST_GUESS)


def _share_out(entries: list[Entry], depths: Sequence[int], total: int) -> None:
    left = sum(entries[depth].tokens for depth in depths)
    for depth in depths:
        if tokens := entries[depth].tokens:
            share = total * tokens // left
            entries[depth] = entries[depth]._replace(tokens=share)
            total, left = total - share, left - tokens


def _times(entry: Entry, factor: float) -> Entry:
    return entry._replace(tokens=round(entry.tokens * factor))
