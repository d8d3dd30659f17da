"""Holds back a call's expected cost before it starts, so that calls made together cannot overspend."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from conversations.actions.locks import lock_user
from conversations.core.errors import Forbidden, TooMany
from conversations.models import Allowance, Reservation
from conversations.queries.allowances import RESERVED_FOR, Standing, budgets_of, standing_of
from conversations.queries.catalogue import Target
from conversations.rendering.money import dollars

EXPECTED_OUTPUT_TOKENS = 1000


def reserve(
    user_id: int, key: UUID, target: Target, input_tokens: int, max_tokens: int | None = None
) -> None:
    """Replaces the key's earlier reservation."""
    budgets = budgets_of(user_id)
    if not budgets:
        return
    output_tokens = min(max_tokens or EXPECTED_OUTPUT_TOKENS, EXPECTED_OUTPUT_TOKENS)
    tokens = input_tokens + output_tokens
    cost = target.price.of(input_tokens, output_tokens) if target.price else 0
    if target.price is None and all(budget.tokens is None for budget in budgets):
        raise Forbidden(
            f"Your budget is in dollars, and the price of {target.name} is not known. "
            "Choose another model, or ask an admin to give you a budget in tokens too."
        )
    with transaction.atomic():
        lock_user(user_id)
        _lock_pooled(budgets)
        release(key)
        for budget in budgets:
            _check(standing_of(budget, user_id), tokens, cost)
        Reservation.objects.create(id=key, user_id=user_id, tokens=tokens, dollars=cost)


def release(key: UUID) -> None:
    Reservation.objects.filter(pk=key).delete()


def forget_old_reservations() -> None:
    Reservation.objects.filter(created_at__lt=timezone.now() - RESERVED_FOR).delete()


def _lock_pooled(budgets: list[Allowance]) -> None:
    pooled = [budget.pk for budget in budgets if budget.is_pooled]
    list(Allowance.objects.select_for_update().filter(pk__in=pooled))


def _check(standing: Standing, tokens: int, cost: float) -> None:
    budget = standing.budget
    if budget.tokens is not None and standing.tokens + tokens > budget.tokens:
        amounts = f"{tokens:,} tokens", f"{max(0, budget.tokens - standing.tokens):,}"
    elif cost and budget.dollars is not None and standing.dollars + cost > budget.dollars:
        amounts = dollars(cost), dollars(max(0, float(budget.dollars) - standing.dollars))
    else:
        return
    whose = "the shared budget" if budget.is_pooled else "your budget"
    raise TooMany(
        f"This needs about {amounts[0]}, and {whose} for the {budget.period} has {amounts[1]} left. "
        f"It starts again on {standing.resets_at:%-d %B} at 00:00 UTC."
    )
