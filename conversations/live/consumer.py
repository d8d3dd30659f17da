"""One socket per tab. It only pushes: commands are HTTP posts."""

import asyncio
import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils import timezone
from pydantic import ValidationError

from conversations import notify
from conversations.actions.unread import mark_seen
from conversations.db.connections import OUTAGE, in_database
from conversations.http.time_zones import zone_in
from conversations.live.admission import comes_from_our_page, session_key_in, signed_in_user
from conversations.live.gathering import gathered_frames, seconds_to_gather
from conversations.live.grid import GridWatch
from conversations.live.heartbeat import HEARTBEAT_SECONDS, Interest, State, heartbeat
from conversations.live.reply import LiveReply
from conversations.live.watch import Changes, Watch, WatchRequest
from conversations.models import User
from conversations.presenters.sidebar import sidebar_revisions

BAD_MESSAGE, SIGNED_OUT = 4400, 4401


class UnknownSocket(AsyncWebsocketConsumer):
    channel_layer_alias = ""

    async def connect(self) -> None:
        await self.close()


class TabConsumer(AsyncWebsocketConsumer):
    def __init__(self) -> None:
        super().__init__()
        self.groups: list[str] = []
        self._interest = Interest("", 0)
        self._watch = Watch(WatchRequest(view=0))
        self._live: dict[UUID, LiveReply] = {}
        self._reminders: dict[str, asyncio.Task[None]] = {}
        self._frame_number = 0
        self._read_at = self._rests_until = 0.0
        self._state: State | None = None
        self._user: User | None = None
        """None when the session must be checked again."""

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            heartbeat.forget(self.channel_name)
            for reminder in self._reminders.values():
                reminder.cancel()
            for group in self.groups:
                await notify.layer().group_discard(group, self.channel_name)
            notify.layer().close_channel(self.channel_name)

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own goes to the one shared database thread before every message.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        user = None
        with suppress(*OUTAGE):
            user = await in_database(signed_in_user, self.scope) if comes_from_our_page(self.scope) else None
        if user is None:
            await self.close()
            return
        self._user, self._interest = user, Interest(session_key_in(self.scope), user.pk)
        heartbeat.follow(self.channel_name, self._interest)
        await self._join(notify.user_group(user.pk))
        await self.accept()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            request = WatchRequest.model_validate_json(text_data or "")
        except ValidationError:
            await self.close(BAD_MESSAGE)
            return
        left, self._watch = self._watch.request.conversation, (GridWatch if request.grid else Watch)(request)
        self._live = {}
        if left and left != request.conversation:
            self.groups.remove(notify.conversation_group(left))
            await notify.layer().group_discard(notify.conversation_group(left), self.channel_name)
        # Subscribe first, then read. Nothing heard is passed on unless the read passes the access check.
        if request.conversation and left != request.conversation:
            await self._join(notify.conversation_group(request.conversation))
        heartbeat.follow(self.channel_name, self._interest._replace(conversation_id=request.conversation))
        await self._catch_up()

    async def conversation_changed(self, message: notify.Message) -> None:
        if message["heard_at"] < self._read_at:
            return
        if (rest := self._rests_until - time.monotonic()) > 0:
            self._remind("rest.ended", rest)
        else:
            await self._catch_up()

    sidebar_changed = conversation_changed

    async def rest_ended(self, message: notify.Message) -> None:
        await self._catch_up()

    async def frames_gathered(self, message: notify.Message) -> None:
        for frame in await gathered_frames(self._live.values()):
            await self._send_frame(frame)

    async def access_changed(self, message: notify.Message) -> None:
        self._user = None
        await self._catch_up()

    async def heartbeat(self, message: notify.Message) -> None:
        earlier, self._state = self._state, message["state"]
        if earlier is None or earlier.access != message["state"].access:
            self._user = None
        # A reply whose frames are not arriving is followed by its checkpoints.
        quiet_since = time.monotonic() - HEARTBEAT_SECONDS
        if earlier != self._state or any(live.heard_at < quiet_since for live in self._live.values()):
            await self._catch_up()
        else:
            # On this, the page tries again whatever it failed to load.
            await self._send_frame({"sidebar": message["state"].sidebar_revision})

    async def reply_grew(self, message: notify.Message) -> None:
        if live := self._live_reply_in(message):
            await live.hear(message)
            await self._draw(live)

    async def reply_recast(self, message: notify.Message) -> None:
        if live := self._live_reply_in(message):
            # It is drawn afresh, as for a tab that has just joined.
            del self._live[live.reply.id]
            await self._catch_up()

    async def reply_preparing(self, message: notify.Message) -> None:
        if live := self._live_reply_in(message):
            await self._send_html(live.preparing(message["label"], message["fraction"]))

    async def _catch_up(self) -> None:
        try:
            changes = await in_database(self._read_changes)
        except OUTAGE:
            # Frames go on meanwhile, and the first heartbeat afterwards tries again.
            self._state = None
            return
        if changes is None:
            self._live = {}
            await self.close(SIGNED_OUT)
            return
        for frame in changes.frames:
            await self._send_frame(frame)
        self._rests_until = time.monotonic() + changes.rest
        if changes.is_partial:
            self._remind("rest.ended", 0)
        followed, self._live = self._live, {}
        for reply in changes.running:
            live = self._live[reply.id] = changes.newly_running.get(reply.id) or followed[reply.id]
            if reply.id not in changes.newly_running:
                live.read(reply)
                await self._draw(live)
            else:
                # The page already shows a checkpoint, or more. Starting from one would make its text shrink.
                await live.follower.ask_for_the_rest()
        if changes.seen:
            # After the frames, which must not wait for a write.
            try:
                await in_database(mark_seen, changes.seen)
            except OUTAGE:
                self._state = None

    def _read_changes(self) -> Changes | None:
        self._read_at = time.monotonic()
        user = self._user = self._user or signed_in_user(self.scope)
        if user is None or not (revisions := sidebar_revisions(user.pk)):
            return None
        with timezone.override(zone_in(self.scope["cookies"])):
            changes = self._watch.changes(user, self._live)
        # Marking them seen raises the revision again, and the tab need not load its list for both.
        if not (changes.seen or changes.spares_the_list):
            changes.frames.append({"sidebar": revisions[0]})
        return changes

    def _live_reply_in(self, message: notify.Message) -> LiveReply | None:
        return self._live.get(UUID(message["reply"]))

    def _remind(self, kind: str, seconds: float) -> None:
        """Through its own channel, so that one message is dealt with at a time."""

        async def later() -> None:
            await asyncio.sleep(seconds)
            await notify.layer().send(self.channel_name, {"type": kind})

        if kind not in self._reminders or self._reminders[kind].done():
            self._reminders[kind] = asyncio.create_task(later())

    async def _draw(self, live: LiveReply) -> None:
        if self._watch.gathers_frames:
            self._remind("frames.gathered", seconds_to_gather(self._live.values()))
        else:
            await self._send_html(await live.draw())

    async def _send_html(self, frames: Iterable[str]) -> None:
        for html in frames:
            await self._send_frame({"content": html})

    async def _send_frame(self, frame: Mapping[str, Any]) -> None:
        self._frame_number += 1
        numbered = {"n": self._frame_number, "view": self._watch.request.view, **frame}
        await self.send(json.dumps(numbered, default=str, ensure_ascii=False, separators=(",", ":")))

    async def _join(self, group: str) -> None:
        self.groups.append(group)
        await notify.layer().group_add(group, self.channel_name)
