"""What sets each variant apart from the others, and how it has done."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from conversations.core.experiments import CellState, short_model
from conversations.core.setup import Setup
from conversations.core.setup_change import SETUP_FIELDS, SetupField
from conversations.core.text import counted
from conversations.core.usage import Usage, total_usage
from conversations.presenters.setup_marks import LABELS, in_words
from conversations.queries.grid_values import Grid, GridColumn
from conversations.rendering.difference import word_difference
from conversations.rendering.money import cost_in_words, dollars

# More than a heading's one line can show. Its styles do the cutting.
_LINE_CHARACTERS = 240
_SETTINGS: list[SetupField] = [name for name in SETUP_FIELDS if name != "system_prompt"]


class Run(NamedTuple):
    text: str
    differs: bool
    leads_in: bool = False
    """What differs comes next, so its end matters most."""


@dataclass(frozen=True)
class Label:
    name: str
    model: str = ""


@dataclass(frozen=True)
class Standing:
    picks: int
    leads: bool
    """No other has more picks, and it has some."""
    spent: str
    time: str


def setup_lines(setups: Sequence[Setup]) -> list[list[Run]]:
    """For each: the settings that it has and not all share, and then its system prompt."""
    prompts = _prompt_lines([" ".join(setup.system_prompt.split()) for setup in setups])
    differing = [name for name in _SETTINGS if _differs(setups, name)]
    settings = [
        ", ".join(_phrase(setup, name) for name in differing if getattr(setup, name) is not None)
        for setup in setups
    ]
    return [
        [Run(own, True), Run(" · ", False), *prompt] if own else prompt
        for own, prompt in zip(settings, prompts, strict=True)
    ]


def whole_setup(column: GridColumn, columns: Sequence[GridColumn]) -> list[tuple[str, list[Run]]]:
    """The system prompt is marked against that of the first column with another."""
    setups, own = [each.setup for each in columns], column.setup.system_prompt
    other = next((setup.system_prompt for setup in setups if setup.system_prompt != own), own)
    changes = (change for change in word_difference(other, own) if change.kind != "removed")
    prompt = [Run(change.text, change.kind == "added") for change in changes]
    return [
        ("model", [Run(column.model, len({each.model for each in columns}) > 1)]),
        (LABELS["system_prompt"], prompt or [Run("none", other != own)]),
        *((LABELS[name], [Run(in_words(column.setup, name), _differs(setups, name))]) for name in _SETTINGS),
    ]


def label_of(column: GridColumn, columns: Sequence[GridColumn]) -> Label:
    """With no model if its name says the same. Two connections can offer a model under one name."""
    short = short_model(column.model)
    if any(short_model(each.model) == short and each.model != column.model for each in columns):
        return Label(column.name, column.model)
    return Label(column.name, "" if short == column.name else short)


def standing_of(column: GridColumn, columns: Sequence[GridColumn]) -> Standing:
    leads = 0 < column.picks == max(each.picks for each in columns)
    time = "" if column.seconds is None else f"{column.seconds:.1f} s"
    return Standing(column.picks, leads, _spent(column.usage), time)


def result_of(grid: Grid) -> dict[str, Any]:
    columns = sorted(grid.columns, key=lambda column: -column.picks)
    ranking = [(each, label_of(each, columns), standing_of(each, columns)) for each in columns]
    return {
        "experiment_id": grid.id,
        "ranking": ranking,
        "leaders": [column for column, _, standing in ranking if standing.leads],
        "judged": sum(column.picks for column in columns),
    }


def next_row_costs(grid: Grid) -> str:
    """Going by each column's last reply, since the next is sent little more than that one was."""
    last = {cell.column: cell.usage for cell in grid.cells if cell.usage and cell.state == CellState.COMPLETE}
    cost = cost_in_words(total_usage(list(last.values()))) if len(last) == grid.width else ""
    calls = counted(grid.width, "call")
    return f"{calls} · {'about ' * cost.startswith('$')}{cost}" if cost else calls


def _spent(usage: Usage) -> str:
    if not usage.total_tokens:
        return ""
    if usage.cost is None:
        return counted(usage.total_tokens, "token")
    return dollars(usage.cost, is_compared=True)


def _differs(setups: Sequence[Setup], name: SetupField) -> bool:
    return len({getattr(setup, name) for setup in setups}) > 1


def _phrase(setup: Setup, name: SetupField) -> str:
    if name == "tools":
        return ", ".join(setup.tools) or "no tools"
    return f"{LABELS[name]} {in_words(setup, name)}"


def _prompt_lines(prompts: Sequence[str]) -> list[list[Run]]:
    """Each is marked against the earlier one that is most like it, and the first against the second."""
    distinct = list(dict.fromkeys(filter(None, prompts)))
    if len(distinct) < 2:
        is_apart = len(set(prompts)) > 1
        return [[Run(prompt[:_LINE_CHARACTERS] or "No system prompt", is_apart)] for prompt in prompts]
    words = {prompt: re.findall(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+| ", prompt) for prompt in distinct}
    lines = {"": [Run("No system prompt", True)]}
    for at, own in enumerate(distinct):
        nearest = max(distinct[:at] or [distinct[1]], key=lambda other: sum(_shared_ends(own, other)))
        lines[own] = _line(words[own], words[nearest], is_first=not at)
    return [lines[prompt] for prompt in prompts]


def _shared_ends(own: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """In letters, or in words."""
    start = _shared_start(own, other)
    return start, _shared_start(own[start:][::-1], other[start:][::-1])


def _shared_start(own: Sequence[str], other: Sequence[str]) -> int:
    """By halving, since each change to a running grid compares every two prompts."""
    return bisect_left(range(len(own)), True, key=lambda at: own[: at + 1] != other[: at + 1])


def _line(words: Sequence[str], other: Sequence[str], *, is_first: bool) -> list[Run]:
    """All that lies between the opening and the close which the two share is marked."""
    start, close = _shared_ends(words, other)
    stop = len(words) - close
    opening, own, rest = "".join(words[:start]), "".join(words[start:stop]), "".join(words[stop:])
    if not own and is_first:
        return [Run((opening + rest)[:_LINE_CHARACTERS], False)]
    if not own:
        # In a list, what differs ends with the next item's bullet.
        dropped = re.sub(r" [-*•]$", "", "".join(other[start : len(other) - close]).strip())
        return [Run(f"without “{dropped[:_LINE_CHARACTERS]}”", True)]
    runs = [
        # Within the opening, which is laid out backwards, a last space would be drawn first.
        Run(opening[-_LINE_CHARACTERS:].rstrip(), False, leads_in=True),
        Run(" " * opening.endswith(" "), False),
        Run(own[:_LINE_CHARACTERS], True),
        Run(rest[:_LINE_CHARACTERS], False),
    ]
    return [run for run in runs if run.text]
