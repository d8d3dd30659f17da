"""Two replies: how their words differ, and why they may."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conversations.core.reply import Whole, ending_of
from conversations.core.setup import Setup
from conversations.core.text import counted
from conversations.core.tree import shared_length
from conversations.models import Turn
from conversations.presenters.setup_marks import SetupMark
from conversations.queries.comparison import Circumstances, circumstances_of, prompts_that_differ
from conversations.rendering.difference import word_difference
from conversations.rendering.money import cost_in_words

_CHARACTERS_BEFORE_A_CHANGE = 100
_UNKNOWN = "Unknown"


@dataclass(frozen=True)
class Row:
    label: str
    before: str
    after: str

    @classmethod
    def of(cls, label: str, before: str, after: str) -> "Row":
        """Only the start of a text is shown, so a long one starts near where the two part."""
        skipped = shared_length([before, after]) - _CHARACTERS_BEFORE_A_CHANGE
        if before == after or skipped <= 0:
            return cls(label, before, after)
        return cls(label, f"…{before[skipped:]}", f"…{after[skipped:]}")

    @property
    def differs(self) -> bool:
        return self.before != self.after


def _seconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"


def _tokens(turn: Circumstances) -> str:
    usage = turn.usage
    if not usage.total_tokens:
        return ""
    return f"{'about ' * usage.estimated}{usage.input_tokens:,} in, {usage.output_tokens:,} out"


_CAUSES: dict[str, Callable[[Circumstances], str]] = {
    "Settings": lambda turn: (
        ", ".join(f"{name} {value}" for name, value in sorted(turn.settings.items()))
        or ("The defaults" if turn.is_known else _UNKNOWN)
    ),
    "System prompt": lambda turn: turn.system_prompt,
    "Tools": lambda turn: ", ".join(turn.tools),
    "Facts": lambda turn: "\n".join(turn.facts),
    "Summary": lambda turn: turn.summary,
}
_EFFECTS: dict[str, Callable[[Circumstances], str]] = {
    "Tokens": _tokens,
    "Cost": lambda turn: cost_in_words(turn.usage) or _UNKNOWN,
    "First word after": lambda turn: _seconds(turn.first_token_seconds),
    "Time": lambda turn: _seconds(turn.seconds),
}


def difference_of(before: Whole[Turn], after: Whole[Turn]) -> dict[str, Any]:
    first, second = circumstances_of(before), circumstances_of(after)
    causes, effects = (
        [_row(label, read, first, second) for label, read in readers.items()]
        for readers in (_CAUSES, _EFFECTS)
    )
    context = Row("Context", _context(first, second), _context(second, first))
    prompts = Row.of("Prompt", *prompts_that_differ(before.first, after.first))
    instruction = Row.of("Instruction", before.first.instruction, after.first.instruction)
    ending = Row.of("Ending", _ending(before), _ending(after))
    rows = (
        prompts,
        instruction,
        Row.of("Model", _author(before.first), _author(after.first)),
        *causes,
        context,
        *([ending] if before.last.error or ending.differs else []),
        *effects,
    )
    return {
        "changes": word_difference(before.text, after.text),
        "rows": [row for row in rows if row.before or row.after],
        "prompt_mark": _prompt_mark(first, second),
        "contexts_differ": first.turns_sent != second.turns_sent,
    }


def _prompt_mark(first: Circumstances, second: Circumstances) -> SetupMark | None:
    """The table has room for only one place at which two prompts differ."""
    before, after = (Setup(system_prompt=turn.system_prompt) for turn in (first, second))
    return (
        SetupMark.between(before, after)
        if first.system_prompt and second.system_prompt and before != after
        else None
    )


def _row(label: str, read: Callable[[Circumstances], str], *pair: Circumstances) -> Row:
    """Blank for both if neither has anything to say."""
    texts = list(map(read, pair))
    if any(texts):
        texts = [text or ("" if turn.is_known else _UNKNOWN) for text, turn in zip(texts, pair, strict=True)]
    return Row.of(label, *texts)


def _author(turn: Turn) -> str:
    if turn.written_by_user:
        return "Edited by you" if turn.is_edited_reply else "Written by you"
    return turn.model or _UNKNOWN


def _ending(reply: Whole[Turn]) -> str:
    last = reply.last
    return last.error or ending_of(last) or ("Complete" if last.is_finished else "Still being written")


def _context(turn: Circumstances, other: Circumstances) -> str:
    if not turn.is_known:
        return _UNKNOWN
    count, own = len(turn.turns_sent), len(set(turn.turns_sent) - set(other.turns_sent))
    sent = counted(count, "turn")
    return f"{sent}, {own:,} of them sent only here" if own and other.is_known else sent
