"""The built-in model. It runs in a child process, so its memory and its crashes are not the server's."""

import asyncio
import threading
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import Finished, Preparing, StreamEvent
from conversations.core.requests import ModelRequest
from conversations.providers.builtin.process import ModelProcess
from conversations.providers.repeats import as_new_words

PROGRESS_SECONDS = 0.25

_process: ModelProcess | None = None
_process_lock = threading.Lock()


@dataclass(frozen=True)
class BuiltinProvider:
    source: str
    """A Hugging Face repo id, or the absolute path of a folder."""
    silence_seconds: float

    def stream(self, request: ModelRequest) -> AsyncGenerator[StreamEvent, None]:
        return as_new_words(self._events(request), request)

    async def body_of(self, request: ModelRequest) -> None:
        """It is handed the request itself."""

    async def _events(self, request: ModelRequest) -> AsyncGenerator[StreamEvent, None]:
        process = _process_for(self.source)
        async with aclosing(self._progress_of(process)) as progress:
            async for preparing in progress:
                yield preparing
        with process.generating(request) as events:
            while True:
                try:
                    async with asyncio.timeout(self.silence_seconds):
                        event = await events.get()
                except TimeoutError:
                    raise self._silent() from None
                if isinstance(event, ProviderError):
                    raise event
                yield event
                if isinstance(event, Finished):
                    return

    async def _progress_of(self, process: ModelProcess) -> AsyncGenerator[Preparing, None]:
        reported, reported_at = None, time.monotonic()
        while preparing := process.preparing:
            if preparing != reported:
                reported, reported_at = preparing, time.monotonic()
            elif time.monotonic() - reported_at > self.silence_seconds:
                raise self._silent()
            yield preparing
            await asyncio.sleep(PROGRESS_SECONDS)

    def _silent(self) -> ProviderError:
        return ProviderError(
            FailureKind.TIMEOUT,
            f"The built-in model made no progress for {self.silence_seconds:g} seconds. "
            "Try again, or choose another model.",
        )


async def shut_down() -> None:
    """Ends the model's process, if there is one. The next request starts another."""
    if process := _process:
        process.stop("The built-in model was shut down. Try again.")
        await asyncio.to_thread(process.wait)


def _process_for(source: str) -> ModelProcess:
    global _process
    with _process_lock:
        if _process and _process.source != source:
            _process.stop("An admin changed the built-in model. Try again with the new one.")
        if _process is None or _process.failure:
            _process = ModelProcess(source)
        return _process
