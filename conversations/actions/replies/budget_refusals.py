"""Says why a call does not fit a budget, and so whether waiting will help."""

from collections.abc import Sequence
from functools import partial

from django.db.models import Count, Sum
from django.utils import timezone

from conversations.core.errors import TooMany
from conversations.core.time_zones import zone_named
from conversations.models import Reservation, User
from conversations.queries.allowances import Standing


class HeldForNow(TooMany):
    """The budget is enough, but calls under way hold it."""


_HELD = 2


def check_room(user_id: int, standings: Sequence[Standing], tokens: int, cost: float) -> None:
    """Where several budgets lack room, it names the cause that will last longest."""
    short = [
        (standing, measure)
        for standing in sorted(standings, key=lambda each: each.resets_at, reverse=True)
        for measure in standing.measures
        # A free model is still free once the dollars are gone.
        if (need := cost if measure.is_money else tokens) and need > measure.free
    ]
    if not short:
        return
    # The other replies of the same send, which are refused with this one.
    along = Reservation.objects.filter(user=user_id, is_waiting=True, tokens__gt=0).aggregate(
        count=Count("pk"), all_tokens=Sum("tokens", default=0), all_dollars=Sum("dollars", default=0)
    )
    # A reply runs outside any request, so the browser's zone is not the active one.
    zone = zone_named(User.objects.values_list("time_zone", flat=True).get(pk=user_id))
    causes = []
    for standing, measure in short:
        need = cost + along["all_dollars"] if measure.is_money else tokens + along["all_tokens"]
        left = max(0, measure.size - measure.spent)
        is_close = measure.in_words(need) in map(measure.in_words, (left, measure.size))
        in_words = partial(measure.in_words, is_compared=is_close)
        start = f"This needs at least {in_words(need)}, and {standing.name}"
        again = f"It starts again on {timezone.localtime(standing.resets_at, zone):%-d %B at %H:%M %Z}."
        if need > measure.size:
            less = "Send less, to fewer models at once" if along["count"] else "Send less"
            advice = f"{less}, or ask an admin to raise it." if measure.size else "Ask an admin to raise it."
            if measure.size and not left:
                advice = f"That is spent. {again} Ask an admin to raise it."
            causes.append((0, f"{start} is only {in_words(measure.size)} in all. {advice}"))
        elif need > left:
            causes.append((1, f"{start} has {in_words(left)} left. {again}"))
        else:
            held = "which replies under way are holding. Try again when one has ended."
            causes.append((_HELD, f"{start} has {in_words(left)} left, {held}"))
    rank, message = min(causes, key=lambda cause: cause[0])
    raise (HeldForNow if rank == _HELD else TooMany)(message)
