"""Requests and keys go to their own connection's address, and nowhere else."""

from dataclasses import replace

import pytest

from conversations.core.errors import FailureKind, ProviderError
from conversations.providers.kinds import KINDS
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import warm_up
from tests.fake_provider import Reply
from tests.providers.calls import ask, endpoint_at, events_of, failure_of, joined

PREFIXES = ["OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE", "OPENROUTER", "HOSTED_VLLM", "OLLAMA", "CEREBRAS"]
ANSWER = "Answer to: How are you?"


@pytest.fixture(autouse=True)
def environment(monkeypatch, other):
    """Every provider has a key and an address in the environment, and neither may be used."""
    for prefix in PREFIXES:
        monkeypatch.setenv(f"{prefix}_API_KEY", "from-the-environment")
        monkeypatch.setenv(f"{prefix}_API_BASE", other.openai_url)
        monkeypatch.setenv(f"{prefix}_BASE_URL", other.openai_url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
    yield
    assert other.paths == []


@pytest.fixture
async def route():
    """For cases that are checked without a call, because a call could leave this machine."""
    await warm_up()
    from conversations.providers.litellm.routes import route

    return route


@pytest.mark.parametrize(
    ("kind", "model_id"),
    [
        *(
            (kind, "model-a")
            for kind in ("openai", "anthropic", "gemini", "openrouter", "ollama", "compatible")
        ),
        ("litellm", "cerebras/model-a"),
        ("litellm", "openai/model-a"),
        ("litellm", "ollama_chat/model-a"),
    ],
)
async def test_a_keyless_connection_is_not_sent_a_key_from_the_environment(fake, kind, model_id):
    fake.key = None
    assert joined(await events_of(ask(endpoint_at(fake, kind), model_id))) == ANSWER
    [request] = fake.requests
    assert "from-the-environment" not in str(list(request.headers.values()))
    assert (request.model, [path for path in fake.paths if path != "/api/ps"]) == ("model-a", [request.path])


async def test_a_connection_without_a_url_uses_its_kinds_and_not_the_environments(fake, kind, monkeypatch):
    endpoint = endpoint_at(fake, kind)
    monkeypatch.setitem(KINDS, kind, replace(KINDS[kind], default_base_url=endpoint.base_url))
    assert joined(await events_of(ask(replace(endpoint, base_url="")))) == ANSWER


async def test_a_redirect_is_not_followed(fake, other, kind):
    fake.script(Reply(redirect_to=other.url))
    _, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert error.kind == FailureKind.BAD_RESPONSE


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("openai", "/v1/"),
        ("anthropic", "/"),
        ("anthropic", "/v1"),
        ("gemini", "/"),
        ("gemini", "/v1beta/"),
        ("ollama", "/"),
        ("ollama", "/v1/"),
    ],
)
async def test_each_spelling_of_a_base_url_works(fake, kind, path):
    assert joined(await events_of(ask(Endpoint("work", kind, fake.url + path, fake.key)))) == ANSWER


@pytest.mark.parametrize("kind", ["openai", "compatible", "openrouter"])
@pytest.mark.parametrize("model_id", ["gpt-5", "openai/gpt-5-codex", "anthropic/claude-x", "openrouter/auto"])
async def test_a_model_id_is_sent_as_it_is_to_chat_completions(fake, kind, model_id):
    await events_of(ask(endpoint_at(fake, kind), model_id))
    assert (fake.paths, fake.requests[0].model) == (["/v1/chat/completions"], model_id)


async def test_a_gemini_model_id_cannot_change_the_path(fake):
    await events_of(ask(endpoint_at(fake, "gemini"), "../../files?"))
    assert fake.requests[0].model == "../../files?"


@pytest.mark.parametrize(
    ("model_id", "cause"),
    [
        ("gpt-4o", "needs ids that start with a LiteLLM provider"),
        ("nobody/model", "needs ids that start with a LiteLLM provider"),
        ("custom_openai/model", "needs a URL"),
        ("hosted_vllm/model", "needs a URL"),
        ("github_copilot/gpt-4o", "signs in at a terminal"),
    ],
)
async def test_litellm_is_never_left_to_guess_where_a_key_goes(route, model_id, cause, monkeypatch):
    monkeypatch.delenv("HOSTED_VLLM_API_BASE")
    with pytest.raises(ProviderError, match=cause):
        route(Endpoint("work", "litellm", api_key="stored"), model_id)


async def test_only_a_cloud_provider_at_its_own_address_uses_the_machines_credentials(route, fake):
    assert route(Endpoint("work", "litellm"), "bedrock/model")["api_key"] is None
    assert route(Endpoint("work", "litellm"), "cerebras/model")["api_key"] == "no-key"
    with pytest.raises(ProviderError, match="cannot have a URL"):
        route(Endpoint("work", "litellm", fake.url), "vertex_ai/model")
