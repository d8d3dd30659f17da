"""Reads a server's list of tools, and follows its changes for as long as a person is connected."""

import asyncio
import logging

import anyio
from mcp import Client, types
from mcp.client.subscriptions import ListenNotSupportedError

from conversations.tools.mcp.http import new_exchange
from conversations.tools.mcp.results import spec_of
from conversations.tools.mcp.servers import ListedTool, Records

# However often a server announces a change.
PAUSE_SECONDS = 1.0

logger = logging.getLogger(__name__)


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


class ToolWatch:
    """Until 2026, a server announced a change unasked. Since then, it tells only those who subscribe."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._is_stale, self._is_in_use = asyncio.Event(), asyncio.Event()

    async def hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._is_stale.set()

    def note_call(self) -> None:
        self._is_in_use.set()

    async def follow(self, client: Client, records: Records) -> None:
        """Never ends. It starts with a listing, since the list may have changed while nobody listened."""
        self._is_stale.set()
        async with anyio.create_task_group() as tasks:
            if (tools := client.server_capabilities.tools) and tools.list_changed:
                tasks.start_soon(self._subscribe, client)
            while True:
                await self._is_stale.wait()
                self._is_stale.clear()
                try:
                    await records.keep_tools(await list_every_page(client))
                except Exception as error:
                    logger.info("Could not list tools again", extra={"server": self._server, "cause": error})
                await anyio.sleep(PAUSE_SECONDS)

    async def _subscribe(self, client: Client) -> None:
        new_exchange()
        while True:
            try:
                async with client.listen(tools_list_changed=True) as changes:
                    # For a change that came before the subscription did.
                    self._is_stale.set()
                    async for _ in changes:
                        self._is_stale.set()
            except ListenNotSupportedError:
                return
            except Exception as error:
                logger.info("Stopped hearing of new tools", extra={"server": self._server, "cause": error})
            # A server that is down is not polled.
            self._is_in_use.clear()
            await self._is_in_use.wait()
