"""Where a path's setup changes, and how. It needs no database, so a page and an export say the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, SETUP_FIELDS, Change, SetupField
from conversations.core.tree import shared_length
from conversations.rendering import difference

Key = TypeVar("Key")

LABELS: dict[SetupField, str] = {
    "system_prompt": "system prompt",
    "temperature": "temperature",
    "max_tokens": "output limit",
    "reasoning_effort": "reasoning effort",
    "tools": "tools",
}
_QUOTED_CHARACTERS = 36


class Row(NamedTuple):
    label: str
    before: str
    after: str
    is_reset: bool


@dataclass(frozen=True)
class SetupMark:
    """The context of `turns/_setup_mark.html`, as `mark`."""

    before: Setup
    after: Setup
    names: tuple[SetupField, ...]
    reset: tuple[SetupField, ...] = ()

    @classmethod
    def of(cls, change: Change, base: Setup, above: Change = NO_CHANGE) -> "SetupMark":
        """`base` is the conversation's setup, and `above` all that the path has changed so far."""
        return cls(above.applied_to(base), above.then(change).applied_to(base), change.names, change.reset)

    @classmethod
    def between(cls, before: Setup, after: Setup) -> "SetupMark":
        names = tuple(name for name in SETUP_FIELDS if getattr(before, name) != getattr(after, name))
        return cls(before, after, names)

    @property
    def summary(self) -> str:
        """Such as: system prompt “Be brief.”, temperature 0.2, with calculator"""
        return ", ".join(map(self._phrase, self.names))

    @property
    def rows(self) -> list[Row]:
        """All but the system prompt."""
        return [
            Row(LABELS[name], in_words(self.before, name), in_words(self.after, name), name in self.reset)
            for name in self.names
            if name != "system_prompt"
        ]

    @cached_property
    def prompt_difference(self) -> list[difference.Change]:
        return difference.word_difference(self.before.system_prompt, self.after.system_prompt)

    @property
    def signature(self) -> list[Any]:
        """All that it shows."""
        values = [(name, getattr(self.before, name), getattr(self.after, name)) for name in self.names]
        return [values, self.reset]

    def _phrase(self, name: SetupField) -> str:
        if name in self.reset:
            return f"the conversation’s {LABELS[name]}"
        if name == "system_prompt":
            return _prompt_phrase(self.before.system_prompt, self.after.system_prompt)
        if name == "tools":
            return _tools_phrase(self.before.tools, self.after.tools)
        is_default = getattr(self.after, name) is None
        return f"default {LABELS[name]}" if is_default else f"{LABELS[name]} {in_words(self.after, name)}"


def marks_along(changes: Mapping[Key, Change], base: Setup) -> dict[Key, SetupMark]:
    """`changes` are those of one path, from the top down, and `base` is the conversation's setup."""
    marks, above = {}, NO_CHANGE
    for key, change in changes.items():
        if change:
            marks[key], above = SetupMark.of(change, base, above), above.then(change)
    return marks


def in_words(setup: Setup, name: SetupField) -> str:
    match value := getattr(setup, name):
        case None:
            return "default"
        case tuple():
            return ", ".join(value) or "none"
        case float():
            return f"{value:g}"
        case int():
            return f"{value:,}"
    return str(value) or "none"


def _prompt_phrase(before: str, after: str) -> str:
    """Two versions of one prompt often start alike, so it is then quoted from where they part."""
    old, new = before.split(), after.split()
    if not new:
        return "no system prompt"
    shared = shared_length([old, new])
    is_alike = shared < len(new) and len(" ".join(new[:shared])) > _QUOTED_CHARACTERS // 2
    words = " ".join(new[shared if is_alike else 0 :])
    cut = words if len(words) <= _QUOTED_CHARACTERS else f"{words[:_QUOTED_CHARACTERS].rsplit(' ', 1)[0]}…"
    return f"system prompt “{'…' * is_alike}{cut}”"


def _tools_phrase(before: tuple[str, ...], after: tuple[str, ...]) -> str:
    if not after:
        return "no tools"
    added = [name for name in after if name not in before]
    dropped = [name for name in before if name not in after]
    lists = {"with": added if added or dropped else after, "without": dropped}
    return ", ".join(f"{word} {' and '.join(names)}" for word, names in lists.items() if names)
