"""Announces changes on the channel layer.

Any announcement can be lost. Each is only a hint to look sooner: listeners also poll the database.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import transaction

from conversations.core.events import Preparing
from conversations.core.transcript import Piece
from conversations.layers.local import LocalLayer
from conversations.layers.local import Message as Message


def layer() -> LocalLayer:
    configured = get_channel_layer()
    assert isinstance(configured, LocalLayer)
    return configured


def conversation_group(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id.hex}"


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


def process_group(lease_owner: str) -> str:
    return f"process.{lease_owner}"


@asynccontextmanager
async def subscription(group: str) -> AsyncIterator[Callable[[float | None], Awaitable[Message | None]]]:
    """Yields a function that waits for the group's next message. It gives None if its seconds run out."""
    channel = await layer().new_channel()

    async def receive(seconds: float | None) -> Message | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await layer().receive(channel)
        return None

    try:
        await layer().group_add(group, channel)
        yield receive
    finally:
        await layer().group_discard(group, channel)
        layer().close_channel(channel)


def conversation_changed(conversation_id: UUID) -> None:
    _send_on_commit(conversation_group(conversation_id), {"type": "conversation.changed"})


def sidebar_changed(user_id: int) -> None:
    _send_on_commit(user_group(user_id), {"type": "sidebar.changed"})


def access_changed(user_id: int) -> None:
    """Their sockets check their sessions now, and not at the next heartbeat."""
    _send_on_commit(user_group(user_id), {"type": "access.changed"})


def stop_requested(lease_owner: str, reply_id: UUID) -> None:
    _send_on_commit(process_group(lease_owner), {"type": "reply.stop", "reply": str(reply_id)})


async def reply_grew(conversation_id: UUID, reply_id: UUID, offset: int, pieces: list[Piece]) -> None:
    message = {"type": "reply.grew", "reply": str(reply_id), "offset": offset, "pieces": pieces}
    await layer().group_send(conversation_group(conversation_id), message)


async def reply_recast(conversation_id: UUID, reply_id: UUID) -> None:
    """What was announced as text was reasoning."""
    message = {"type": "reply.recast", "reply": str(reply_id)}
    await layer().group_send(conversation_group(conversation_id), message)


async def reply_preparing(conversation_id: UUID, reply_id: UUID, event: Preparing) -> None:
    message = {"type": "reply.preparing", "reply": str(reply_id), "label": event.label}
    await layer().group_send(conversation_group(conversation_id), message | {"fraction": event.fraction})


async def repeat_wanted(lease_owner: str, reply_id: UUID, offset: int) -> None:
    """Asks the process that runs a reply to announce its output again, from `offset` on."""
    message = {"type": "reply.repeat", "reply": str(reply_id), "offset": offset}
    await layer().group_send(process_group(lease_owner), message)


def _send_on_commit(group: str, message: Message) -> None:
    transaction.on_commit(partial(layer().group_send_soon, group, message))
