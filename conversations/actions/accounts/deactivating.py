"""Stops what a deactivated account has under way."""

from django.db import transaction

from conversations import notify
from conversations.actions.locks import lock_user, raise_revision
from conversations.actions.replies.running import stop_replies
from conversations.actions.tree.experiment_steps import stop_columns
from conversations.actions.tree.replays import stop_replays
from conversations.core.experiments import Progress
from conversations.models import Replay, Turn, User, Variant


@transaction.atomic
def stop_work_of(user: User) -> None:
    """Call it once they are inactive. Without it, running replies still stop, at their next checkpoint."""
    lock_user(user.pk)
    replays = Replay.objects.filter(conversation__owner=user, status=Replay.Status.RUNNING)
    replies = Turn.objects.unfinished().filter(conversation__owner=user)
    busy = {*replays.values_list("conversation", flat=True), *replies.values_list("conversation", flat=True)}
    columns = Variant.objects.filter(experiment__conversation__owner=user, status=Progress.RUNNING)
    for conversation_id in sorted({*busy, *columns.values_list("experiment__conversation", flat=True)}):
        revision = raise_revision(conversation_id)
        stop_replays(replays.filter(conversation=conversation_id))
        stop_columns(columns.filter(experiment__conversation=conversation_id))
        stop_replies(Turn.objects.filter(conversation=conversation_id), revision)
    notify.access_changed(user.pk)
