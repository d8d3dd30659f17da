"""The beat to which all of a process's streams read, render and send.

A frame costs about the same however many tokens it holds. So a busy process sends fewer and fuller frames:
every reply still ends on time, and there is CPU left to take the next message. Streams that move together
also find their code in the processor's cache.
"""

import asyncio
import time

QUICKEST_SECONDS, SLOWEST_SECONDS = 1 / 12, 1.0
# Shares of one core, which is all that one Python process can use.
BUSY, EASY = 0.7, 0.5
_SLOWING = 1.5
_MEASURING_SECONDS = 0.2
# Streams run on the event loop. Where other threads do nearly all the work, slower frames would save nothing.
_MOST_TIMES_THE_LOOP = 3


class Pace:
    def __init__(self) -> None:
        self.seconds = QUICKEST_SECONDS
        self._beat: asyncio.Event | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._measured = (time.monotonic(), time.process_time(), time.thread_time())

    @property
    def is_quickest(self) -> bool:
        return self.seconds == QUICKEST_SECONDS

    async def next_beat(self) -> None:
        loop = asyncio.get_running_loop()
        if self._beat is None or loop is not self._loop:
            self._beat, self._loop = asyncio.Event(), loop
            loop.call_later(self.seconds, self._strike, self._beat)
        await self._beat.wait()

    def adjust(self, of_process: float, of_loop: float) -> None:
        """Takes the shares of a core that each has used."""
        share_of_core = min(of_process, of_loop * _MOST_TIMES_THE_LOOP)
        if not EASY <= share_of_core <= BUSY:
            wanted = self.seconds * (_SLOWING if share_of_core > BUSY else share_of_core / EASY)
            self.seconds = min(SLOWEST_SECONDS, max(QUICKEST_SECONDS, wanted))

    def _strike(self, beat: asyncio.Event) -> None:
        self._beat = None
        beat.set()
        now, used, used_here = time.monotonic(), time.process_time(), time.thread_time()
        elapsed = now - self._measured[0]
        if elapsed >= _MEASURING_SECONDS:
            self.adjust((used - self._measured[1]) / elapsed, (used_here - self._measured[2]) / elapsed)
            self._measured = (now, used, used_here)


pace = Pace()
