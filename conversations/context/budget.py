"""Decides which turns of a path fit into a request."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from conversations.core.options import Options
from conversations.core.reply import group_pieces
from conversations.core.requests import Capabilities
from conversations.core.vocabulary import Role

_USUAL_REPLY_TOKENS = 8000
_LONGEST_SUMMARY_TOKENS = 1500


class Entry(NamedTuple):
    """A turn on the path. Its index is its depth."""

    role: str
    tokens: int
    pinned: bool = False
    left_out: bool = False
    abandoned: bool = False


class KnownSummary(NamedTuple):
    id: int
    cut: int
    """How many turns it stands in for."""
    tokens: int
    left_out: Sequence[int]
    written_by_user: bool = False


_Tokens = Annotated[int, Field(ge=0, lt=2**53)]


class Sizes(BaseModel, frozen=True):
    """What was believed of a request, so that the provider's count of it can correct later estimates."""

    fixed: _Tokens
    """The plain estimate of its system message and tools."""
    cut: _Tokens = 0
    """The turns that the cut kept from it."""
    surplus: _Tokens = 0
    """By how much earlier counts raised the estimate of its turns."""
    found_window: _Tokens | None = None
    """What a refusal showed, where the catalogue said `listed_window`."""
    listed_window: _Tokens | None = None
    is_guessed: bool = False
    """The refusal did not name the window."""

    @classmethod
    def of(cls, plan: "Plan", believed: Sequence[Entry], plain: Sequence[Entry], fixed: int) -> "Sizes":
        selection, cut, surplus = plan.selection, 0, 0
        for depth, (entry, plain_entry) in enumerate(zip(believed, plain, strict=True)):
            if entry.left_out:
                continue
            if depth >= selection.cut or entry.pinned:
                surplus += entry.tokens - plain_entry.tokens
            else:
                cut += entry.tokens
        return cls(fixed=fixed, cut=cut, surplus=max(0, surplus))

    def having_found(self, window: int | None, listed: int | None, is_guessed: bool) -> "Sizes":
        found = {"found_window": window, "listed_window": listed, "is_guessed": is_guessed}
        return self if window == listed else self.model_copy(update=found)


class EarlierCut(BaseModel, frozen=True):
    """What a reply's first `calls` were sent, where the next was refused as too long."""

    calls: int
    cut: int
    pinned: tuple[int, ...] = ()
    summary: str = ""
    """Its digest, which unlike its key holds in every copy of the conversation."""


class Selection(BaseModel, frozen=True):
    """What is sent, by depth: all from `cut` on but those left out, and the pinned ones above it."""

    cut: int = 0
    pinned: tuple[int, ...] = ()
    left_out: tuple[int, ...] = ()
    abandoned: tuple[int, ...] = ()
    """Left out too, but by how a reply ended. That never changes, so no summary depends on it."""
    earlier: tuple[EarlierCut, ...] = ()
    sizes: Sizes | None = None

    @property
    def unsent(self) -> tuple[int, ...]:
        return self.left_out + self.abandoned

    @property
    def calls_before_cut(self) -> int:
        """How many of its reply's calls were sent an earlier selection."""
        return max((cut.calls for cut in self.earlier), default=0)

    def includes(self, depth: int) -> bool:
        return depth not in self.unsent and (depth >= self.cut or depth in self.pinned)

    def left_out_above(self, cut: int) -> list[int]:
        return [depth for depth in self.left_out if depth < cut]


@dataclass(frozen=True)
class Plan:
    selection: Selection
    tokens: int
    whole_tokens: int
    """What the path would take with nothing cut."""
    budget: int | None
    summary: KnownSummary | None = None
    needs_summary: bool = False
    """A new one must be made, down to the cut. It carries on from `summary`, if there is one."""
    notice: str = ""
    """Says so where more is cut than the conversation's choice promises."""

    @property
    def fits(self) -> bool:
        return self.budget is None or self.tokens <= self.budget


def budget_for(model: Capabilities, options: Options) -> int | None:
    """The window has to hold the reply as well."""
    room = model.window and model.window - min(options.max_tokens or _USUAL_REPLY_TOKENS, model.window // 4)
    return min(filter(None, [room, options.context_budget]), default=None)


def summary_allowance(budget: int) -> int:
    return min(budget // 5, _LONGEST_SUMMARY_TOKENS)


def plan_context(
    path: Sequence[Entry],
    fixed_tokens: int,
    budget: int | None,
    options: Options,
    summaries: Sequence[KnownSummary] = (),
) -> Plan:
    """`fixed_tokens` is what always goes. `summaries` are those that end on this path, oldest first."""
    planner = _Planner(path, fixed_tokens, budget)
    whole = planner.cut_at(0)
    if budget is None or whole.fits or options.overflow == "refuse" or not planner.cuts:
        return whole
    if options.overflow == "keep_last":
        return planner.keep_last(options.keep_last)
    return planner.summarise(budget, summaries)


class _Planner:
    def __init__(self, path: Sequence[Entry], fixed_tokens: int, budget: int | None) -> None:
        self.budget, self._path = budget, path
        self.pinned = [depth for depth, entry in enumerate(path) if entry.pinned]
        self.left_out = tuple(depth for depth, entry in enumerate(path) if entry.left_out)
        self.abandoned = tuple(depth for depth, entry in enumerate(path) if entry.abandoned)
        # An exchange starts where a person speaks after a reply, so no cut parts a question from its answer.
        self.cuts = [
            depth
            for depth in range(1, len(path))
            if path[depth].role != Role.ASSISTANT and path[depth - 1].role == Role.ASSISTANT
        ]
        whole = fixed_tokens + sum(entry.tokens for entry in path if not entry.left_out)
        saved = (0 if entry.pinned or entry.left_out else entry.tokens for entry in path)
        self.tokens_if_cut_at = [whole - total for total in accumulate(saved, initial=0)]

    def cut_at(self, cut: int, summary: KnownSummary | None = None, new_summary_tokens: int = 0) -> Plan:
        pinned = tuple(depth for depth in self.pinned if depth < cut)
        return Plan(
            Selection(cut=cut, pinned=pinned, left_out=self.left_out, abandoned=self.abandoned),
            tokens=self.tokens_if_cut_at[cut] + (new_summary_tokens or (summary.tokens if summary else 0)),
            whole_tokens=self.tokens_if_cut_at[0],
            budget=self.budget,
            summary=summary,
            needs_summary=new_summary_tokens > 0,
        )

    def first_cut_within(self, tokens: float, earliest: int) -> int:
        fitting = (cut for cut in self.cuts if cut >= earliest and self.tokens_if_cut_at[cut] <= tokens)
        return next(fitting, self.cuts[-1])

    def keep_last(self, count: int) -> Plan:
        """A continued reply counts as one turn."""
        earliest = sum(map(len, group_pieces(self._path)[:-count]))
        plan = self.cut_at(self.first_cut_within(self.budget or 0, earliest))
        if earliest > 0 and plan.selection.cut == self.first_cut_within(math.inf, earliest):
            return plan
        return replace(plan, notice=f"Fewer than the last {count:,} turns were sent: they did not all fit.")

    def trim(self, budget: int, summary: KnownSummary | None) -> Plan:
        """For when a new summary has no room. An old one is kept if it fits, as it stands in for the most."""
        if summary:
            cut = self.first_cut_within(budget - summary.tokens, earliest=summary.cut)
            if (plan := self.cut_at(cut, summary)).fits:
                lost = f"{self._dropped(summary.cut, cut)} after the summary"
                return replace(plan, notice=f"There was no room to send or summarise {lost}.")
        plan = self.cut_at(self.first_cut_within(budget, earliest=0))
        lost = f"{self._dropped(0, plan.selection.cut)} before this message"
        if summary:
            return replace(plan, notice=f"There was no room to send the summary, or {lost}.")
        return replace(plan, notice=f"There was no room to send or summarise {lost}.")

    def _dropped(self, start: int, stop: int) -> str:
        count = len(set(range(start, stop)) - {*self.pinned, *self.left_out, *self.abandoned})
        return f"{count:,} turn{'s' * (count != 1)}"

    def summarise(self, budget: int, summaries: Sequence[KnownSummary]) -> Plan:
        # One that holds a turn which has since been left out would send that turn after all.
        everything = Selection(left_out=self.left_out)
        usable = [
            summary
            for summary in summaries
            if summary.cut <= self.cuts[-1]
            and list(summary.left_out) == everything.left_out_above(summary.cut)
        ]
        latest = max(reversed(usable), key=lambda summary: summary.cut, default=None)
        if latest and (reused := self.cut_at(latest.cut, latest)).fits:
            return reused
        # A person's own words open every later summary, and the model's follow them.
        own = max(
            (each for each in reversed(usable) if each.written_by_user), key=lambda x: x.cut, default=None
        )
        allowance = summary_allowance(budget) + (own.tokens if own else 0)
        least = self.tokens_if_cut_at[self.cuts[-1]]
        slack = budget - allowance - least
        if slack < 0 or (latest and latest.cut == self.cuts[-1]):
            return self.trim(budget, latest)
        # Half the room is left free, so that the next few turns reuse this summary.
        cut = self.first_cut_within(least + slack / 2, earliest=latest.cut + 1 if latest else 0)
        return self.cut_at(cut, latest, new_summary_tokens=allowance)
