"""One person's connection to an MCP server.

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
from conversations.tools.mcp.http import HttpLink
from conversations.tools.mcp.servers import McpAddress
from conversations.tools.mcp.stdio import StdioLink

# Longer than one call waits: on its first start, npx or uvx has to download the server.
OPEN_SECONDS = 120.0
IDLE_SECONDS = 15 * 60.0
PROBE_SECONDS = 5.0

Answer = TypeVar("Answer")


class SessionExpired(Invalid):
    """The server has restarted, hung or forgotten this connection, and did not act on the request."""


class McpConnection:
    def __init__(self, address: McpAddress, user_id: int | None) -> None:
        self.address = address
        self.user_id = user_id
        """None for one that only lists the tools."""
        self.last_used = anyio.current_time()
        self.retired = False
        self._link = HttpLink(address) if address.url else StdioLink(address, on_exit=self.retire)
        self._client: Client | None = None
        self._failure: Exception | None = None
        self._settled = asyncio.Event()
        self._callers = 0
        self._may_hang = False
        self._idle_timer: asyncio.TimerHandle | None = None
        # Task.cancel() would cut short the transport's own ending of the process; a scope does not.
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + OPEN_SECONDS)
        self.task = asyncio.create_task(self._hold_open(), name=f"mcp {address.name}")

    @property
    def is_idle(self) -> bool:
        return not self._callers

    async def ask(self, request: Callable[[Client], Awaitable[Answer]]) -> Answer:
        self._callers += 1
        try:
            await self._settled.wait()
            if self._client is None:
                raise Invalid(self._explain(self._failure))
            client = self._client
            if self._may_hang:
                await self._check_answers(client)
            try:
                return await request(client)
            except asyncio.CancelledError:
                self._may_hang = True
                raise
            except Exception as error:
                if isinstance(error, ConnectionClosedError) or self._link.is_suspect:
                    self.retire()
                kind = SessionExpired if isinstance(error, SessionNotFoundError) else Invalid
                raise kind(self._explain(error)) from None
        finally:
            self._callers -= 1
            self._rest()

    def retire(self) -> None:
        """Takes no more calls, and closes when those that are running have ended."""
        self.retired = True
        if not self._callers:
            self.close()

    def close(self) -> None:
        self.retired = True
        self._scope.cancel()

    async def _check_answers(self, client: Client) -> None:
        """After a call was given up on. Or each later call would wait out its time, and keep it open."""
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await client.list_tools()
        except (TimeoutError, MCPError):
            self.retire()
            raise SessionExpired(f'The MCP server "{self.address.name}" has stopped answering.') from None
        self._may_hang = False

    def _rest(self) -> None:
        self.last_used = anyio.current_time()
        if self._idle_timer:
            self._idle_timer.cancel()
        if self.retired:
            self.retire()
        # One that is still opening may be downloading its server, which the next call will need.
        elif self._client:
            seconds = 0 if self.user_id is None else IDLE_SECONDS
            self._idle_timer = asyncio.get_running_loop().call_later(seconds, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.is_idle:
            self.close()

    async def _hold_open(self) -> None:
        try:
            with self._scope:
                # Checking results would turn an answer that a model can use into an error.
                async with Client(self._link.open(), cache=None, validate_tool_results=False) as client:
                    self._scope.deadline = float("inf")
                    self._client = client
                    self._settled.set()
                    self._rest()
                    await anyio.sleep_forever()
        except Exception as error:
            self._failure = error
        finally:
            self.retired = True
            self._client = None
            self._settled.set()
            self._rest()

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
