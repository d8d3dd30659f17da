"""One connection to an MCP server.

The client must be entered and left in one task, which its transport may cancel. So each connection has a task
of its own, and a failure reaches callers only as Invalid.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from conversations.core.errors import Invalid
from conversations.tools.mcp_http import HttpLink
from conversations.tools.mcp_servers import McpAddress
from conversations.tools.mcp_stdio import StdioLink

# Longer than one call waits: on its first start, npx or uvx has to download the server.
OPEN_SECONDS = 120.0

Answer = TypeVar("Answer")


class SessionExpired(Invalid):
    """The server has restarted or forgotten this connection."""


class McpConnection:
    def __init__(self, address: McpAddress) -> None:
        self.address = address
        self.retired = False
        self._link = HttpLink(address) if address.url else StdioLink(address, on_exit=self.retire)
        self._client: Client | None = None
        self._failure: Exception | None = None
        self._settled = asyncio.Event()
        self._callers = 0
        # Task.cancel() would cut short the transport's own ending of the process; a scope does not.
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + OPEN_SECONDS)
        self.task = asyncio.create_task(self._hold_open(), name=f"mcp {address.name}")

    async def ask(self, request: Callable[[Client], Awaitable[Answer]]) -> Answer:
        self._callers += 1
        try:
            await self._settled.wait()
            if self._client is None:
                raise Invalid(self._explain(self._failure))
            try:
                return await request(self._client)
            except Exception as error:
                if isinstance(error, ConnectionClosedError) or self._link.is_suspect:
                    self.retire()
                kind = SessionExpired if isinstance(error, SessionNotFoundError) else Invalid
                raise kind(self._explain(error)) from None
        finally:
            self._callers -= 1
            if self.retired:
                self.retire()

    def retire(self) -> None:
        """Takes no more calls, and closes when those that are running have ended."""
        self.retired = True
        if not self._callers:
            self.close()

    def close(self) -> None:
        self.retired = True
        self._scope.cancel()

    async def _hold_open(self) -> None:
        try:
            with self._scope:
                # Checking results would turn an answer that a model can use into an error.
                async with Client(self._link.open(), cache=None, validate_tool_results=False) as client:
                    self._scope.deadline = float("inf")
                    self._client = client
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._failure = error
        finally:
            self.retired = True
            self._client = None
            self._settled.set()

    def _explain(self, error: BaseException | None) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = self._link.explain(error) or self._general_cause(error)
        return f'The MCP server "{self.address.name}" {cause}'

    def _general_cause(self, error: BaseException | None) -> str:
        if error is None:
            return "was disconnected before it answered."
        if isinstance(error, ConnectionClosedError):
            return "closed the connection before it answered."
        if isinstance(error, MCPError):
            return f"gave an error: {self.address.without_keys(error.message)[:2000]}"
        # Other messages may quote the URL or a header.
        return f"could not be used ({type(error).__name__})."
