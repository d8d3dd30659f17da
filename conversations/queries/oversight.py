"""What a user can see of the audit log."""

from typing import Any

from django.db.models import BigIntegerField, Case, Max, Min, QuerySet, When
from django.db.models.functions import TruncDate

from conversations.models import AuditEntry, User

_Action = AuditEntry.Action
# Each page that a reviewer loads, and each pause in the map's filter, is an entry.
_READING = (_Action.OPENED, _Action.VIEWED_MAP, _Action.VIEWED_REQUEST, _Action.OPENED_FILE, _Action.SEARCHED)
# What reviewers make of a conversation is their own. That they read or changed it is not.
_DISCLOSED = (
    *(*_READING, _Action.EXPORTED, _Action.REDACTED, _Action.RESET_PASSWORD),
    *(_Action.DEACTIVATED, _Action.REACTIVATED, _Action.REVOKED_TOKEN),
)


def accesses_to(user: User) -> QuerySet[AuditEntry, Any]:
    """The latest first. A day's reading of one kind, in one conversation, is one row."""
    apart = Case(When(action__in=_READING, then=None), default="pk", output_field=BigIntegerField())
    return (
        AuditEntry.objects.filter(subject=user, action__in=_DISCLOSED)
        .values("action", "conversation_id", day=TruncDate("created_at"), apart=apart)
        .annotate(first=Min("created_at"), last=Max("created_at"))
        .order_by("-last", "action")
    )
