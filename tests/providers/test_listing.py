import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.usage import Usage
from conversations.providers.capabilities import capabilities_of
from conversations.providers.facts import description_of, facts_of
from conversations.providers.listing import list_models
from conversations.providers.prices import cost_by
from conversations.providers.protocol import Endpoint
from tests.fake_provider import listings
from tests.fake_provider.listings import listing_server, openai
from tests.providers.calls import endpoint_at


async def failure_kind(endpoint):
    with pytest.raises(ProviderError) as raised:
        await list_models(endpoint)
    assert not endpoint.api_key or endpoint.api_key not in str(raised.value)
    return raised.value.kind


async def listed(kind, routes, path="v1"):
    async with listing_server(routes) as url:
        return await list_models(Endpoint("work", kind, url + path))


def known(kind, model_id, reported, corrected=None):
    return description_of(facts_of(kind, model_id, reported, corrected or {})).model_dump(exclude_none=True)


PAGED = pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "openrouter", "compatible"])


@PAGED
async def test_chat_models_from_every_page_are_listed_in_order(fake, kind):
    fake.models = ["zeta", "text-embedding-3-small", "watts-7b", "tts-1", "gpt-image-1", "alpha"]
    assert list(await list_models(endpoint_at(fake, kind))) == ["alpha", "watts-7b", "zeta"]


async def test_legacy_and_live_models_are_left_out_but_not_chat_models_with_such_words():
    chat = ["Qwen2-Audio-7B-Instruct", "gpt-4o", "gpt-5-pro", "image-reader", "olive-live"]
    other = ["gpt-3.5-turbo-instruct", "gpt-live-1", "gpt-live-9", "gpt-4o-audio-preview", "sora-2"]
    assert list(await listed("openai", openai(*({"id": name} for name in chat + other)))) == chat


@pytest.mark.parametrize(
    ("kind", "routes", "facts"),
    [
        (
            "openrouter",
            openai(listings.OPENROUTER),
            {"name": "OpenAI: GPT-5", "window": 400_000, "max_output": 128_000, "input_price": 1.25}
            | {"output_price": 10, "images": True, "tools": True, "reasoning": True},
        ),
        ("compatible", openai(listings.VLLM), {"window": 32_768, "prefill": True}),
        (
            "compatible",
            openai(listings.GROQ, {"id": "old", "active": False}),
            {"window": 131_072, "max_output": 8192},
        ),
        (
            "compatible",
            openai(listings.MISTRAL, {"id": "ocr", "capabilities": {"completion_chat": False}}),
            {"window": 131_072, "images": True, "tools": True, "reasoning": False},
        ),
        ("compatible", listings.LLAMA_CPP, {"window": 1024, "images": True, "tools": False, "prefill": True}),
        ("compatible", listings.LLAMA_CPP | {"/props": None}, {"window": 1024, "prefill": True}),
        (
            "compatible",
            listings.LM_STUDIO,
            {"name": "Gemma 4", "window": 4096, "images": True, "tools": True, "reasoning": True},
        ),
        (
            "anthropic",
            openai(listings.ANTHROPIC, {"id": "claude-2", "lifecycle": "retired"}),
            {
                "name": "Claude Next",
                "window": 1_000_000,
                "max_output": 64_000,
                "images": True,
                "reasoning": True,
            },
        ),
        (
            "gemini",
            listings.GEMINI,
            {"name": "Gemini Next", "window": 1_048_576, "max_output": 65_536, "reasoning": True},
        ),
        (
            "compatible",
            openai(
                {
                    "id": "odd",
                    "name": 3,
                    "context_length": "8k",
                    "max_model_len": -1,
                    "pricing": {"prompt": "-1"},
                }
            ),
            {},
        ),
    ],
)
async def test_each_servers_listing_gives_its_facts(kind, routes, facts):
    [(model_id, reported)] = (await listed(kind, routes, "" if kind == "gemini" else "v1")).items()
    assert known(kind, model_id, reported) == facts


@pytest.mark.parametrize("path", ["", "v1", "api/"])
async def test_ollama_says_what_each_model_takes(path):
    routes = listings.ollama(
        plain=listings.ollama_model("completion"),
        able=listings.ollama_model(
            "completion", "vision", "tools", "thinking", parameters="num_ctx     2048"
        ),
        nomic=listings.ollama_model("embedding"),
        damaged=None,
    )
    found = {
        name: capabilities_of("work", "ollama", name, facts_of("ollama", name, reported))
        for name, reported in (await listed("ollama", routes, path)).items()
    }
    assert {
        name: (each.window, bool(each.media_types), each.tools, each.reasoning_effort)
        for name, each in found.items()
    } == {
        "able:latest": (2048, True, True, True),
        "damaged:latest": (None, False, True, True),
        "plain:latest": (8192, False, False, False),
    }


def test_each_fact_comes_from_the_admin_then_the_server_then_the_list():
    found = known("openai", "gpt-4o", {"max_input_tokens": 9000, "max_output_tokens": 900}, {"window": 90})
    assert (found["window"], found["max_output"], found["input_price"]) == (90, 900, 2.5)


@pytest.mark.parametrize(
    ("usage", "corrected", "cost"),
    [
        (Usage(input_tokens=1000, cache_read_tokens=800, output_tokens=100), {}, 0.00025 + 0.0001 + 0.001),
        (Usage(input_tokens=300_000, output_tokens=100), {}, 0.75 + 0.001),
        (Usage(input_tokens=300_000, output_tokens=100), {"output_price": 20}, 0.75 + 0.002),
        (Usage(input_tokens=1000, cache_read_tokens=800), {"input_price": 2.5}, 0.0005 + 0.0002),
        (Usage(input_tokens=300_000, cache_read_tokens=800), {"input_price": 0}, 0),
    ],
)
async def test_a_call_costs_what_the_listing_or_the_admin_says(usage, corrected, cost):
    reported = (await listed("openrouter", openai(listings.OPENROUTER)))["openai/gpt-5"]
    assert cost_by(facts_of("openrouter", "openai/gpt-5", reported, corrected), usage) == pytest.approx(cost)


async def test_other_litellm_providers_are_not_asked(fake):
    assert await list_models(endpoint_at(fake, "litellm")) == {}
    assert fake.paths == []


@PAGED
async def test_a_wrong_key_is_not_an_empty_list(fake, kind):
    assert await failure_kind(endpoint_at(fake, kind, key="the-wrong-key")) == FailureKind.BAD_KEY


async def test_a_server_that_is_down(dead_url):
    assert await failure_kind(Endpoint("work", "compatible", dead_url)) == FailureKind.UNREACHABLE


@pytest.mark.parametrize(
    ("status", "body"), [(200, "<p>Sign in"), (200, '{"ok": true}'), (200, "3"), (302, ""), (404, "")]
)
async def test_something_that_is_not_a_listing(other, status, body):
    async def answer(request):
        return web.Response(status=status, text=body, headers={"Location": f"{other.openai_url}/models"})

    async with RawTestServer(answer) as server:
        endpoint = Endpoint("work", "anthropic", str(server.make_url("/")), "secret-key")
        assert await failure_kind(endpoint) == FailureKind.BAD_RESPONSE
    assert other.paths == []
