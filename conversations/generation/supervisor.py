"""Looks after all the replies that run in this process."""

import asyncio
import contextvars
import logging
import math
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings

from conversations import metrics, notify
from conversations.actions import job_steps
from conversations.actions.replies import leases, running
from conversations.actions.tree import experiment_steps, replays
from conversations.background import chores
from conversations.background.repeating import repeat
from conversations.core.vocabulary import Status
from conversations.db.connections import OUTAGE, in_database
from conversations.generation.run import ReplyRun
from conversations.generation.titles import give_title
from conversations.models import Turn
from conversations.providers import remote
from conversations.providers.builtin import provider as builtin
from conversations.tools.mcp import client as mcp_client

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 0.9
SWEEP_SECONDS = 3
# After an outage, the processes that are alive get this long to renew their leases.
_RENEWING_SECONDS = 2.5


class Supervisor:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._runs: dict[UUID, ReplyRun] = {}
        self._checkpointing = asyncio.Lock()
        self._stepping = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._reply_tasks: set[asyncio.Task[None]] = set()
        self._serves = True
        self._swept_at = self._next_sweep_at = -math.inf
        metrics.RUNNING_REPLIES.set_function(lambda: len(self._runs))

    @property
    def is_busy(self) -> bool:
        return bool(self._reply_tasks)

    def attach(self, *, serves: bool = True) -> None:
        """Settles on the running event loop. Later calls do nothing.

        A command that may end at any moment does not serve: it takes on no work but its own replies.
        """
        if self._loop is None:
            self._loop, self._serves = asyncio.get_running_loop(), serves
            self._spawn(repeat(self._listen, pause=1))
            self._spawn(repeat(self._checkpoint, pause=CHECKPOINT_SECONDS))
            self._spawn(repeat(self._sweep, pause=SWEEP_SECONDS))
            if settings.WARMS_UP_PROVIDERS:
                self._spawn(chores.warm_up())
            if serves:
                for chore in chores.of_a_server():
                    self._spawn(chore)

    def start(self, new_replies: Sequence[Turn]) -> None:
        """Call from any thread, after the replies have been committed."""
        assert self._loop is not None, "attach() comes first"
        for reply in new_replies:
            if reply.lease_owner == leases.THIS_PROCESS:
                # A view's context holds an executor that dies with its request.
                self._loop.call_soon_threadsafe(self._begin, reply, context=contextvars.Context())

    async def wait_until_idle(self) -> None:
        """Until each reply has been saved, and has given its conversation a title."""
        if self._reply_tasks:
            await asyncio.wait(self._reply_tasks)

    def begin_leaving(self) -> None:
        """Leaves the next steps of replays and experiments to other processes."""
        self._serves = False

    async def shut_down(self) -> None:
        """Saves every running reply with all the text that it has. Jobs stop after their present step."""
        job_steps.stopping.set()
        while self._runs:
            for run in self._runs.values():
                run.stop(running.INTERRUPTED)
            await asyncio.sleep(0.05)
        await asyncio.gather(builtin.shut_down(), mcp_client.shut_down(), remote.shut_down())

    def _begin(self, reply: Turn) -> None:
        run = self._runs.get(reply.id)
        if run is None:
            self._runs[reply.id] = ReplyRun(reply, self._checkpointing)
            task = self._spawn(self._see_through(self._runs[reply.id]))
            self._reply_tasks.add(task)
            task.add_done_callback(self._reply_tasks.discard)
        elif run.is_ending:
            # An approval can arrive between a run's last write and its removal from here.
            asyncio.get_running_loop().call_later(0.05, self._begin, reply)

    async def _see_through(self, run: ReplyRun) -> None:
        try:
            ending = await run.finish()
        finally:
            del self._runs[run.reply.id]
        # The sweep takes a step that was missed, and a title can stay as the first words.
        with suppress(*OUTAGE):
            await self._take_next_steps()
            if ending.status == Status.COMPLETE:
                await give_title(run.reply)

    async def _checkpoint(self) -> None:
        """All replies share one transaction, so SQLite's lock is taken once however many there are."""
        async with self._checkpointing:
            runs = dict(self._runs)
            lengths = {reply_id: run.output.transcript.length for reply_id, run in runs.items()}
            progress = {reply_id: run.unsaved_parts() for reply_id, run in runs.items()}
            if not runs:
                return
            saved, must_stop = await in_database(running.save_checkpoints, progress)
        for reply_id in must_stop:
            runs[reply_id].stop()
        for reply_id in saved:
            await runs[reply_id].checkpoint_saved(lengths[reply_id])

    async def _sweep(self) -> None:
        await self._take_next_steps()
        # At the start, or after an outage or a stall, nobody may have been able to renew a lease.
        last, self._swept_at = self._swept_at, -math.inf
        if time.monotonic() - last > leases.LEASE.total_seconds() / 2:
            self._next_sweep_at = time.monotonic() + _RENEWING_SECONDS
        if time.monotonic() >= self._next_sweep_at:
            await in_database(running.end_abandoned_replies, list(self._runs))
        self._swept_at = time.monotonic()

    async def _take_next_steps(self) -> None:
        if self._serves:
            await asyncio.gather(self._advance_experiments(), self._advance_replays())

    async def _advance_replays(self) -> None:
        self.start(await in_database(replays.advance_all))

    async def _advance_experiments(self) -> None:
        # Columns end together, and each of their tasks would otherwise try all of their steps.
        async with self._stepping:
            await in_database(experiment_steps.advance_all, self.start)

    async def _listen(self) -> None:
        async with notify.subscription(notify.process_group(leases.THIS_PROCESS)) as receive:
            while True:
                message = await receive(None)
                if message and (run := self._runs.get(UUID(message["reply"]))):
                    if message["type"] == "reply.stop":
                        run.stop()
                    else:
                        await run.repeat_from(message["offset"])

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


supervisor = Supervisor()
