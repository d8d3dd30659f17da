"""Which budgets and models apply to someone, and how much of a budget is left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from conversations.db.prepared import prepared
from conversations.models import Allowance, Cell, Reservation, UsageRecord
from conversations.rendering.money import dollars

# A process that was killed leaves its reservations behind.
RESERVED_FOR = timedelta(hours=1)


class Measure(NamedTuple):
    """A budget in one of its units."""

    is_money: bool
    size: float
    spent: float
    held: float
    held_by_cells: float = 0
    """The part of that which experiments hold."""

    @property
    def free(self) -> float:
        return self.size - self.spent - self.held

    def in_words(self, amount: float, *, is_compared: bool = False) -> str:
        return dollars(amount, is_compared=is_compared) if self.is_money else f"{amount:,.0f} tokens"


@dataclass(frozen=True)
class Standing:
    """What has been spent in this period, and what is held for calls under way."""

    budget: Allowance
    tokens: int
    dollars: float
    held_tokens: int
    held_dollars: float
    waiting: int
    """How many calls have yet to take their share."""
    resets_at: datetime
    cells_tokens: int = 0
    cells_dollars: float = 0

    @property
    def name(self) -> str:
        return f"{'the shared' if self.budget.is_pooled else 'your'} budget for the {self.budget.period}"

    @property
    def measures(self) -> Iterator[Measure]:
        for each in measures_of(self.budget, self.tokens, self.dollars, self.held_tokens, self.held_dollars):
            yield each._replace(held_by_cells=self.cells_dollars if each.is_money else self.cells_tokens)


def measures_of(
    budget: Allowance, tokens: int, dollars: float, held_tokens: int = 0, held_dollars: float = 0
) -> Iterator[Measure]:
    if budget.tokens is not None:
        yield Measure(False, budget.tokens, tokens, held_tokens)
    if budget.dollars is not None:
        yield Measure(True, float(budget.dollars), dollars, held_dollars)


def model_patterns_of(user_id: int) -> list[str]:
    """Empty where any model is allowed."""
    closest = _closest(_allowances_of(user_id), lambda allowance: bool(allowance.model_patterns))
    return [pattern for allowance in closest for pattern in allowance.model_patterns]


def budgets_of(user_id: int) -> list[Allowance]:
    """Every one of them must hold."""
    budgets = [allowance for allowance in _allowances_of(user_id) if allowance.has_budget]
    own = _closest(budgets, lambda budget: not budget.is_pooled)
    return own + [budget for budget in budgets if budget.is_pooled]


def period_around(now: datetime, period: str) -> tuple[datetime, datetime]:
    start = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if period == Allowance.Period.DAY:
        return start, start + timedelta(days=1)
    start = start.replace(day=1)
    return start, (start + timedelta(days=31)).replace(day=1)


def standing_of(budget: Allowance, user_id: int) -> Standing:
    now = timezone.now()
    start, end = period_around(now, budget.period)
    people = Q(user=user_id)
    if budget.is_pooled and not budget.user_id:
        people = Q(user__groups=budget.group_id) if budget.group_id else Q()
    # In this order, a call that ends between the two reads is counted twice, and never missed.
    reserved = Reservation.objects.filter(people, created_at__gt=now - RESERVED_FOR).aggregate(
        all_tokens=Sum("tokens", default=0),
        all_dollars=Sum("dollars", default=0),
        cells_tokens=Sum("tokens", filter=Q(is_for_a_cell()), default=0),
        cells_dollars=Sum("dollars", filter=Q(is_for_a_cell()), default=0),
        waiting=Count("pk", filter=Q(is_waiting=True)),
    )
    spent = UsageRecord.objects.filter(people, created_at__gte=start).aggregate(
        tokens=Sum(F("input_tokens") + F("output_tokens"), default=0), dollars=Sum("cost", default=0)
    )
    return Standing(
        budget,
        spent["tokens"],
        float(spent["dollars"]),
        reserved["all_tokens"],
        reserved["all_dollars"],
        reserved["waiting"],
        end,
        reserved["cells_tokens"],
        reserved["cells_dollars"],
    )


def is_for_a_cell() -> Exists:
    """For a query of reservations."""
    return Exists(Cell.objects.filter(reply=OuterRef("pk")))


@prepared
def _allowances_of(user_id: int) -> QuerySet[Allowance]:
    theirs = Q(user=user_id) | Q(group__user=user_id) | Q(user=None, group=None)
    return Allowance.objects.filter(theirs).distinct()


def _closest(allowances: Sequence[Allowance], counts: Callable[[Allowance], bool]) -> list[Allowance]:
    """The user's own, or else their groups', or else everyone's."""
    counted = list(filter(counts, allowances))
    return (
        [each for each in counted if each.user_id] or [each for each in counted if each.group_id] or counted
    )
