import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.people import browser_like_client

_TOOLS = ["shoot", "record", "fetch", "smudge", "tree", "names", "count", "survey"]


@pytest.fixture(scope="session")
def studio_url():
    command = [sys.executable, str(Path(__file__).with_name("studio_server.py"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
        finally:
            process.kill()


@pytest.fixture
def studio(studio_url, server, admin, restore_site):
    """An MCP server of that name, with all its tools trusted."""
    with browser_like_client(server, admin) as client:
        client.post("/settings/new-mcp-server/", data={"name": "studio", "url": studio_url, "test": "1"})
        client.post("/settings/mcp-servers/studio/", data={"url": studio_url, "trusted": _TOOLS})
