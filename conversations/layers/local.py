"""The channel layer of one process.

Channels' in-memory layer walks every channel and group on each message, so its cost grows with the square
of the number of streams.
"""

import asyncio
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from channels.layers import BaseChannelLayer

Message = dict[str, Any]

# Half a minute of frames. A listener that is further behind reads the database instead.
MOST_QUEUED = 300


class LocalLayer(BaseChannelLayer):
    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._queues: dict[str, asyncio.Queue[Message]] = {}
        self._groups: dict[str, set[str]] = {}

    async def new_channel(self) -> str:
        self._loop = asyncio.get_running_loop()
        channel = uuid4().hex
        self._queues[channel] = asyncio.Queue(MOST_QUEUED)
        return channel

    def close_channel(self, channel: str) -> None:
        self._queues.pop(channel, None)

    async def receive(self, channel: str) -> Message:
        return await self._queues[channel].get()

    async def send(self, channel: str, message: Message) -> None:
        self._put(channel, message)

    async def group_add(self, group: str, channel: str) -> None:
        self._groups.setdefault(group, set()).add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        self._groups.get(group, set()).discard(channel)
        if not self._groups.get(group):
            self._groups.pop(group, None)

    async def group_send(self, group: str, message: Message) -> None:
        self._announce(group, message)

    def group_send_soon(self, group: str, message: Message) -> None:
        """From any thread, without waiting. In a command that runs no replies, it does nothing."""
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._announce, group, message)

    def _announce(self, group: str, message: Message) -> None:
        self._deliver(group, message)

    def _deliver(self, group: str, message: Message) -> None:
        """Listeners share the message, and must not change it."""
        stamped = message | {"heard_at": time.monotonic()}
        for channel in self._groups.get(group, ()):
            self._put(channel, stamped)

    def _put(self, channel: str, message: Message) -> None:
        with suppress(KeyError, asyncio.QueueFull):
            self._queues[channel].put_nowait(message)
