"""Adds up the ledger, which has summaries, titles and failed calls as well as replies."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum, Value

from conversations.core.usage import Usage
from conversations.core.vocabulary import Role
from conversations.db.prepared import prepared
from conversations.models import UsageRecord
from conversations.queries.paths import path_to

_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


@dataclass(frozen=True)
class Spending:
    usage: Usage
    known_cost: float
    """Of the calls whose price is known. Where some are not, the usage itself has no cost."""


def spending_on_branch(end_id: UUID | None) -> Spending:
    return _total(*_sums_on_branch(end_id)[0])


def spending_on_replies(end_id: UUID | None) -> Spending:
    """For comparing branches: a title or a summary is entered against only one of several siblings."""
    return _total(*_sums(_calls_on_branch(end_id).filter(purpose=UsageRecord.Purpose.REPLY))[0])


def spending_on_conversation(conversation_id: UUID, purpose: str = "") -> Spending:
    records = UsageRecord.objects.filter(conversation_id=conversation_id)
    return _total(*_sums(records.filter(purpose=purpose) if purpose else records)[0])


@prepared
def _sums_on_branch(end_id: UUID | None) -> QuerySet[UsageRecord, Any]:
    return _sums(_calls_on_branch(end_id))


def _calls_on_branch(end_id: UUID | None) -> QuerySet[UsageRecord]:
    """A kept copy of a reply brings that reply's calls, unless another conversation paid for them.

    One that was carried over an edit cost nothing.
    """
    path = path_to(end_id).order_by()
    of_original = UsageRecord.objects.filter(turn_id=OuterRef("copied_from"))
    paid_elsewhere = Exists(of_original.exclude(conversation_id=OuterRef("conversation")))
    kept = path.filter(~paid_elsewhere, role=Role.ASSISTANT, copied_from__isnull=False, is_carried=False)
    return UsageRecord.objects.filter(turn_id__in=path.values("id").union(kept.values("copied_from")))


def _sums(records: QuerySet[UsageRecord]) -> QuerySet[UsageRecord, Any]:
    # A call that was refused used nothing, so its want of a price says nothing about the total.
    used = records.exclude(input_tokens=0, output_tokens=0).order_by()
    sums = {
        "known": Sum("cost"),
        "unpriced": Count("pk", filter=Q(cost=None)),
        "estimates": Count("pk", filter=Q(estimated=True)),
        **{f"all_{name}": Sum(name) for name in _COUNTS},
    }
    # Grouping by a constant makes one row of them all, as `aggregate` does.
    return used.values(everything=Value(1)).annotate(**sums).values_list(*sums)


def _total(known: Decimal | None, unpriced: int, estimates: int, *sums: int | None) -> Spending:
    counts = {name: total or 0 for name, total in zip(_COUNTS, sums, strict=True)}
    cost = None if unpriced or known is None else float(known)
    return Spending(Usage(**counts, cost=cost, estimated=estimates > 0), float(known or 0))
