"""Runs one reply in this process: announces its output, stops it on request, and makes its last write."""

import asyncio
import itertools
import logging
import time
from contextlib import nullcontext

from conversations import metrics, notify
from conversations.actions.replies import running
from conversations.actions.replies.running import Ending
from conversations.core.errors import CoppiceError, FailureKind, ProviderError
from conversations.core.pace import pace
from conversations.core.parts import Part, text_of
from conversations.core.text import make_storable
from conversations.core.vocabulary import Status
from conversations.db.connections import OUTAGE, in_database
from conversations.generation.cycles import Cycles
from conversations.generation.file_keeper import FileKeeper
from conversations.generation.output import Output
from conversations.models import Turn

logger = logging.getLogger(__name__)

_FIRST_WORDS_CHARACTERS = 50


class ReplyRun:
    def __init__(self, reply: Turn, checkpointing: asyncio.Lock) -> None:
        self.reply = reply
        self._checkpointing = checkpointing
        self._has_news = asyncio.Event()
        self._has_news.set()
        self.output = Output(reply.parts, self._has_news.set, FileKeeper(reply, checkpointing))
        self._cycles = Cycles(reply, self.output)
        self._saved_length = self.output.transcript.length
        self._announced_length = 0
        self._is_on_map = False
        self._started_at = time.monotonic()
        self._ending_if_cancelled = running.STOPPED
        # A task of its own, so that stopping it can never cut the last write short.
        self._work = asyncio.create_task(self._run_cycles())

    @property
    def is_ending(self) -> bool:
        return self._work.done()

    async def finish(self) -> Ending:
        announcing = asyncio.create_task(self._announce())
        await asyncio.wait([self._work])
        await self.output.settle()
        announcing.cancel()
        ending = self._ending_if_cancelled if self._work.cancelled() else self._work.result()
        # A waiting reply is leased again, and an older checkpoint that landed then would undo its calls.
        async with self._checkpointing if ending.status == Status.WAITING else nullcontext():
            await self._save(ending)
        self._report(ending)
        return ending

    def stop(self, ending: Ending = running.STOPPED) -> None:
        if not self._work.cancelling():
            self._ending_if_cancelled = ending
            self._work.cancel()

    async def repeat_from(self, offset: int) -> None:
        """At once, since someone who has just joined is waiting for their first words."""
        self._announced_length = min(self._announced_length, offset)
        await self._announce_news()

    def unsaved_parts(self) -> list[Part] | None:
        return self.output.parts if self.output.transcript.length > self._saved_length else None

    async def checkpoint_saved(self, length: int) -> None:
        self._saved_length = length
        if not self._is_on_map and len(text := text_of(self.output.parts)) >= _FIRST_WORDS_CHARACTERS:
            self._is_on_map = True
            await in_database(running.show_first_words, self.reply, text)

    async def _run_cycles(self) -> Ending:
        try:
            return await self._cycles.run()
        except ProviderError as error:
            return running.failure(error.kind, make_storable(str(error)))
        except CoppiceError as error:
            return running.failure(FailureKind.REFUSED, str(error))
        except OUTAGE:
            return running.failure(FailureKind.INTERRUPTED, "The database could not be used. Try again.")
        except Exception:
            logger.exception("A reply failed", extra={"reply": self.reply.id})
            return running.failure(FailureKind.INTERNAL, "Coppice hit a fault. The server's log has details.")

    async def _announce(self) -> None:
        """The first output goes at once, and the rest in batches."""
        while await self._has_news.wait():
            self._has_news.clear()
            if await self._announce_news():
                await pace.next_beat()

    async def _announce_news(self) -> bool:
        reply, transcript = self.reply, self.output.transcript
        if self.output.unsaved_files:
            return False
        if self.output.is_recast:
            self.output.is_recast = False
            await notify.reply_recast(reply.conversation_id, reply.id)
        offset, self._announced_length = self._announced_length, transcript.length
        has_grown = transcript.length > offset
        if has_grown:
            await notify.reply_grew(reply.conversation_id, reply.id, offset, transcript.since(offset))
        if self.output.preparing:
            await notify.reply_preparing(reply.conversation_id, reply.id, self.output.preparing)
        return has_grown

    async def _save(self, ending: Ending) -> None:
        call = self._cycles.unrecorded
        notices = list(dict.fromkeys([*self._cycles.notices, *self.output.notices]))
        final = (self.output.parts, call.cycle() if call else None, notices)
        # The text since the last checkpoint exists only here, so outlast any outage.
        for attempt in itertools.count():
            try:
                await in_database(running.finish_reply, self.reply, ending, *final)
                return
            except OUTAGE as error:
                if attempt == 0:
                    logger.warning(
                        "A reply cannot be saved yet", extra={"reply": self.reply.id, "error": error}
                    )
                await asyncio.sleep(1)

    def _report(self, ending: Ending) -> None:
        metrics.REPLIES.labels(ending.status, ending.error_kind).inc()
        fields = {
            "reply": self.reply.id,
            "conversation": self.reply.conversation_id,
            "connection": self.reply.model.partition("/")[0],
            "status": ending.status,
            "error_kind": ending.error_kind,
            "seconds": round(time.monotonic() - self._started_at, 3),
        }
        logger.info("Reply ended", extra=fields)
