"""Starts the example MCP server."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conversations.tools.protocol import Asker


class Unstored:
    """A path and its records, for tests that have no database."""

    def __init__(self, user_id):
        self.user_id, self.tools = user_id, []

    async def time_zone(self):
        return "America/Phoenix"

    def records_of(self, server):
        return self

    async def keep_tools(self, tools):
        self.tools = tools


def someone(user_id):
    return Asker(user_id, Unstored(user_id))


ANN, BOB, CAT = map(someone, (1, 2, 3))
STDIO_COMMAND: list[str] = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]


@contextmanager
def http_server(token=None, port=0, options=()):
    """Yields the URL. With a token, it answers 401 to requests without `Authorization: Bearer <token>`."""
    command = [*STDIO_COMMAND, f"--port={port}", f"--token={token or ''}", *options]
    path = "sse" if "--sse" in options else "mcp"
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/{path}"
        finally:
            process.kill()
