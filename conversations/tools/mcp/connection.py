"""One person's connection to an MCP server.

The client must be entered and left in one task, which its transport may cancel. So each connection has a task
of its own, and a failure reaches callers only as Invalid.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import anyio
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from conversations.core.errors import Invalid
from conversations.tools.mcp.http import Exchange, HttpLink, new_exchange
from conversations.tools.mcp.servers import McpAddress, Records
from conversations.tools.mcp.stdio import StdioLink
from conversations.tools.mcp.tool_list import ToolWatch

# Longer than one call waits: on its first start, npx or uvx has to download the server.
OPEN_SECONDS = 120.0
IDLE_SECONDS = 15 * 60.0
PROBE_SECONDS = 5.0

Answer = TypeVar("Answer")


class SessionExpired(Invalid):
    """The server has restarted, hung or forgotten this connection, and did not act on the request."""


class McpConnection:
    def __init__(self, address: McpAddress, records: Records | None) -> None:
        self.address, self._records = address, records
        self.user_id = records.user_id if records else None
        """None for one that only lists the tools that everyone is offered."""
        self.last_used = anyio.current_time()
        self.retired = False
        self._link = (
            HttpLink(address, records, self.retire) if address.url else StdioLink(address, self.retire)
        )
        self._watch = ToolWatch(address.name)
        self._client: Client | None = None
        self._failure = self._refusal(None, Exchange())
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
                raise self._failure
            client = self._client
            if self._may_hang and not await self._still_answers(client):
                raise SessionExpired(f'The MCP server "{self.address.name}" has stopped answering.')
            self._watch.note_call()
            exchange = new_exchange()
            try:
                return await request(client)
            except asyncio.CancelledError:
                self._may_hang = True
                raise
            except Exception as error:
                refusal = self._refusal(error, exchange)
                if await self._was_forgotten(client, exchange):
                    refusal = SessionExpired(str(refusal))
                if isinstance(error, ConnectionClosedError) or exchange.status >= 400:
                    self.retire()
                raise refusal from None
        finally:
            self._callers -= 1
            self._rest()

    def without_keys(self, text: str) -> str:
        return self.address.without_keys(text, *self._link.sent_keys)

    def retire(self) -> None:
        """Takes no more calls, and closes when those that are running have ended."""
        self.retired = True
        if not self._callers:
            self.close()

    def close(self) -> None:
        self.retired = True
        self._scope.cancel()

    async def _still_answers(self, client: Client) -> bool:
        """After a call was given up on. Or each later call would wait out its time, and keep it open."""
        new_exchange()
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await client.list_tools()
        except Exception:
            self.retire()
            return False
        self._may_hang = False
        return True

    async def _was_forgotten(self, client: Client, exchange: Exchange) -> bool:
        """Many servers refuse an old session with 400, not 404. A tool that ran can end in either, too."""
        if exchange.was_accepted or not exchange.had_session or exchange.status not in (400, 404):
            return False
        # There, an accepted message is answered 202 before it is read.
        if self._link.is_sse:
            return True
        second = new_exchange()
        with suppress(Exception):
            async with asyncio.timeout(PROBE_SECONDS):
                await client.list_tools()
        return second.status == exchange.status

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
                status = await self._hold_client()
                # The specification's way to tell a server that has only the older transport.
                if status in (400, 404, 405) and not (self._client or self._link.is_sse):
                    first_failure, self._link.is_sse = self._failure, True
                    if await self._hold_client() not in (200, 202, 401, 403):
                        self._failure = first_failure
        finally:
            self.retired = True
            self._client = None
            self._settled.set()
            self._rest()

    async def _hold_client(self) -> int:
        """Returns only when it has failed, with the last HTTP status."""
        exchange = new_exchange()
        try:
            await self._use_client()
        except Exception as error:
            self._failure = self._refusal(error, exchange)
        return exchange.status

    async def _use_client(self) -> None:
        client = Client(
            self._link.open(),
            mode="legacy" if self._link.is_sse else "auto",
            message_handler=self._watch.hear,
            cache=None,
            # Checking results would turn an answer that a model can use into an error.
            validate_tool_results=False,
        )
        async with client:
            self._scope.deadline = float("inf")
            self._client = client
            self._settled.set()
            self._rest()
            await (self._watch.follow(client, self._records) if self._records else anyio.sleep_forever())

    def _refusal(self, error: BaseException | None, exchange: Exchange) -> Invalid:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(self._link, HttpLink) and (wanted := self._link.wants_credentials(error, exchange)):
            return wanted
        cause = self._link.explain(error, exchange) or _general_cause(error)
        return Invalid(f'The MCP server "{self.address.name}" {self.without_keys(cause)[:2000]}')


def _general_cause(error: BaseException | None) -> str:
    if error is None:
        return "was disconnected before it answered."
    if isinstance(error, ConnectionClosedError):
        return "closed the connection before it answered."
    if isinstance(error, MCPError):
        return f"gave an error: {error.message}"
    # Other messages may quote the URL or a header.
    return f"could not be used ({type(error).__name__})."
