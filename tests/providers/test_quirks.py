"""A server that refuses the usual form of a request is asked in its own, from then on."""

import pytest

from conversations.core.errors import FailureKind
from conversations.core.requests import ModelRequest, ToolSpec
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import Reply
from tests.providers.calls import ask, endpoint_at, events_of, failure_of, joined

ADD = ToolSpec(name="add", description="Adds.", input_schema={"type": "object"})


@pytest.mark.parametrize(
    ("kind", "model_id", "tools", "refusals", "path"),
    [
        ("compatible", "mistral-large-2411", [], 1, "/v1/chat/completions"),
        ("litellm", "hosted_vllm/mistral-large-2411", [], 1, "/v1/chat/completions"),
        ("compatible", "o3", [], 1, "/v1/chat/completions"),
        ("litellm", "hosted_vllm/o3", [], 1, "/v1/chat/completions"),
        ("compatible", "gpt-6.2-sol", [ADD], 1, "/v1/responses"),
        ("compatible", "gpt-5-codex", [], 1, "/v1/responses"),
        ("openai", "gpt-9-pro", [], 1, "/v1/responses"),
        ("openai", "gpt-6.2-sol", [ADD], 0, "/v1/responses"),
        ("openai", "gpt-5-codex", [], 0, "/v1/responses"),
        ("openai", "gpt-5.4", [ADD], 0, "/v1/chat/completions"),
    ],
)
async def test_the_call_is_made_in_the_servers_way(fake, kind, model_id, tools, refusals, path):
    request = ModelRequest(model_id, [{"role": "user", "content": "Hi"}], {"max_tokens": 50}, tools)
    provider = RemoteProvider(endpoint_at(fake, kind), 60)
    for _ in range(2):
        assert joined(await events_of(provider.stream(request))) == "Answer to: Hi"
    assert [bool(each.refused) for each in fake.requests] == [True] * refusals + [False] * 2
    last = fake.requests[-1]
    assert (last.path, last.max_tokens, last.model) == (path, 50, model_id.rpartition("/")[2])
    assert await provider.body_of(request) == last.body


async def test_a_refusal_that_stands_is_reported(fake):
    fake.respond = lambda _: Reply(status=400, message="Unknown field stream_options")
    _, error = await failure_of(ask(endpoint_at(fake, "compatible")))
    assert (error.kind, len(fake.requests)) == (FailureKind.REFUSED, 2)


async def test_nothing_is_asked_again_after_output(fake):
    fake.script(Reply("Half", ending="error_event", event_status=400, message="Bad stream_options"))
    text, _ = await failure_of(ask(endpoint_at(fake, "compatible")))
    assert (text, len(fake.requests)) == ("Half", 1)
