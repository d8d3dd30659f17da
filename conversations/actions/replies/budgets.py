"""Holds back all that a call can cost before it starts, so that calls made together cannot overspend.

A send first reserves the least that each of its replies needs. Each call then takes its share of the rest as
it starts, when it can see how many others are waiting for theirs.

An experiment's calls can wait their turn, so each holds a full share from the first, and together they leave
half of what is free to everyone's messages.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions.locks import lock_user
from conversations.actions.replies.budget_refusals import HeldForNow, check_room
from conversations.core.errors import Forbidden
from conversations.core.usage import Usage
from conversations.db.prepared import prepared
from conversations.models import Allowance, Reservation, User
from conversations.providers.output_limits import OutputRange
from conversations.providers.prices import FREE, Price
from conversations.queries.allowances import RESERVED_FOR, Standing, budgets_of, is_for_a_cell, standing_of
from conversations.queries.catalogue import Target

_SHORT_REPLY_TOKENS = 4000
_LONG_REPLY_TOKENS = 16_000
_SMALLEST_SHARE = 16


@dataclass(frozen=True)
class Claim:
    """A call that is about to be made."""

    user_id: int
    key: UUID
    target: Target
    output: OutputRange
    is_minor: bool = False
    """Nobody asked for it, so it must not hold what their next message needs."""
    is_cell: bool = False

    @property
    def price(self) -> Price:
        return self.target.price_at(self.output.padded_input) or FREE


class Grant(NamedTuple):
    output_tokens: int
    """How many are held for the call."""
    limit: int | None
    """To send in place of the call's own."""
    source: str
    """What it is a share of, in words."""
    output: OutputRange
    cramps_a_cell: bool = False
    """The budget is too low to give an experiment's call room for a long reply."""


def reserve(claim: Claim) -> None:
    """Holds the least that the call needs, or refuses it."""
    if budgets := budgets_for(claim.user_id):
        with transaction.atomic():
            standings = _standings_with_room(claim, budgets)
            if claim.is_cell:
                _hold_for_cell(claim, standings)
            else:
                _hold(claim, claim.output.least, is_waiting=True)


def reserve_whole(user_id: int, key: UUID, model: str, usage: Usage) -> None:
    """For a call whose size is known before it starts, so that it needs no share."""
    if budgets := budgets_for(user_id):
        if usage.cost is None and all(budget.tokens is None for budget in budgets):
            raise Forbidden(
                f"Your budget is in dollars, and the price of {model} is not known. Ask an admin to set it."
            )
        tokens, dollars = usage.total_tokens, usage.cost or 0
        with transaction.atomic():
            _lock(user_id, budgets)
            check_room(user_id, [standing_of(budget, user_id) for budget in budgets], tokens, dollars)
            Reservation.objects.create(id=key, user_id=user_id, tokens=tokens, dollars=dollars)


@transaction.atomic
def grant(claim: Claim, budgets: list[Allowance]) -> Grant:
    """Replaces the key's earlier reservation with the call's share."""
    share = _least_share(claim, _standings_with_room(claim, budgets))
    _hold(claim, share.output_tokens, is_waiting=False)
    return share


def budgets_for(user_id: int) -> list[Allowance]:
    """Every call passes here, so a deactivated account spends nothing, whoever asks on its behalf."""
    if not _active_user(user_id):
        raise Forbidden("This account has been deactivated.")
    return budgets_of(user_id)


def await_next_call(key: UUID) -> None:
    """The ledger has the last one. While its tools run, the reply keeps only its claim to a share.

    A cell keeps all of its share, which the next cell would otherwise take.
    """
    Reservation.objects.filter(~is_for_a_cell(), pk=key).update(tokens=0, dollars=0, is_waiting=True)


def release(key: UUID) -> None:
    Reservation.objects.filter(pk=key).delete()


def forget_old_reservations() -> None:
    Reservation.objects.filter(created_at__lt=timezone.now() - RESERVED_FOR).delete()


def _standings_with_room(claim: Claim, budgets: list[Allowance]) -> list[Standing]:
    """Locks the budgets until the transaction ends."""
    if claim.target.price is None and all(budget.tokens is None for budget in budgets):
        raise Forbidden(
            f"Your budget is in dollars, and the price of {claim.target.name} is not known. "
            "Choose another model, or ask an admin to give you a budget in tokens too."
        )
    _lock(claim.user_id, budgets)
    release(claim.key)
    standings = [standing_of(budget, claim.user_id) for budget in budgets]
    sent, least = claim.output.padded_input, claim.output.least
    check_room(claim.user_id, standings, sent + least, claim.price.of(sent, least))
    return standings


def _lock(user_id: int, budgets: list[Allowance]) -> None:
    lock_user(user_id)
    list(Allowance.objects.select_for_update().filter(pk__in=[each.pk for each in budgets if each.is_pooled]))


def _hold_for_cell(claim: Claim, standings: list[Standing]) -> None:
    """With no other call under way it always starts, so an experiment ends if its budget suffices."""
    # What others hold for now makes it wait, and does not make its share smaller.
    idle = [replace(each, held_tokens=0, held_dollars=0, waiting=0) for each in standings]
    sent, written = claim.output.padded_input, _least_share(claim, idle).output_tokens
    for standing in standings:
        for measure in standing.measures:
            need = claim.price.of(sent, written) if measure.is_money else sent + written
            if need and measure.held and measure.held_by_cells + need > measure.free - need:
                raise HeldForNow(f"Replies under way are holding much of {standing.name}.")
    _hold(claim, written, is_waiting=False)


def _least_share(claim: Claim, standings: list[Standing]) -> Grant:
    shares = [share for each in standings for share in _shares(claim, each)]
    tokens, source = min(shares, default=(claim.output.most, "your budget"))
    limit = claim.output.limit_within(tokens)
    cramps_a_cell = claim.is_cell and tokens < _long_reply_of(claim)
    return Grant(limit or min(tokens, claim.output.most), limit, source, claim.output, cramps_a_cell)


def _long_reply_of(claim: Claim) -> int:
    return max(claim.output.asked or 0, _LONG_REPLY_TOKENS)


def _shares(claim: Claim, standing: Standing) -> Iterator[tuple[int, str]]:
    """In output tokens, for each unit that the budget is in."""
    sent, price = claim.output.padded_input, claim.price
    for measure in standing.measures:
        input_cost, each = (price.of(sent, 0), price.output) if measure.is_money else (sent, 1)
        if each:
            source = f"the {measure.in_words(measure.free)} free in {standing.name}"
            yield _share_of(math.floor((measure.free - input_cost) / each), standing.waiting, claim), source
            if claim.is_cell:
                yield (
                    _share_of_cell((measure.size - measure.spent) / 2 / each, input_cost / each, claim),
                    source,
                )


def _share_of_cell(half: float, sent: float, claim: Claim) -> int:
    """Room for a long reply, since a cell that is cut short spoils its row, and one that waits does not."""
    ample = max(_long_reply_of(claim), half / _SMALLEST_SHARE - sent)
    return max(claim.output.least, math.floor(min(ample, half - sent)))


def _share_of(affordable: int, others: int, claim: Claim) -> int:
    """An equal share at most, and less where that leaves room for the next call without cramping this one."""
    least, calls = claim.output.least, others + 1
    # The others hold their own least already.
    pool = affordable + others * least
    ample = pool // _SMALLEST_SHARE
    if not claim.is_minor:
        ample = max(ample, min(_long_reply_of(claim), pool // (calls + 1)), least + _SHORT_REPLY_TOKENS)
    return max(least, min(pool // calls, ample))


def _hold(claim: Claim, output_tokens: int, *, is_waiting: bool) -> None:
    sent = claim.output.padded_input
    Reservation.objects.create(
        id=claim.key,
        user_id=claim.user_id,
        input_tokens=claim.output.input_tokens,
        tokens=sent + output_tokens,
        dollars=claim.price.of(sent, output_tokens),
        is_waiting=is_waiting,
    )


@prepared
def _active_user(user_id: int) -> QuerySet[User, Any]:
    return User.objects.filter(pk=user_id, is_active=True).values_list("pk")
