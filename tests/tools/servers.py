"""Starts the example MCP server."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conversations.tools.protocol import Asker

ANN, BOB, CAT = (Asker(user_id, path=None) for user_id in (1, 2, 3))
STDIO_COMMAND: list[str] = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]


@contextmanager
def http_server(token=None, port=0, options=()):
    """Yields the URL. With a token, it answers 401 to requests without `Authorization: Bearer <token>`."""
    command = [*STDIO_COMMAND, f"--port={port}", f"--token={token or ''}", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
        finally:
            process.kill()
