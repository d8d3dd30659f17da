"""The tools of MCP servers. The mcp package is slow to import, so it is loaded in a thread on first use."""

import asyncio
import hashlib
import importlib
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from conversations.core.errors import Invalid, TooMany
from conversations.core.requests import ToolSpec
from conversations.tools.mcp.refusals import CredentialsWanted
from conversations.tools.mcp.servers import ListedTool, McpAddress, Records
from conversations.tools.protocol import Asker, Effect, ToolOutput

if TYPE_CHECKING:
    from conversations.tools.mcp.oauth import Discovered
    from conversations.tools.mcp.pool import Pool

LIST_SECONDS = 30.0
_MAX_NAME_LENGTH = 64

_loaded_pool: "Pool | None" = None


def qualified_name(server: str, tool: str) -> str:
    """A name that every provider takes. One that had to change, or could be read two ways, ends in a hash."""
    joined = f"{server}__{tool}"
    valid = re.sub(r"[^A-Za-z0-9_-]", "_", joined)
    if not valid[0].isalpha():
        valid = f"mcp_{valid}"
    if valid == joined and len(valid) <= _MAX_NAME_LENGTH and joined.index("__") == len(server):
        return valid
    suffix = "_" + hashlib.sha256(ascii((server, tool)).encode()).hexdigest()[:10]
    return valid[: _MAX_NAME_LENGTH - len(suffix)] + suffix


class McpTool:
    def __init__(self, address: McpAddress, listed: ListedTool) -> None:
        self.address = address
        self._own_name = listed.name
        name = qualified_name(address.name, listed.name)
        self.spec = ToolSpec(name=name, description=listed.description, input_schema=listed.input_schema)
        self.effect = Effect.READS if listed.only_reads else Effect.WRITES

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput:
        pool, records = await _pool(), asker.path.records_of(self.address)
        try:
            return await pool.call_tool(self.address, records, self._own_name, arguments)
        except CredentialsWanted as refusal:
            return ToolOutput.error(await records.explain_refusal(refusal.scopes))
        except (Invalid, TooMany) as error:
            return ToolOutput.error(str(error))


async def list_tools(address: McpAddress, records: Records | None = None) -> list[ListedTool]:
    """Under the server's own names, on one person's behalf or on nobody's. Raises Invalid."""
    pool = await _pool()
    try:
        async with asyncio.timeout(LIST_SECONDS):
            return await pool.list_tools(address, records)
    except TimeoutError:
        raise Invalid(
            f'The MCP server "{address.name}" did not answer within {LIST_SECONDS:g} seconds.'
        ) from None


async def discover_sign_in(address: McpAddress) -> "Discovered | None":
    await _pool()
    from conversations.tools.mcp.oauth import discover

    return await discover(address)


async def disconnect(name: str, user_id: int | None = None) -> None:
    """Closes this event loop's connections to a server, or one person's. Running calls end with an error."""
    if _loaded_pool:
        await _loaded_pool.close(name, user_id)


def has_connections() -> bool:
    return bool(_loaded_pool and _loaded_pool.of_this_loop())


def keep_only(addresses: Collection[McpAddress]) -> None:
    """Connections to any other address close once their running calls have ended."""
    for connection in _loaded_pool.of_this_loop() if _loaded_pool else ():
        if connection.address not in addresses:
            connection.retire()


async def shut_down() -> None:
    """Closes this event loop's connections, and waits for their processes to end."""
    if _loaded_pool:
        await _loaded_pool.close()


async def _pool() -> "Pool":
    global _loaded_pool
    if _loaded_pool is None:
        module = await asyncio.to_thread(importlib.import_module, "conversations.tools.mcp.pool")
        pool: Pool = module.POOL
        _loaded_pool = pool
    return _loaded_pool
