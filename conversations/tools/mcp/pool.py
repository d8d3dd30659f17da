"""Keeps a connection to each MCP server for each person, since a server may keep state, as a shell does."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio
from mcp import Client

from conversations.core.errors import TooMany
from conversations.tools.mcp.connection import McpConnection, SessionExpired
from conversations.tools.mcp.results import output_of, spec_of
from conversations.tools.mcp.servers import ListedTool, McpAddress
from conversations.tools.protocol import ToolOutput

Answer = TypeVar("Answer")

MOST_PROCESSES = 16
"""Of one stdio server, besides the one that lists its tools."""

# Loads anyio's backend in the importing thread; its first use would load it on the event loop.
anyio.get_available_backends()


class Pool:
    def __init__(self) -> None:
        # Includes those that are closing, so that they can be waited for.
        self._connections: set[McpConnection] = set()

    async def list_tools(self, address: McpAddress) -> list[ListedTool]:
        return await self._ask(address, None, list_every_page)

    async def call_tool(
        self, address: McpAddress, user_id: int, name: str, arguments: dict[str, Any]
    ) -> ToolOutput:
        output = output_of(
            await self._ask(address, user_id, lambda client: client.call_tool(name, arguments))
        )
        return ToolOutput.error(address.without_keys(output.text)) if output.is_error else output

    async def close(self, name: str | None = None) -> None:
        connections = self.of_this_loop(name)
        for connection in connections:
            connection.close()
        if connections:
            await asyncio.wait([connection.task for connection in connections])

    async def _ask(
        self, address: McpAddress, user_id: int | None, request: Callable[[Client], Awaitable[Answer]]
    ) -> Answer:
        try:
            return await self._connection_to(address, user_id).ask(request)
        except SessionExpired:
            # The only failure that proves that the server did not act.
            return await self._connection_to(address, user_id).ask(request)

    def _connection_to(self, address: McpAddress, user_id: int | None) -> McpConnection:
        for connection in self.of_this_loop(address.name):
            if connection.address != address:
                connection.retire()
            elif connection.user_id == user_id and not connection.retired:
                return connection
        if address.command and user_id is not None:
            self._make_room(address.name)
        opened = McpConnection(address, user_id)
        self._connections.add(opened)
        opened.task.add_done_callback(lambda _: self._connections.discard(opened))
        return opened

    def _make_room(self, name: str) -> None:
        in_use = [
            each
            for each in self.of_this_loop(name)
            if each.user_id is not None and not (each.retired and each.is_idle)
        ]
        if len(in_use) < MOST_PROCESSES:
            return
        idle = [connection for connection in in_use if connection.is_idle]
        if not idle:
            raise TooMany(
                f'The MCP server "{name}" is busy with {MOST_PROCESSES} other people. Try again soon.'
            )
        min(idle, key=lambda connection: connection.last_used).close()

    def of_this_loop(self, name: str | None = None) -> list[McpConnection]:
        loop = asyncio.get_running_loop()
        return [
            connection
            for connection in self._connections.copy()
            if connection.task.get_loop() is loop and name in (None, connection.address.name)
        ]


async def list_every_page(client: Client) -> list[ListedTool]:
    specs: dict[str, ListedTool] = {}
    followed: set[str | None] = set()
    cursor = None
    while cursor not in followed:
        followed.add(cursor)
        page = await client.list_tools(cursor=cursor)
        specs |= {tool.name: spec_of(tool) for tool in page.tools}
        cursor = page.next_cursor or None
    return list(specs.values())


POOL = Pool()
