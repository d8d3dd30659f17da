"""What a user can see of the audit log."""

from django.db.models import QuerySet

from conversations.models import AuditEntry, User

_Action = AuditEntry.Action
# What reviewers make of a conversation is their own. That they read or changed it is not.
_DISCLOSED = (
    *(_Action.OPENED, _Action.VIEWED_MAP, _Action.VIEWED_REQUEST, _Action.OPENED_FILE, _Action.SEARCHED),
    *(_Action.EXPORTED, _Action.REDACTED, _Action.RESET_PASSWORD),
    *(_Action.DEACTIVATED, _Action.REACTIVATED, _Action.REVOKED_TOKEN),
)


def accesses_to(user: User) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(subject=user, action__in=_DISCLOSED)
