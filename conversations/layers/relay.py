"""The channel layer of many servers: each delivers its own messages, and relays them through Redis.

No sender ever waits for Redis. While it is down, each server goes on alone, and what the others would have
heard is dropped. They find it in the database instead.
"""

import asyncio
import contextvars
import json
import logging
from collections import deque
from contextlib import suppress
from uuid import uuid4

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from conversations import metrics
from conversations.layers.local import LocalLayer, Message

logger = logging.getLogger(__name__)

_PREFIX = "coppice:"
_MOST_UNSENT = 10_000
_RECONNECT_SECONDS = 1
_PATIENCE_SECONDS = 5
_SUBSCRIBING_SECONDS = 0.5


class RelayLayer(LocalLayer):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url, self._sender = url, uuid4().hex.encode()
        self._unsent: deque[tuple[str, Message]] = deque(maxlen=_MOST_UNSENT)
        # Groups whose membership has changed since Redis was last told.
        self._changed: set[str] = set()
        self._subscribed: dict[str, asyncio.Event] = {}
        self._has_work = asyncio.Event()
        self._is_up: bool | None = None
        self._relaying: asyncio.Task[None] | None = None

    async def new_channel(self) -> str:
        self._relaying = self._relaying or asyncio.create_task(self._relay(), context=contextvars.Context())
        return await super().new_channel()

    async def group_add(self, group: str, channel: str) -> None:
        await super().group_add(group, channel)
        if group not in self._subscribed:
            self._subscribed[group] = asyncio.Event()
            self._note_change(group)
        if self._is_up:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SUBSCRIBING_SECONDS):
                    await self._subscribed[group].wait()

    async def group_discard(self, group: str, channel: str) -> None:
        await super().group_discard(group, channel)
        if group not in self._groups and group in self._subscribed:
            del self._subscribed[group]
            self._note_change(group)

    def _announce(self, group: str, message: Message) -> None:
        self._deliver(group, message)
        if self._is_up is not False:
            self._unsent.append((group, message))
            self._has_work.set()

    def _note_change(self, group: str) -> None:
        self._changed.add(group)
        self._has_work.set()

    async def _relay(self) -> None:
        while True:
            try:
                await self._relay_until_cut()
            except* (RedisError, OSError) as errors:
                if self._is_up is not False:
                    logger.warning("Redis cannot be reached", extra={"error": errors.exceptions[0]})
            except* Exception:
                logger.exception("Relaying through Redis failed")
            self._note_state(is_up=False)
            self._unsent.clear()
            self._changed.clear()
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _relay_until_cut(self) -> None:
        # With a `socket_timeout`, redis-py writes through `wait_for`, which can lose a cancellation on 3.11.
        redis = Redis.from_url(self._url, retry=Retry(NoBackoff(), 0), socket_timeout=None)
        async with redis, redis.pubsub() as listener:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await redis.ping()
                await listener.connect()  # type: ignore[no-untyped-call]
            if self._is_up is False:
                logger.warning("Redis is back")
            self._note_state(is_up=True)
            self._changed = set(self._groups)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._speak(redis, listener))
                tasks.create_task(self._listen(listener))

    async def _speak(self, redis: Redis, listener: PubSub) -> None:
        while True:
            self._has_work.clear()
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._send_changes(listener)
                await self._send_messages(redis)
            await self._has_work.wait()

    async def _send_changes(self, listener: PubSub) -> None:
        changed, self._changed = self._changed, set()
        for group in changed:
            await (listener.subscribe if group in self._groups else listener.unsubscribe)(_PREFIX + group)

    async def _send_messages(self, redis: Redis) -> None:
        batch = redis.pipeline(transaction=False)
        while self._unsent:
            group, message = self._unsent.popleft()
            batch.publish(_PREFIX + group, self._sender + json.dumps(message).encode())
        await batch.execute()

    async def _listen(self, listener: PubSub) -> None:
        is_pinging = False
        while True:
            heard = await listener.get_message(timeout=_PATIENCE_SECONDS)
            if heard is None:
                # A connection that a firewall has dropped would otherwise look merely quiet.
                if is_pinging:
                    raise TimeoutError
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await listener.ping()
            elif heard["type"] in ("subscribe", "message"):
                self._hear(heard["type"], heard["channel"].decode().removeprefix(_PREFIX), heard["data"])
            is_pinging = heard is None

    def _hear(self, kind: str, group: str, data: bytes) -> None:
        if kind == "subscribe" and group in self._subscribed:
            self._subscribed[group].set()
        elif kind == "message" and not data.startswith(self._sender):
            self._deliver(group, json.loads(data[len(self._sender) :]))

    def _note_state(self, *, is_up: bool) -> None:
        self._is_up = is_up
        metrics.REDIS_DOWN.set(not is_up)
