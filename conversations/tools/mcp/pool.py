"""Keeps a connection to each MCP server for each person, since a server may keep state, as a shell does."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

import anyio

from conversations.core.errors import Invalid, TooMany
from conversations.tools.mcp.connection import McpConnection, SessionExpired
from conversations.tools.mcp.results import output_of
from conversations.tools.mcp.servers import ListedTool, McpAddress, Records
from conversations.tools.mcp.tool_list import list_every_page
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

    async def list_tools(self, address: McpAddress, records: Records | None) -> list[ListedTool]:
        return await self._ask(address, records, lambda connection: connection.ask(list_every_page))

    async def call_tool(
        self, address: McpAddress, records: Records, name: str, arguments: dict[str, Any]
    ) -> ToolOutput:
        async def call(connection: McpConnection) -> ToolOutput:
            output = output_of(await connection.ask(lambda client: client.call_tool(name, arguments)))
            if not output.is_error:
                return output
            return replace(ToolOutput.error(connection.without_keys(output.text)), files=output.files)

        return await self._ask(address, records, call)

    async def close(self, name: str | None = None, user_id: int | None = None) -> None:
        connections = [each for each in self.of_this_loop(name) if user_id in (None, each.user_id)]
        for connection in connections:
            connection.close()
        if connections:
            await asyncio.wait([connection.task for connection in connections])

    async def _ask(
        self, address: McpAddress, records: Records | None, ask: Callable[[McpConnection], Awaitable[Answer]]
    ) -> Answer:
        if address.problem:
            raise Invalid(address.problem)
        try:
            return await ask(self._connection_to(address, records))
        except SessionExpired:
            # The only failure that proves that the server did not act.
            return await ask(self._connection_to(address, records))

    def _connection_to(self, address: McpAddress, records: Records | None) -> McpConnection:
        user_id = records.user_id if records else None
        for connection in self.of_this_loop(address.name):
            if connection.address != address:
                connection.retire()
            elif connection.user_id == user_id and not connection.retired:
                return connection
        if address.command and user_id is not None:
            self._make_room(address.name)
        opened = McpConnection(address, records)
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


POOL = Pool()
