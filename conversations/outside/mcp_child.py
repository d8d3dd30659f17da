"""Starts an MCP server's command. The mcp package does the starting and the ending."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, TextIO

from mcp.client.stdio import StdioServerParameters, stdio_client

from conversations.outside.environments import Environment


def running_command(
    command: str, args: Sequence[str], declared: Environment, folder: str, stderr: TextIO
) -> AbstractAsyncContextManager[Any]:
    """To what is declared, the package adds only HOME, LOGNAME, PATH, SHELL, TERM and USER."""
    parameters = StdioServerParameters(command=command, args=list(args), env=declared, cwd=folder or None)
    return stdio_client(parameters, stderr)
