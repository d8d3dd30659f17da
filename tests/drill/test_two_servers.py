"""What starts on one server is seen, stopped and approved from the other."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from playwright.sync_api import expect

from tests.fake_provider import Call, Reply
from tests.support.environment import isolated_environment
from tests.support.server import Server, manage
from tests.support.services import needs_services
from tests.support.waiting import eventually
from tests.tools.servers import http_server

pytestmark = needs_services


def started_on_the_first(cluster, fake, script, **options):
    fake.script(script)
    api = cluster.api_at(0)
    conversation = api.create(**options)
    return conversation, api.send(conversation, None, "Go on", wait=False)[1]


def test_a_reply_streams_to_a_tab_on_the_other_server_and_is_stopped_from_there(cluster, fake, context):
    script = Reply("word " * 3000, delay=0.05)
    conversation, _ = started_on_the_first(cluster, fake, script)
    tab = cluster.tab(context, f"/c/{conversation}/", cluster.servers[1].url)
    expect(tab.bodies.last).to_contain_text("word " * 40)
    assert (cluster.metric(0, "coppice_running_replies"), cluster.metric(1, "coppice_running_replies")) == (
        1,
        0,
    )

    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.last).to_have_attribute("data-status", "stopped")
    assert fake.requests[0].closed_early.wait(30)
    fresh = cluster.tab(context, tab.path, cluster.servers[0].url)
    eventually(lambda: tab.markup() == fresh.markup())


def test_words_that_no_checkpoint_holds_reach_the_other_server(cluster, fake, context):
    """So they came through Redis."""
    script = Reply("Only in memory", pause_after=0)
    conversation, reply = started_on_the_first(cluster, fake, script)
    tab = cluster.tab(context, f"/c/{conversation}/", cluster.servers[1].url)
    with psycopg.connect(cluster.environment["DATABASE_URL"]) as holder:
        holder.execute("SELECT 1 FROM conversations_turn WHERE id = %s FOR UPDATE", [reply["id"]])
        script.resume()
        expect(tab.bodies.last).to_have_text("Only in memory")
        assert cluster.api.turn(reply)["text"] == ""
    expect(tab.last).to_have_attribute("data-status", "complete")


def test_a_tool_call_is_approved_from_the_other_server(cluster, fake, context, mcp_on_the_cluster):
    calling = Reply(calls=[Call(mcp_on_the_cluster, {"a": 2, "b": 3})])
    conversation, reply = started_on_the_first(cluster, fake, calling, tools=[mcp_on_the_cluster])
    tab = cluster.tab(context, f"/c/{conversation}/", cluster.servers[0].url)
    expect(tab.last).to_have_attribute("data-status", "waiting")
    fake.script(Reply("It is five."))
    [approved] = cluster.api_at(1).ok("POST", f"/turns/{reply['id']}/approve")["replies"]
    assert (approved["status"], fake.requests[-1].tool_results) == ("complete", ["5"])
    expect(tab.bodies.last).to_contain_text("It is five.")


def test_the_same_command_sent_to_both_at_once_is_carried_out_once(cluster):
    conversation = cluster.api.create()

    def send(number):
        body, headers = {"parent": None, "text": "Once"}, {"Idempotency-Key": "the same"}
        answer = cluster.api_at(number % 2).http.post(
            f"/conversations/{conversation}/turns", json=body, headers=headers
        )
        return answer.json()["replies"][0]["id"]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(send, range(6)))) == 1
    assert len(cluster.api.turns(conversation)) == 2


def test_a_file_uploaded_to_one_is_sent_by_the_other(cluster, fake):
    part = cluster.api_at(0).upload("notes.txt", b"From the first server")
    cluster.api_at(1).send(cluster.api.create(), None, "Read it", parts=[part])
    assert "From the first server" in fake.requests[0].last_user_text


def test_servers_that_start_together_on_an_empty_database_both_come_up(cluster, tmp_path):
    url = cluster.postgres.new_database()

    def starts(name):
        with Server(isolated_environment(tmp_path / name) | {"DATABASE_URL": url}) as server:
            pass
        return "Traceback" not in server.log

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(starts, "ab")) == [True, True]


@pytest.fixture
def mcp_on_the_cluster(cluster):
    script = """
from asgiref.sync import async_to_sync
from conversations.background.tool_discovery import refresh_tools
from conversations.models import McpServer
from conversations.tools.mcp import client as mcp_client

async def list_tools(server):
    await refresh_tools(server)
    await mcp_client.shut_down()

async_to_sync(list_tools)(McpServer.objects.create(name="sums", url="{url}"))"""
    with http_server() as url:
        manage(cluster.environment, "shell", "-v0", "-c", script.format(url=url)).check_returncode()
        yield "sums__add"
