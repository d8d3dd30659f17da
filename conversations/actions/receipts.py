"""Makes a command safe to send twice, as a browser or a script does when the answer is lost."""

from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions.locks import lock_user
from conversations.actions.tree.growth import Added
from conversations.core.errors import Busy
from conversations.db.prepared import prepared
from conversations.models import Job, Receipt, User
from conversations.queries import access

KEPT_FOR = timedelta(days=7)


@transaction.atomic
def once(user: User, key: str | None, command: Callable[[], Added]) -> Added:
    """Runs the command, unless it has run under this key before: then returns what it added that time."""
    if key is None:
        return command()
    lock_user(user.pk)
    for receipt in _receipts(user.pk, key):
        if Job.objects.filter(kind=Job.Kind.SPLIT, state__last=str(receipt.turn_id)).exists():
            raise Busy("That branch is still being copied. It will appear among your chats.")
        return Added(
            access.own_turn(user, receipt.turn_id) if receipt.turn_id else None,
            [access.own_turn(user, UUID(reply_id)) for reply_id in receipt.reply_ids],
        )
    added = command()
    Receipt.objects.create(
        user=user,
        key=key,
        turn_id=added.turn.id if added.turn else None,
        reply_ids=[str(reply.id) for reply in added.replies],
    )
    return added


def forget_old_receipts() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


@prepared
def _receipts(user_id: int, key: str) -> QuerySet[Receipt]:
    return Receipt.objects.filter(user=user_id, key=key)
