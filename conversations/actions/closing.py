"""Ends what must not go on in conversations that go to the trash."""

from uuid import UUID

from conversations.actions.replies.running import stop_replies
from conversations.actions.tree.experiment_steps import stop_columns
from conversations.actions.tree.replays import stop_replays
from conversations.models import Conversation, Replay, Share, Turn, Variant


def close_down(conversation_ids: list[UUID]) -> None:
    """They must be locked. Their links are revoked, so that restoring one does not make it public again."""
    stop_columns(Variant.objects.filter(experiment__conversation__in=conversation_ids))
    stop_replays(Replay.objects.filter(conversation__in=conversation_ids))
    unfinished = Turn.objects.unfinished().values_list("conversation", flat=True)
    for conversation in Conversation.objects.filter(pk__in=set(unfinished).intersection(conversation_ids)):
        stop_replies(conversation.turns.all(), conversation.revision)
    Share.objects.filter(conversation__in=conversation_ids).delete()
