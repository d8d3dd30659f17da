"""Servers that change their tools, restart or speak the older transport."""

import asyncio
import socket
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import anyio
import pytest
from aiohttp import web
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import EmptyResult, PingRequest
from starlette.responses import Response

from conversations.core.errors import Invalid
from conversations.tools.mcp import tool_list
from conversations.tools.mcp.client import has_connections, list_tools
from conversations.tools.mcp.servers import McpAddress
from tests.fake_provider import Call, Reply
from tests.support.people import browser_like_client
from tests.tools.oauth_server import serving
from tests.tools.servers import http_server, someone
from tests.tools.test_mcp_client import STDIO, answering, call, close_connections, legacy, over_http, until

__all__ = ["close_connections", "legacy"]


class Counter:
    """An SDK server behind a front that can answer as other servers do."""

    def __init__(self):
        self.runs, self.sessions, self.forgotten = 0, set(), set()
        self.status, self.status_after_running = 400, None
        self.server = MCPServer("counter", log_level="CRITICAL")
        self.server.add_tool(self.count)

    async def count(self) -> int:
        self.runs += 1
        return self.runs

    def forget(self):
        self.forgotten |= self.sessions

    async def _front(self, app, scope, receive, send):
        if scope.get("method") != "POST":
            return await app(scope, receive, send)
        session, runs, held = (
            dict(scope["headers"]).get(b"mcp-session-id", scope["query_string"]),
            self.runs,
            [],
        )
        self.sessions |= {session} - {b""}
        if session in self.forgotten:
            return await Response(status_code=self.status)(scope, receive, send)
        if not self.status_after_running:
            return await app(scope, receive, send)

        async def hold(message):
            held.append(message)

        await app(scope, receive, hold)
        if self.runs > runs:
            return await Response(status_code=self.status_after_running)(scope, receive, send)
        for message in held:
            await send(message)
        return None

    @contextmanager
    def at(self, path):
        listener = socket.create_server(("127.0.0.1", 0))
        app = self.server.sse_app() if path == "/sse" else self.server.streamable_http_app()

        async def fronted(scope, receive, send):
            await self._front(app, scope, receive, send)

        with serving(fronted, listener):
            yield McpAddress("example", f"http://127.0.0.1:{listener.getsockname()[1]}{path}")


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_a_call_to_a_forgotten_session_runs_once_in_a_new_one(legacy, path):
    counter = Counter()
    with counter.at(path) as address:
        ann = someone(1)
        assert (await call(address, "count", ann)).text == "1"
        await until(lambda: ann.path.tools)
        for counter.status, answer in [(400, "2"), (404, "3")]:
            ann.path.tools = []
            counter.forget()
            assert (await call(address, "count", ann)).text == answer
            await until(lambda: ann.path.tools)


@pytest.mark.parametrize("status", [400, 404, 502])
async def test_a_call_that_ran_and_then_failed_is_not_sent_again(legacy, status):
    counter = Counter()
    counter.status_after_running = status
    with counter.at("/mcp") as address:
        assert ((await call(address, "count")).is_error, counter.runs) == (True, 1)


async def test_a_call_is_not_sent_again_when_its_session_is_lost_while_it_runs(legacy):
    async def stumble(ctx: Context) -> str:
        await counter.count()
        counter.forget()
        # The client's answer is refused, as if by a restarted server.
        with anyio.move_on_after(0.3):
            ping = ServerMessageMetadata(related_request_id=ctx.request_id)
            await ctx.session.send_request(PingRequest(), EmptyResult, metadata=ping)
        raise MCPError(-32603, "Lost")

    counter = Counter()
    counter.server.add_tool(stumble)
    with counter.at("/mcp") as address:
        assert ((await call(address, "stumble")).is_error, counter.runs) == (True, 1)


async def test_trying_sse_does_not_hide_why_a_server_refused():
    refusal = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Name a project"}}
    async with answering(lambda: web.json_response(refusal, status=400)) as (url, _):
        with pytest.raises(Invalid, match="Name a project"):
            await list_tools(over_http(url))


async def test_an_sse_server_is_declared_or_recognised_and_is_used_again_after_a_restart():
    with http_server("right-token", options=["--sse"]) as url:
        address = over_http(url)
        assert await list_tools(address) == await list_tools(replace(address, is_sse=True)) != []
        with pytest.raises(Invalid, match="HTTP 401"):
            await list_tools(replace(over_http(url, "wrong-token"), is_sse=True))
        assert (await call(address, "add", a=1, b=1)).text == "2"
    await until(lambda: not has_connections())
    with http_server("right-token", urlsplit(url).port, ["--sse"]):
        assert (await call(address, "add", a=1, b=2)).text == "3"
        assert "closed the connection" in (await call(address, "die")).text


@pytest.fixture(scope="module")
def growing_url():
    with http_server(options=["--growing"]) as url:
        yield url


@pytest.mark.parametrize("era", ["legacy", "modern"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_an_announced_change_is_listed(request, monkeypatch, growing_url, era, transport):
    if era == "legacy":
        request.getfixturevalue("legacy")
    monkeypatch.setattr(tool_list, "PAUSE_SECONDS", 0)
    address = (
        over_http(growing_url) if transport == "http" else replace(STDIO, args=(*STDIO.args, "--growing"))
    )
    ann = someone(1)
    # Connecting lists the tools too, so only the later changes prove that announcements are heard.
    for name in (f"{era}_{number}" for number in range(3)):
        assert not (await call(address, "grow", ann, name=name, is_legacy=era == "legacy")).is_error
        await until(partial(lambda name: name in [tool.name for tool in ann.path.tools], name))


def test_a_new_tool_reaches_everyone_and_a_changed_one_asks_again(
    server, admin, api, other_api, fake, restore_site
):
    def trust_for(person):
        return {tool["name"]: tool["trusted"] for tool in person.ok("GET", "/tools") if "__" in tool["name"]}

    async def count(and_erase: bool = False) -> int:
        return 0

    def use():
        fake.script(Reply(calls=[Call("c__count", {})]), Reply("Done."))
        return api.chat("Count.", tools=["c__count"])[1][-1]["status"]

    counter = Counter()
    with counter.at("/mcp") as address, browser_like_client(server, admin) as admins:
        save = partial(admins.post, "/settings/mcp-servers/c/", data={"url": address.url, "trusted": "count"})
        admins.post("/settings/new-mcp-server/", data={"name": "c", "url": address.url, "test": "1"})
        save()
        counter.server.remove_tool("count")
        counter.server.add_tool(count)
        counter.server.add_tool(count, name="other")
        assert (trust_for(other_api), use()) == ({"c__count": True}, "complete")
        asyncio.run(until(lambda: trust_for(other_api) == {"c__count": False, "c__other": False}))
        assert use() == "waiting"
        assert "count (changed since it was trusted)" in admins.get("/settings/mcp-servers/c/").text
        save()
        assert use() == "complete"
