"""Asks MCP servers which tools they have, and how they sign people in."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from conversations.actions import mcp_access
from conversations.actions.mcp_servers import remember_listed_tools
from conversations.core.errors import CoppiceError, Invalid
from conversations.core.text import counted
from conversations.db.connections import in_database
from conversations.models.tools import McpOAuth, McpServer
from conversations.queries.tools import Toolbox, stored_secret
from conversations.tools.mcp import client as mcp_client
from conversations.tools.mcp.refusals import CredentialsWanted, asking_for_sign_in
from conversations.tools.mcp.servers import ListedTool, McpAddress

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredRecords:
    """The `Records` of `tools/mcp/servers.py`, in the database."""

    address: McpAddress
    user_id: int

    async def keep_tools(self, tools: Sequence[ListedTool]) -> None:
        toolbox = await in_database(Toolbox, self.user_id)
        server = toolbox.servers.get(self.address.name)
        if server is None or await in_database(toolbox.listed_by, server) == list(tools):
            return
        await in_database(mcp_access.remember_own_tools, self.address, self.user_id, tools)
        # What a person is shown may be theirs alone, so everyone's list is asked for on nobody's behalf.
        with suppress(Invalid):
            await _refresh_common_tools(server, toolbox.address_of(server))

    async def explain_refusal(self, scopes: Sequence[str]) -> str:
        if not (self.address.oauth.issuer or await _learn_oauth(self.address)):
            return str(CredentialsWanted(self.address.name))
        standing = {"is_signed_in": False, "wanted_scopes": list(scopes)}
        await in_database(mcp_access.change_access, self.address, self.user_id, **standing)
        return asking_for_sign_in(self.address.name)

    async def secret(self, key: str) -> str | None:
        return await in_database(stored_secret, self.address.name, self.user_id, key)

    async def swap_secret(self, key: str, old: str | None, new: str | None, seconds: int | None) -> bool:
        return await in_database(mcp_access.swap_secret, self.address, self.user_id, key, old, new, seconds)


async def refresh_tools(server: McpServer, user_id: int | None = None) -> str:
    """Says what worked, or raises. The person's sign-in, if they have one, is tried too."""
    toolbox = await in_database(Toolbox, user_id)
    server = toolbox.servers.get(server.name, server)
    address = toolbox.address_of(server)
    try:
        tools = await _refresh_common_tools(server, address)
    except CredentialsWanted:
        if (oauth := await _learn_oauth(address)) is None:
            raise
        if origins := " and ".join(oauth.origins_to_allow):
            raise Invalid(f"It signs people in at {origins}. Allow that below, if you trust it.") from None
        if user_id is None or not (await in_database(toolbox.access_to, server)).is_signed_in:
            return "Connected. It lists its tools to each person who signs in."
        tools = await refresh_own_tools(address, user_id)
    else:
        # Some servers list their tools to anyone, and ask who it is only for a call.
        if toolbox.oauth_of(server):
            await _learn_oauth(address)
    return f"Connected. It has {counted(len(tools), 'tool')}."


async def refresh_own_tools(address: McpAddress, user_id: int) -> list[ListedTool]:
    tools = await mcp_client.list_tools(address, StoredRecords(address, user_id))
    await in_database(mcp_access.remember_own_tools, address, user_id, tools)
    return tools


async def close_outdated_sessions() -> None:
    """For servers that were changed or removed in the file, or through another process."""
    if mcp_client.has_connections():
        toolbox = await in_database(Toolbox)
        # A typo in the file hides its servers for a moment, and must not cost anyone their session.
        if not toolbox.file_problem:
            mcp_client.keep_only([toolbox.address_of(server) for server in toolbox.servers.values()])


async def refresh_declared_tools() -> None:
    for server in (await in_database(Toolbox)).servers.values():
        if server.from_file:
            try:
                await refresh_tools(server)
            except CoppiceError as error:
                logger.warning("Could not list tools", extra={"server": server.name, "cause": str(error)})


async def _refresh_common_tools(server: McpServer, address: McpAddress) -> list[ListedTool]:
    tools = await mcp_client.list_tools(address)
    await in_database(remember_listed_tools, server, tools)
    return tools


async def _learn_oauth(address: McpAddress) -> McpOAuth | None:
    found = await mcp_client.discover_sign_in(address)
    return (
        await in_database(mcp_access.remember_oauth, address, found.issuer, found.origins) if found else None
    )
