"""Stops what a deactivated account has under way."""

from django.db import transaction

from conversations import notify
from conversations.actions.locks import lock_user, raise_revision
from conversations.actions.replies.running import stop_replies
from conversations.actions.tree.replays import stop_replays
from conversations.models import Replay, Turn, User


@transaction.atomic
def stop_work_of(user: User) -> None:
    """Call it once they are inactive. Without it, running replies still stop, at their next checkpoint."""
    lock_user(user.pk)
    replays = Replay.objects.filter(conversation__owner=user, status=Replay.Status.RUNNING)
    replies = Turn.objects.unfinished().filter(conversation__owner=user)
    busy = {*replays.values_list("conversation", flat=True), *replies.values_list("conversation", flat=True)}
    for conversation_id in sorted(busy):
        revision = raise_revision(conversation_id)
        stop_replays(replays.filter(conversation=conversation_id))
        stop_replies(Turn.objects.filter(conversation=conversation_id), revision)
    notify.access_changed(user.pk)
