"""Asks MCP servers which tools they have."""

import logging

from django.template.defaultfilters import pluralize

from conversations.actions.mcp_servers import remember_listed_tools
from conversations.core.errors import CoppiceError
from conversations.db.connections import in_database
from conversations.models import McpServer
from conversations.queries.tools import Toolbox
from conversations.tools.mcp.client import has_connections, keep_only, list_tools

logger = logging.getLogger(__name__)


async def refresh_tools(server: McpServer) -> str:
    """Says what worked, or raises."""
    tools = await list_tools((await in_database(Toolbox)).address_of(server))
    await in_database(remember_listed_tools, server, tools)
    return f"Connected. It has {len(tools)} tool{pluralize(len(tools))}."


async def close_outdated_sessions() -> None:
    """For servers that were changed or removed in the file, or through another process."""
    if has_connections():
        toolbox = await in_database(Toolbox)
        # A typo in the file hides its servers for a moment, and must not cost anyone their session.
        if not toolbox.file_problem:
            keep_only([toolbox.address_of(server) for server in toolbox.servers.values()])


async def refresh_declared_tools() -> None:
    for server in (await in_database(Toolbox)).servers.values():
        if server.from_file:
            try:
                await refresh_tools(server)
            except CoppiceError as error:
                logger.warning("Could not list tools", extra={"cause": str(error)})
