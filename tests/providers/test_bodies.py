"""A request's body can be looked at without sending it."""

import pytest

from conversations.core.requests import Capabilities, ModelRequest
from conversations.providers.remote import RemoteProvider
from tests.providers.calls import PATIENCE_SECONDS, endpoint_at, events_of


def request_to(model_id):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "How are you?"}]
    return ModelRequest(model_id, messages, {"max_tokens": 50})


@pytest.mark.parametrize(
    ("kind", "model_id"),
    [
        *(
            (kind, "model-a")
            for kind in ("openai", "anthropic", "gemini", "openrouter", "ollama", "compatible")
        ),
        ("litellm", "hosted_vllm/model-a"),
    ],
)
async def test_the_body_is_the_one_that_is_posted(fake, kind, model_id):
    provider = RemoteProvider(endpoint_at(fake, kind), PATIENCE_SECONDS)
    body = await provider.body_of(request_to(model_id))
    assert fake.requests == []
    await events_of(provider.stream(request_to(model_id)))
    assert [body] == [request.body for request in fake.requests]


async def test_a_provider_that_may_use_a_client_of_its_own_is_not_tried(fake):
    provider = RemoteProvider(endpoint_at(fake, "litellm"), PATIENCE_SECONDS)
    assert (await provider.body_of(request_to("groq/model-a")), fake.requests) == (None, [])


async def test_an_old_reply_shows_no_request_for_thinking(fake):
    recorded = Capabilities(dialect="anthropic", origin="anthropic:work")
    messages = [{"role": "user", "content": "Is it?"}]
    request = ModelRequest("claude-sonnet-5-5", messages, {"max_tokens": 50}, capabilities=recorded)
    assert "thinking" not in await RemoteProvider(endpoint_at(fake, "anthropic"), 60).body_of(request)
