"""Cuts a reply's parts at an offset in its text."""

from collections.abc import Sequence

from conversations.core.parts import (
    Citation,
    Part,
    Reasoning,
    Text,
    ToolCall,
    open_calls,
    text_of,
    through_last_result,
)
from conversations.core.vocabulary import CUT, CUT_IN_WORD


def cut_parts(parts: Sequence[Part], at: int) -> list[Part]:
    """All that comes before that character. No signature vouches for the cycle that is cut."""
    kept = _parts_before(parts, at)
    whole_cycles = through_last_result(kept)
    unanswered = open_calls(kept)
    last_cycle = [_unsigned(part) for part in kept[len(whole_cycles) :] if not _is_empty(part)]
    if not text_of(last_cycle):
        # They led to words that are gone.
        last_cycle = [part for part in last_cycle if not isinstance(part, Reasoning)]
    return whole_cycles + [part for part in last_cycle if part not in map(_unsigned, unanswered)]


def reason_for_cut(text: str, at: int) -> str:
    """The finish reason of what is kept."""
    around = text[max(at - 1, 0) : at + 1]
    return CUT_IN_WORD if len(around) == 2 and not any(map(str.isspace, around)) else CUT


def _parts_before(parts: Sequence[Part], at: int) -> list[Part]:
    for index, part in enumerate(parts):
        if isinstance(part, Text) and part.text:
            # Two texts are parted by a blank line.
            if at < len(part.text) + 2:
                shorter = Text(text=part.text[:at], citations=_citations_before(part, at) or None)
                return [*parts[:index], shorter]
            at -= len(part.text) + 2
    return list(parts)


def _citations_before(part: Text, at: int) -> list[Citation]:
    def is_only_after(source: Citation) -> bool:
        first = part.text.find(source.mark, source.start)
        return first >= 0 and first + len(source.mark) > at

    return [source for source in part.citations or () if not is_only_after(source)]


def _unsigned(part: Part) -> Part:
    is_signable = isinstance(part, Text | Reasoning | ToolCall)
    return part.model_copy(update={"provider_data": None}) if is_signable else part


def _is_empty(part: Part) -> bool:
    return isinstance(part, Text | Reasoning) and not part.text.strip()
