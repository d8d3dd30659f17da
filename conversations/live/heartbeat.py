"""Finds what the channel layer lost, or never heard of, in three queries for all of a process's tabs."""

import asyncio
import contextvars
from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from django.contrib.sessions.models import Session
from django.utils import timezone

from conversations import metrics, notify
from conversations.background.repeating import repeat
from conversations.db.connections import in_database
from conversations.models import Conversation, User

HEARTBEAT_SECONDS = 3


class State(NamedTuple):
    """It differs from the last one whenever a tab could have something to be told."""

    access: object
    sidebar_revision: int | None
    conversation_revision: int | None


class Interest(NamedTuple):
    session_key: str
    user_id: int
    conversation_id: UUID | None = None


class Heartbeat:
    def __init__(self) -> None:
        self._interests: dict[str, Interest] = {}
        self._beating: asyncio.Task[None] | None = None
        metrics.SOCKETS.set_function(lambda: len(self._interests))

    def follow(self, channel: str, interest: Interest) -> None:
        self._interests[channel] = interest
        if self._beating is None:
            beating = repeat(self._beat, pause=HEARTBEAT_SECONDS)
            self._beating = asyncio.create_task(beating, context=contextvars.Context())

    def forget(self, channel: str) -> None:
        self._interests.pop(channel, None)

    async def _beat(self) -> None:
        for channel, state in (await in_database(_states_of, dict(self._interests))).items():
            await notify.layer().send(channel, {"type": "heartbeat", "state": state})


def _states_of(interests: Mapping[str, Interest]) -> dict[str, State]:
    if not interests:
        return {}
    keys, user_ids, conversation_ids = map(set, zip(*interests.values(), strict=True))
    current = Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now())
    sessions = set(current.values_list("pk", flat=True))
    people = User.objects.filter(pk__in=user_ids, is_active=True)
    users = {row[0]: row for row in people.values_list("pk", "password", "session_epoch", "sidebar_revision")}
    open_ones = Conversation.objects.filter(pk__in=conversation_ids, trashed_at=None)
    revisions: dict[UUID | None, int] = dict(open_ones.values_list("pk", "revision"))
    states = {}
    for channel, (key, user_id, conversation_id) in interests.items():
        _, password, epoch, sidebar = users.get(user_id, (None, None, None, None))
        states[channel] = State((key in sessions, password, epoch), sidebar, revisions.get(conversation_id))
    return states


heartbeat = Heartbeat()
