"""What particular providers need of a request, from the API through to the fake that demands it."""

import json

import pytest

from conversations.models import Connection
from tests.fake_provider import Call, Reply
from tests.providers.calls import endpoint_at
from tests.support.replies import carry_on


@pytest.fixture
def connect(api, fake):
    """Gives a model's full name, on a connection of that kind."""

    def model_name(kind, model_id):
        connection = Connection(name="other", kind=kind, base_url=endpoint_at(fake, kind).base_url)
        connection.set_key(fake.key)
        connection.save()
        return f"other/{model_id}"

    yield model_name
    Connection.objects.filter(name="other").delete()


@pytest.mark.parametrize("model", [("compatible", "gemini-3-pro"), ("openai", "gpt-6.2-sol")], ids=str)
def test_sealed_reasoning_goes_back_within_a_tool_loop(api, fake, connect, model):
    fake.script(
        Reply(reasoning="I should add.", calls=[Call("calculator", {"expression": "2+2"})]), Reply("Four.")
    )
    _, (_, reply, _, later) = api.chat("Add", "Thanks", model=connect(*model), tools=["calculator"])
    assert (reply["text"], later["status"]) == ("Four.", "complete")
    in_loop = json.dumps(fake.requests[1].body)
    assert '"thought_signature"' in in_loop or '"encrypted_content"' in in_loop
    assert '"encrypted_content"' not in json.dumps(fake.requests[2].body)


@pytest.mark.parametrize(("model_id", "marks"), [("anthropic/claude-sonnet-4.5", 3), ("openai/gpt-4o", 0)])
def test_only_claude_is_sent_cache_marks_through_openrouter(api, fake, connect, model_id, marks):
    _, (*_, reply) = api.chat("One", "Two", model=connect("openrouter", model_id))
    assert (reply["status"], json.dumps(fake.requests[-1].body).count("cache_control")) == ("complete", marks)


@pytest.mark.parametrize("setup", [{}, {"reasoning_effort": "low"}], ids=str)
def test_claude_is_asked_to_show_the_thinking_that_it_does_anyway(api, fake, setup):
    fake.script(Reply("Yes.", reasoning="Let me think."))
    _, (_, reply) = api.chat("Is it?", model="anthropic/claude-sonnet-5-5", **setup)
    assert [part["text"] for part in reply["parts"]] == ["Let me think.", "Yes."]


def test_an_older_claude_is_not_made_to_think(api, fake):
    api.chat("Is it?", model="anthropic/claude-sonnet-4-6")
    assert "thinking" not in fake.requests[-1].body


def test_a_reply_is_never_prefilled(api, fake):
    """llama.cpp would say its start again, and Claude 5 refuses one."""
    call = Call("calculator", {"expression": "2+2"})
    fake.script(Reply("Let me see.", calls=[call]), Reply("It is fo", finish="length"), Reply("ur."))
    _, (_, cut) = api.chat("Add", tools=["calculator"])
    rest = carry_on(api, cut)
    api.regenerate(rest)
    assert rest["text"] == "ur."
    assert [each.body["messages"][-1]["role"] for each in fake.requests] == ["user", "tool", "user", "user"]
