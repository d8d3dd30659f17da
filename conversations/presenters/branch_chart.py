"""The chart of input tokens along a branch."""

from dataclasses import dataclass
from uuid import UUID

from conversations.core.usage import Cycle
from conversations.queries.paths import path_to

WIDTH, HEIGHT = 520, 110
_MOST_BARS = 130
_WIDEST_BAR = 24


@dataclass(frozen=True)
class Bar:
    x: int
    y: int
    width: int
    height: int
    tokens: int
    turn_number: int
    cut: str
    """How older turns were shortened just before this reply, if they were."""


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    highest: int
    is_partial: bool


def input_chart(end_id: UUID) -> Chart:
    """One bar for the first call of each reply, since that is what the path alone costs."""
    replies = path_to(end_id).filter(request__isnull=False).exclude(stored_cycles=[])
    rows = list(replies.values_list("depth", "stored_cycles", "request__selection", "request__summary"))
    points, last_cut = [], 0
    for depth, cycles, selection, summary_id in rows:
        cut = selection.get("cut", 0)
        if tokens := Cycle.model_validate(cycles[0]).usage.input_tokens:
            points.append(
                (depth + 1, tokens, ("summary" if summary_id else "trim") if cut > last_cut else "")
            )
            last_cut = cut
    shown = points[-_MOST_BARS:]
    highest = max((tokens for _, tokens, _ in shown), default=0)
    step = min(_WIDEST_BAR, WIDTH // max(1, len(shown)))
    bars = []
    for index, (turn_number, tokens, cut_kind) in enumerate(shown):
        height = max(1, HEIGHT * tokens // highest)
        bars.append(Bar(index * step, HEIGHT - height, step - 1, height, tokens, turn_number, cut_kind))
    return Chart(bars, highest, is_partial=len(shown) < len(points))
