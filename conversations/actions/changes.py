"""The locking and bookkeeping that every write to a conversation shares.

Locks are taken in one order, the owner and then the conversation, so writers cannot deadlock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import F, QuerySet

from conversations import notify
from conversations.models import Conversation, Turn, User
from conversations.models.prepared import Update, prepared, prepared_update
from conversations.queries import access


@prepared
def lock_user(user_id: int) -> QuerySet[User, Any]:
    """Until the transaction ends."""
    return User.objects.select_for_update(no_key=True).filter(pk=user_id).values_list("pk")


def touch_sidebar(user_id: int) -> None:
    """Also locks the user until the transaction ends, which makes per-user limits exact."""
    _raise_sidebar_revision(user_id)
    notify.sidebar_changed(user_id)


def raise_revision(conversation_id: UUID) -> int:
    """Also locks the conversation until the transaction ends, so revisions are committed in order."""
    _raise_revision(conversation_id)
    notify.conversation_changed(conversation_id)
    # A deleted conversation has no turns left to stamp.
    return next(iter(_revision_of(conversation_id)), 0)


@contextmanager
def changing(user: User, conversation_id: UUID) -> Iterator[Conversation]:
    """Yields the user's conversation, locked and at its next revision, then saves it."""
    with transaction.atomic():
        touch_sidebar(user.pk)
        raise_revision(conversation_id)
        conversation = access.own_conversation(user, conversation_id)
        yield conversation
        conversation.save()


@contextmanager
def changing_turn(user: User, turn_id: UUID) -> Iterator[Turn]:
    """Yields the user's turn as it is once its conversation is `changing`."""
    with changing(user, access.own_turn(user, turn_id).conversation_id) as conversation:
        yield access.turn_in(conversation, turn_id)


def leave_no_trace() -> None:
    """After the commit, empties SQLite's log, which still holds the pages as they were."""
    if connection.vendor == "sqlite":
        transaction.on_commit(_clear_write_ahead_log)


def _clear_write_ahead_log() -> None:
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@prepared_update
def _raise_sidebar_revision(user_id: int) -> Update:
    return User.objects.filter(pk=user_id), {"sidebar_revision": F("sidebar_revision") + 1}


@prepared_update
def _raise_revision(conversation_id: UUID) -> Update:
    return Conversation.objects.filter(pk=conversation_id), {"revision": F("revision") + 1}


@prepared
def _revision_of(conversation_id: UUID) -> QuerySet[Conversation, int]:
    return Conversation.objects.filter(pk=conversation_id).values_list("revision", flat=True)
