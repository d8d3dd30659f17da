"""Runs an MCP server as a child process."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp.shared.exceptions import ConnectionClosedError

from conversations.outside.mcp_child import running_command
from conversations.tools.mcp.servers import McpAddress

_KEPT_STDERR_BYTES = 8192
_LOGGED_CHARACTERS = 500
_LAST_WORDS_SECONDS = 0.2

logger = logging.getLogger(__name__)
# Many servers print banners or progress on standard output, and each line would be logged with a traceback.
logging.getLogger("mcp.client.stdio").addFilter(lambda record: "Failed to parse" not in str(record.msg))


class StdioLink:
    is_sse = False
    sent_keys = ()

    def __init__(self, address: McpAddress, on_exit: Callable[[], None]) -> None:
        self._address = address
        self._on_exit = on_exit
        self._stderr_tail = b""
        self._has_answered = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        address = self._address
        reading_end, writing_end = os.pipe()
        reader = threading.Thread(target=self._keep_stderr_tail, args=(reading_end,), daemon=True)
        reader.start()
        relay, relayed = anyio.create_memory_object_stream[Any]()
        with os.fdopen(writing_end, "w") as stderr, relay, relayed:
            command = running_command(address.command, address.args, dict(address.env), address.cwd, stderr)
            async with command as (received, sent), anyio.create_task_group() as tasks:
                # The child has its own copy, so the pipe now ends when the child does.
                stderr.close()
                tasks.start_soon(self._relay_until_exit, received, relay, reader)
                yield relayed, sent
                tasks.cancel_scope.cancel()

    def explain(self, error: BaseException | None, _: object) -> str | None:
        if isinstance(error, OSError):
            return f"could not be started: {error.strerror} ({error.filename or self._address.command})."
        if isinstance(error, ConnectionClosedError) and self._last_words:
            # Not quoted, because every user of the tool would see it.
            return "closed the connection before it answered. Coppice's log has its last error output."
        return None

    async def _relay_until_exit(
        self, received: Any, relay: ObjectSendStream[Any], stderr_reader: threading.Thread
    ) -> None:
        """The client does not report a server that dies while idle, so the next call would be lost."""
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async with relay:
                async for message in received:
                    self._has_answered |= not isinstance(message, Exception)
                    await relay.send(message)
                await asyncio.to_thread(stderr_reader.join, _LAST_WORDS_SECONDS)
                logger.warning(
                    "An MCP server ended", extra={"server": self._address.name, "said": self._last_words}
                )
                self._on_exit()

    def _keep_stderr_tail(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as stderr:
            while chunk := stderr.read(_KEPT_STDERR_BYTES):
                self._stderr_tail = (self._stderr_tail + chunk)[-_KEPT_STDERR_BYTES:]

    @property
    def _last_words(self) -> str:
        """Only of a server that failed to start. One that has run could be quoting a conversation."""
        said = "" if self._has_answered else self._stderr_tail.decode(errors="replace")
        return self._address.without_keys(said).strip()[-_LOGGED_CHARACTERS:]
