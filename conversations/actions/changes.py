"""The locking and bookkeeping that every write to a conversation shares.

A write reads what it depends on inside one of these. What was read before may be out of date.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from conversations.actions.indexing import index_turns
from conversations.actions.locks import lock_user, raise_revision, touch_sidebar
from conversations.core.errors import Busy
from conversations.models import Conversation, Turn, User
from conversations.queries import access


@contextmanager
def changing(user: User, conversation_id: UUID) -> Iterator[Conversation]:
    """Yields the user's conversation, locked and at its next revision, then saves it."""
    with transaction.atomic():
        touch_sidebar(user.pk)
        raise_revision(conversation_id)
        conversation = check_idle(access.own_conversation(user, conversation_id))
        yield conversation
        conversation.save()
        index_turns(conversation.unindexed_turns)


@contextmanager
def changing_turn(user: User, turn_id: UUID) -> Iterator[Turn]:
    """Yields the user's turn as it is once its conversation is `changing`."""
    with changing(user, access.own_turn(user, turn_id).conversation_id) as conversation:
        yield access.turn_in(conversation, turn_id)


@contextmanager
def holding_still(user: User, conversation_id: UUID) -> Iterator[Conversation]:
    """Yields the user's conversation, whose tree cannot change meanwhile. It is not saved."""
    with transaction.atomic():
        lock_user(user.pk)
        yield check_idle(access.own_conversation(user, conversation_id))


@contextmanager
def reshaping(owner_id: int, conversation_id: UUID) -> Iterator[Conversation]:
    """As `changing`, for the step of a job in which turns leave the tree or join it."""
    touch_sidebar(owner_id)
    revision = raise_revision(conversation_id)
    conversation = Conversation.objects.get(pk=conversation_id)
    conversation.reshaped_revision = revision
    yield conversation
    conversation.save()


def check_idle(conversation: Conversation) -> Conversation:
    if conversation.is_busy:
        raise Busy("Many turns are being moved in this conversation. Try again in a moment.")
    return conversation
