"""The models that come first for a person."""

from typing import Any

from django.db.models import QuerySet

from conversations.db.prepared import prepared
from conversations.models import UsageRecord
from conversations.models.connections import FavouriteModel

_MOST_RECENT = 5
_CALLS_LOOKED_AT = 200


@prepared
def favourite_models(user_id: int) -> QuerySet[FavouriteModel, Any]:
    return FavouriteModel.objects.filter(user=user_id).order_by("model").values_list("model", flat=True)


def recent_models(user_id: int) -> list[str]:
    """The latest first. A call that failed does not count, since its model may be mistyped."""
    calls = _last_calls(user_id)
    answered = (
        model for model, purpose, error in calls if purpose == UsageRecord.Purpose.REPLY and not error
    )
    return list(dict.fromkeys(answered))[:_MOST_RECENT]


@prepared
def _last_calls(user_id: int) -> QuerySet[UsageRecord, Any]:
    calls = UsageRecord.objects.filter(user=user_id).order_by("-created_at")
    return calls.values_list("model", "purpose", "error_kind")[:_CALLS_LOOKED_AT]
