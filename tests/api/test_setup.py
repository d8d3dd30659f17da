"""Settings, presets, and retries."""

import re

import pytest

from conversations.core.setup import Setup
from conversations.models import McpServer
from tests.fake_provider import Call, Reply
from tests.support.people import client_for


def test_settings_are_sent_recorded_and_left_out_where_the_model_does_not_take_them(api, fake):
    conversation, (_, reply) = api.chat("one", temperature=0.2, max_tokens=50)
    assert (fake.requests[0].temperature, fake.requests[0].max_tokens) == (0.2, 50)
    other = api.regenerate(reply, model="openai/gpt-5")
    assert (other["status"], fake.requests[1].temperature) == ("complete", None)
    assert "emperature" in other["notices"][0]

    changed = api.ok("PATCH", f"/conversations/{conversation}", max_tokens=None)
    assert (changed["temperature"], changed["max_tokens"]) == (0.2, None)
    assert api.request_of(reply)["settings"] == {"temperature": 0.2, "max_tokens": 50}


@pytest.mark.parametrize(
    "bad", [{"temperature": 3}, {"context_budget": 0}, {"overflow": "x"}, {"tools": "x"}]
)
def test_a_bad_setting_is_named(api, bad):
    assert next(iter(bad)) in api.http.post("/conversations", json=bad).json()["detail"]


def test_a_preset_starts_a_conversation(api):
    setup = {
        "model": "gemini/model-b",
        "system_prompt": "Rhyme.",
        "temperature": 1.5,
        "tools": ["calculator"],
    }
    preset = api.ok("POST", f"/conversations/{api.create(**setup)}/preset", name="Poet")
    made = api.ok("POST", "/conversations", preset=preset["id"], max_tokens=9)
    assert {name: made[name] for name in [*setup, "max_tokens"]} == setup | {"max_tokens": 9}
    assert api.ok("GET", "/presets") == [preset]
    api.http.delete(f"/presets/{preset['id']}")
    assert api.ok("GET", "/presets") == []


def test_a_setup_changes_field_by_field():
    setup = Setup(system_prompt="Rhyme.", temperature=1, max_tokens=9)
    changed = setup.changed_by({"temperature": None, "tools": ["calculator"]})
    assert changed == Setup(system_prompt="Rhyme.", max_tokens=9, tools=("calculator",))
    assert changed.stored_options() == {"max_tokens": 9, "tools": ["calculator"]}


def test_a_reply_keeps_its_setup_while_it_waits_for_approval(api, fake, mcp):
    fake.script(Reply(calls=[Call("sums__add", {"a": 2, "b": 3})]), Reply("Five."))
    conversation, (_, reply) = api.chat("Add", tools=["sums__add"], system_prompt="Rhyme.", temperature=1)
    later = {"system_prompt": "", "temperature": 0, "tools": [], "context_budget": 5, "overflow": "refuse"}
    api.ok("PATCH", f"/conversations/{conversation}", **later)
    [reply] = api.ok("POST", f"/turns/{reply['id']}/approve")["replies"]
    assert (reply["status"], reply["notices"]) == ("complete", [])
    first, second = fake.requests
    assert (second.temperature, second.tools, second.tool_results) == (1, first.tools, ["5"])
    assert "Rhyme." in str(second.body)


def test_a_tool_that_an_admin_withdraws_is_not_run_by_a_waiting_reply(api, fake, mcp):
    fake.script(Reply(calls=[Call("sums__add", {"a": 2, "b": 3})]), Reply("Sorry."))
    _, (_, reply) = api.chat("Add", tools=["sums__add"])
    McpServer.objects.all().delete()
    api.ok("POST", f"/turns/{reply['id']}/approve")
    assert "no tool named" in fake.requests[1].tool_results[0]


def test_a_tool_that_is_away_stays_in_a_preset_and_in_the_chats_that_start_from_it(api, mcp, user):
    conversation = api.create(tools=["sums__add"])
    preset = api.ok("POST", f"/conversations/{conversation}/preset", name="Sums")["id"]
    McpServer.objects.update(listed_tools=[])
    for address in (f"/?preset={preset}", f"/?like={conversation}"):
        page = client_for(user).get(address).text
        assert re.search(r'value="sums__add"[^>]* checked>[^/]*/span>\s*<span class="tag">unavailable', page)
    assert api.ok("POST", "/conversations", preset=preset)["tools"] == ["sums__add"]
    assert api.http.post("/conversations", json={"tools": ["sums__wait"]}).status_code == 422


def test_a_busy_provider_is_tried_again_after_its_own_wait(api, fake):
    fake.script(Reply(status=429, retry_after=2), Reply(status=529), Reply("At last."))
    reply = api.chat("one")[1][-1]
    assert (reply["text"], len(fake.requests)) == ("At last.", 3)
    assert reply["cycles"][0]["first_token_seconds"] >= 2


@pytest.mark.parametrize(
    ("failure", "attempts", "kind", "words"),
    [
        ({"status": 503}, 3, "overloaded", "Try again"),
        ({"status": 429, "retry_after": 45}, 1, "rate_limit", "45"),
        ({"status": 401}, 1, "bad_key", "key"),
        ({"status": 400, "message": "maximum context length exceeded"}, 1, "context_too_long", "too long"),
        ({"text": "some", "ending": "error_event", "message": "Overloaded"}, 1, "overloaded", "Try again"),
    ],
)
def test_retries_are_bounded_and_only_before_any_output(api, fake, failure, attempts, kind, words):
    fake.respond = lambda request: Reply(**failure)
    reply = api.chat("one")[1][-1]
    assert (reply["error_kind"], len(fake.requests)) == (kind, attempts)
    assert words in reply["error"]
