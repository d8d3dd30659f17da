"""Locks are taken in one order, the owner and then the conversation, so writers cannot deadlock."""

from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet

from conversations import notify
from conversations.core.errors import NotFound
from conversations.db.prepared import Update, prepared, prepared_update
from conversations.models import Conversation, Job, User


@prepared
def lock_user(user_id: int) -> QuerySet[User, Any]:
    """Until the transaction ends."""
    return User.objects.select_for_update(no_key=True).filter(pk=user_id).values_list("pk")


def lock_conversation(conversation_id: UUID) -> Conversation | None:
    """For a job, whose access was checked when it began. The owner must be locked already."""
    return Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id).first()


def touch_sidebar(user_id: int) -> None:
    """Also locks the user until the transaction ends, which makes per-user limits exact."""
    _raise_sidebar_revision(user_id)
    notify.sidebar_changed(user_id)


def touch_living_account(user_id: int) -> None:
    """As `touch_sidebar`, for a command that has no conversation whose loss would stop it."""
    if not lock_user(user_id) or _is_leaving(user_id):
        raise NotFound("This account has been deleted.")
    touch_sidebar(user_id)


def raise_revision(conversation_id: UUID) -> int:
    """Also locks the conversation until the transaction ends, so revisions are committed in order."""
    _raise_revision(conversation_id)
    notify.conversation_changed(conversation_id)
    # A deleted conversation has no turns left to stamp.
    return next(iter(_revision_of(conversation_id)), 0)


@prepared
def _is_leaving(user_id: int) -> QuerySet[Job, Any]:
    return Job.objects.filter(kind=Job.Kind.LEAVE, owner_id=user_id).values_list("pk")


@prepared_update
def _raise_sidebar_revision(user_id: int) -> Update:
    return User.objects.filter(pk=user_id), {"sidebar_revision": F("sidebar_revision") + 1}


@prepared_update
def _raise_revision(conversation_id: UUID) -> Update:
    return Conversation.objects.filter(pk=conversation_id), {"revision": F("revision") + 1}


@prepared
def _revision_of(conversation_id: UUID) -> QuerySet[Conversation, int]:
    return Conversation.objects.filter(pk=conversation_id).values_list("revision", flat=True)
