import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from chatsite.logs import TextFormatter
from conversations.core.errors import Invalid
from conversations.tools.mcp import client as mcp_client
from conversations.tools.mcp import connection as mcp_connection
from conversations.tools.mcp import pool as mcp_pool
from conversations.tools.mcp.client import McpTool, disconnect, list_tools, shut_down
from conversations.tools.mcp.servers import ListedTool, McpAddress
from conversations.tools.protocol import ToolOutput
from tests.tools.servers import ANN, BOB, CAT, STDIO_COMMAND, http_server

STDIO = McpAddress("example", command=STDIO_COMMAND[0], args=tuple(STDIO_COMMAND[1:]))
TOKEN = "right-token"


def over_http(url, token=TOKEN):
    return McpAddress("example", url=url, headers=(("Authorization", f"Bearer {token}"),))


def python_running(code, **fields):
    return McpAddress("example", command=sys.executable, args=("-c", code), **fields)


def call(address, name, asker=ANN, /, **arguments):
    return McpTool(address, ListedTool(name=name, description="", input_schema={})).call(arguments, asker)


async def process_id(address, asker=ANN):
    return int((await call(address, "wait", asker, seconds=0)).text.split()[-1])


async def hanging_call(address):
    task = asyncio.create_task(call(address, "wait", seconds=600))
    # Requests go out in order, so the first has been sent when the second is answered.
    await asyncio.create_task(process_id(address))
    return task


def is_reaped(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@asynccontextmanager
async def answering(respond):
    """Yields the URL of a web server that is not an MCP server, and the requests that it gets."""
    requests = []

    async def handle(request):
        requests.append(request)
        return respond()

    async with RawTestServer(handle, host="127.0.0.1") as server:
        yield str(server.make_url("/mcp")), requests


@pytest.fixture(autouse=True)
async def close_connections():
    yield
    await shut_down()


@pytest.fixture
def legacy(monkeypatch):
    client = mcp_connection.Client
    monkeypatch.setattr(
        mcp_connection, "Client", lambda *args, **rest: client(*args, **rest | {"mode": "legacy"})
    )


@pytest.fixture(scope="module")
def url():
    with http_server(TOKEN) as url:
        yield url


@pytest.fixture(params=["stdio", "http"])
def address(request):
    return STDIO if request.param == "stdio" else over_http(request.getfixturevalue("url"))


async def test_tools_are_listed_and_called(address):
    specs = {spec.name: spec for spec in await list_tools(address)}
    assert set(specs) == {"add", "fail", "wait", "die", "jot", "read_pad"}
    assert specs["add"].input_schema["required"] == ["a", "b"]
    tool = McpTool(address, specs["add"])
    assert (tool.spec.name, tool.spec.description) == ("example__add", "Adds two numbers.")
    assert await tool.call({"a": 2, "b": 3}, ANN) == ToolOutput.saying("5")

    for name, cause in [("fail", "always fails"), ("add", "required"), ("missing", "missing")]:
        output = await call(address, name)
        assert output.is_error
        assert cause in output.text


async def test_a_hanging_call_can_be_cancelled_or_disconnected(address):
    first, second = await hanging_call(address), await hanging_call(address)
    before = await process_id(address)
    first.cancel()
    with pytest.raises(asyncio.CancelledError):
        await first
    assert await process_id(address) == before

    await disconnect("another")
    assert not second.done()
    await disconnect("example")
    said = 'The MCP server "example" closed the connection before it answered.'
    assert await second == ToolOutput.error(said)


async def test_parallel_calls_share_a_process_even_if_the_first_is_cancelled():
    first, *others = (asyncio.create_task(process_id(STDIO)) for _ in range(5))
    await asyncio.sleep(0)
    first.cancel()
    (pid,) = set(await asyncio.gather(*others))
    await shut_down()
    assert is_reaped(pid)


async def test_a_stdio_server_is_started_again_after_it_dies():
    hanging = await hanging_call(STDIO)
    for output in await asyncio.gather(call(STDIO, "die"), hanging):
        assert output.is_error
        assert "closed the connection" in output.text

    idle = await process_id(STDIO)
    os.kill(idle, signal.SIGKILL)
    await until(lambda: not any(task.get_name() == "mcp example" for task in asyncio.all_tasks()))
    assert is_reaped(idle)
    assert await call(STDIO, "add", a=1, b=1) == ToolOutput.saying("2")


async def test_an_http_server_is_used_again_after_it_dies():
    with http_server() as url:
        address = over_http(url)
        hanging = await hanging_call(address)
        for output in await asyncio.gather(call(address, "die"), hanging):
            assert output.is_error
            assert "closed the connection" in output.text
    with pytest.raises(Invalid, match="could not be reached"):
        await list_tools(address)
    with http_server(port=urlsplit(url).port):
        assert await call(address, "add", a=1, b=1) == ToolOutput.saying("2")


async def test_a_session_that_an_older_server_has_forgotten_is_opened_again(legacy):
    with http_server() as url:
        await process_id(over_http(url))
    with http_server(port=urlsplit(url).port):
        assert await call(over_http(url), "add", a=1, b=1) == ToolOutput.saying("2")
        output = await call(over_http(url), "die")
        assert (output.is_error, "before it answered" in output.text) == (True, True), output.text


async def test_a_changed_address_is_reopened_once_running_calls_end():
    old = await process_id(STDIO)
    hanging = await hanging_call(STDIO)
    assert await process_id(replace(STDIO, env=(("A", "b"),))) != old
    assert not hanging.done()
    hanging.cancel()
    await until(lambda: is_reaped(old))


async def test_each_person_has_an_http_session_of_their_own(legacy):
    # The newest protocol has no sessions.
    with http_server(options=["--sessions"]) as url:
        first, others, again = [await call(over_http(url), "session", each) for each in (ANN, BOB, ANN)]
        await shut_down()
    assert not first.is_error
    assert first == again != others


async def test_listing_keeps_no_process_and_a_persons_ends_when_idle_but_not_during_a_call(monkeypatch):
    await list_tools(STDIO)
    await until(lambda: not mcp_client.has_connections())
    monkeypatch.setattr(mcp_connection, "IDLE_SECONDS", 0.05)
    pid = await process_id(STDIO)
    assert await call(STDIO, "wait", seconds=0.15) == ToolOutput.saying(f"Waited in process {pid}")
    await until(lambda: is_reaped(pid))


async def test_at_the_bound_the_longest_idle_process_makes_room_and_a_busy_one_never_does(monkeypatch):
    monkeypatch.setattr(mcp_pool, "MOST_PROCESSES", 2)
    anns, bobs = await process_id(STDIO, ANN), await process_id(STDIO, BOB)
    assert await process_id(STDIO, ANN) == anns != bobs
    await process_id(STDIO, CAT)
    await until(lambda: is_reaped(bobs))
    assert await process_id(STDIO, ANN) == anns
    busy = asyncio.gather(*(call(STDIO, "wait", each, seconds=0.1) for each in (ANN, CAT)))
    await asyncio.sleep(0)
    assert "busy with 2 other people" in (await call(STDIO, "wait", BOB, seconds=0)).text
    assert [output.is_error for output in await busy] == [False, False]


async def test_a_server_that_hangs_is_started_again_for_the_next_call(monkeypatch):
    monkeypatch.setattr(mcp_connection, "PROBE_SECONDS", 0.1)
    frozen = await process_id(STDIO)
    os.kill(frozen, signal.SIGSTOP)
    try:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(process_id(STDIO), 0.1)
        assert await asyncio.wait_for(process_id(STDIO), 30) != frozen
        await until(lambda: is_reaped(frozen))
    finally:
        with suppress(ProcessLookupError):
            os.kill(frozen, signal.SIGKILL)


async def test_a_noisy_server_stays_out_of_the_log(caplog, capfd):
    assert await call(replace(STDIO, args=(*STDIO.args, "--noisy")), "add", a=1, b=1) == ToolOutput.saying(
        "2"
    )
    await shut_down()
    assert (caplog.text, capfd.readouterr().err) == ("", "")


async def test_a_crash_at_start_is_logged_without_the_key(caplog):
    code = "import os, sys; sys.exit('Bad key ' + os.environ['KEY'])"
    with pytest.raises(Invalid, match="log has its last error output"):
        await list_tools(python_running(code, env=(("KEY", "my-secret"),)))
    assert "Bad key [hidden]" in TextFormatter().format(caplog.records[0])


async def test_a_missing_command_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"could not be started: No such file.*absent"):
        await list_tools(McpAddress("example", command=str(tmp_path / "absent")))


async def test_a_silent_server_times_out_and_is_ended(monkeypatch, tmp_path):
    monkeypatch.setattr(mcp_client, "LIST_SECONDS", 0.1)
    code = "import os, sys; os.mkdir(str(os.getpid())); sys.stdin.read()"
    with pytest.raises(Invalid, match="did not answer within"):
        await list_tools(python_running(code, cwd=str(tmp_path)))
    await until(lambda: any(tmp_path.iterdir()))
    await shut_down()
    assert is_reaped(int(next(tmp_path.iterdir()).name))


@pytest.mark.parametrize(
    ("path", "token", "cause"),
    [
        ("", "wrong-token", "HTTP 401"),
        ("/other", TOKEN, "HTTP 404"),
        ("", "broken\ntoken", "character"),
        ("", "tökén", "character"),
    ],
)
async def test_a_wrong_address_is_explained_without_the_token(url, path, token, cause, caplog):
    with pytest.raises(Invalid, match=cause) as refusal:
        await list_tools(over_http(url + path, token))
    assert token.split()[0] not in str(refusal.value) + caplog.text


@pytest.mark.parametrize(("status", "cause"), [(200, "text/html"), (503, "HTTP 503")])
async def test_another_kind_of_web_server_is_explained(status, cause):
    async with answering(lambda: web.Response(status=status, text="<p>", content_type="text/html")) as (
        url,
        _,
    ):
        with pytest.raises(Invalid, match=cause):
            await list_tools(over_http(url))


async def test_a_redirect_to_another_origin_is_not_followed():
    async with (
        answering(web.Response) as (elsewhere, requests_elsewhere),
        answering(lambda: web.Response(status=307, headers={"Location": elsewhere})) as (url, _),
    ):
        with pytest.raises(Invalid, match="redirects"):
            await list_tools(over_http(url))
    assert not requests_elsewhere
