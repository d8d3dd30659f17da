"""The server's handle on the built-in model's process. The two exchange lines of JSON.

Threads serve the pipes, because asyncio's subprocesses belong to one event loop and need a child watcher,
which Twisted's SIGCHLD handler can displace.
"""

import asyncio
import itertools
import json
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import Finished, PartGrew, Preparing
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.outside.children import start_module
from conversations.outside.environments import for_builtin_model

Outcome = PartGrew | Finished | ProviderError

_DIED = (
    "The built-in model's process ended unexpectedly, perhaps for lack of memory. Try again to restart it."
)


class ModelProcess:
    def __init__(self, source: str) -> None:
        self.source = source
        self.preparing: Preparing | None = Preparing("Starting the built-in model…")
        """None once the model is ready, or has failed."""
        self.failure: tuple[FailureKind, str] | None = None
        self._listeners: dict[int, Callable[[Outcome], None]] = {}
        self._lock = threading.Lock()
        self._ids = itertools.count()
        self._commands: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        try:
            self._child = start_module(
                ["conversations.providers.builtin.worker", source], for_builtin_model()
            )
        except (OSError, ValueError) as error:
            message = f"The built-in model's process could not start: {error}. Choose another model."
            raise ProviderError(FailureKind.INTERNAL, message) from error
        self._reader = threading.Thread(target=self._read, args=[self._child.stdout], daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, args=[self._child.stdin], daemon=True).start()

    @property
    def pid(self) -> int:
        return self._child.pid

    @contextmanager
    def generating(self, request: ModelRequest) -> Iterator[asyncio.Queue[Outcome]]:
        """Leaving the block stops the generation."""
        loop = asyncio.get_running_loop()
        outcomes: asyncio.Queue[Outcome] = asyncio.Queue()

        def deliver(outcome: Outcome) -> None:
            with suppress(RuntimeError):  # The listener's loop has closed.
                loop.call_soon_threadsafe(outcomes.put_nowait, outcome)

        with self._lock:
            if self.failure:
                raise ProviderError(*self.failure)
            number = next(self._ids)
            self._listeners[number] = deliver
        self._commands.put(
            {"start": number, "messages": list(request.messages), "settings": dict(request.settings)}
        )
        try:
            yield outcomes
        finally:
            with self._lock:
                del self._listeners[number]
            self._commands.put({"stop": number})

    def stop(self, message: str, kind: FailureKind = FailureKind.INTERRUPTED) -> None:
        """Fails every stream with this message, unless the process has already failed with another."""
        with self._lock:
            if self.failure:
                return
            self.failure, self.preparing = (kind, message), None
            for deliver in self._listeners.values():
                deliver(ProviderError(kind, message))
        self._child.kill()
        self._commands.put(None)

    def wait(self) -> None:
        self._reader.join()

    def _write(self, pipe: IO[bytes]) -> None:
        # The reader reports a child that has gone.
        with suppress(OSError), pipe:
            while command := self._commands.get():
                pipe.write(json.dumps(command).encode() + b"\n")
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        try:
            with pipe:
                for line in pipe:
                    if line.endswith(b"\n"):  # A child that dies can leave half a line.
                        self._receive(json.loads(line))
        finally:
            self.stop(_DIED, FailureKind.INTERNAL)
            self._child.wait()

    def _receive(self, report: dict[str, Any]) -> None:
        if "id" in report:
            if deliver := self._listeners.get(report["id"]):
                deliver(_outcome_of(report))
        elif "failure" in report:
            self.stop(report["message"], FailureKind(report["failure"]))
        else:
            with self._lock:
                over = self.failure or "ready" in report
                self.preparing = None if over else Preparing(report["preparing"], report.get("fraction"))


def _outcome_of(report: dict[str, Any]) -> Outcome:
    if "failure" in report:
        return ProviderError(FailureKind(report["failure"]), report["message"])
    if "finish" in report:
        reason = report["finish"]
        return Finished(
            "length" if reason == "length" else "stop", reason, Usage(**report["usage"], cost=0.0)
        )
    return PartGrew(report["type"], report["text"])
