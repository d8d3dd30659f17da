"""The usage page's bar charts, one bar to a day."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from conversations.queries.site_usage import Totals

_MEASURES: dict[str, tuple[Callable[[Totals], float], Callable[[Totals], str]]] = {
    "Tokens": (lambda day: day.tokens_in + day.tokens_out, lambda day: f"{day.tokens_in + day.tokens_out:,}"),
    "Cost": (lambda day: float(day.dollars), lambda day: day.cost),
    "Errors": (lambda day: day.errors, lambda day: f"{day.errors:,}"),
    "Mean wait for the first token": (lambda day: day.wait or 0, lambda day: f"{day.wait or 0:.2f} s"),
}


@dataclass(frozen=True)
class Bar:
    day: date
    percent: float
    amount: str


@dataclass(frozen=True)
class Chart:
    title: str
    peak: str
    bars: list[Bar]


def charts_of(by_day: Sequence[Totals], since: date, until: date) -> list[Chart]:
    known = {totals.label: totals for totals in by_day}
    days = [since + timedelta(days=offset) for offset in range((until - since).days + 1)]
    each_day = [known.get(day, Totals(day)) for day in days]
    charts = []
    for title, (measure, spell) in _MEASURES.items():
        highest = max(each_day, key=measure)
        scale = 100 / (measure(highest) or 1)
        bars = [Bar(day, measure(its) * scale, spell(its)) for day, its in zip(days, each_day, strict=True)]
        # A day with unpriced calls may have cost more than the highest bar.
        peak = replace(highest, unpriced=sum(totals.unpriced for totals in by_day))
        charts.append(Chart(title, spell(peak), bars))
    return charts
