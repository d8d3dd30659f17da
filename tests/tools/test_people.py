"""People who use one MCP server, through a real Coppice."""

import json

import psutil
import pytest
from django.conf import settings

from conversations.background.tool_discovery import close_outdated_sessions
from conversations.models import McpServer
from conversations.queries.tools import Toolbox
from conversations.tools.mcp import client as mcp_client
from tests.fake_provider import Call, Reply
from tests.tools.servers import STDIO_COMMAND
from tests.tools.test_mcp_client import is_reaped, process_id, until

WAIT = {"name": "wait", "description": "", "input_schema": {"type": "object"}}


@pytest.fixture
def declared(restore_site):
    command, *args = STDIO_COMMAND
    settings.MCP_FILE.write_text(json.dumps({"mcpServers": {"shell": {"command": command, "args": args}}}))
    McpServer.objects.create(name="shell", from_file=True, listed_tools=[WAIT], trusted_tools=["wait"])
    yield Toolbox().address_of(McpServer.objects.get())
    settings.MCP_FILE.unlink()


def test_two_people_never_share_a_process(api, other_api, fake, server, declared):
    def process_of(person):
        fake.script(Reply(calls=[Call("shell__wait", {"seconds": 0})]), Reply("Done."))
        person.chat("Go.", tools=["shell__wait"])
        return int(fake.requests[-1].tool_results[0].removeprefix("Waited in process "))

    first, others, again = map(process_of, (api, other_api, api))
    assert first == again != others
    assert {psutil.Process(pid).ppid() for pid in (first, others)} == {server.process.pid}


async def test_a_process_ends_when_its_server_leaves_the_file_but_not_for_a_typo(declared):
    try:
        pid = await process_id(declared)
        await close_outdated_sessions()
        settings.MCP_FILE.write_text("{")
        await close_outdated_sessions()
        assert await process_id(declared) == pid
        settings.MCP_FILE.write_text('{"mcpServers": {}}')
        await close_outdated_sessions()
        await until(lambda: is_reaped(pid))
    finally:
        await mcp_client.shut_down()
