"""What every provider must do, held against real servers in each dialect that they speak."""

import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from conversations.core.errors import FailureKind
from conversations.core.events import PartGrew, ToolCalled
from conversations.core.requests import Capabilities, ModelRequest, ToolSpec
from conversations.providers import remote
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import RemoteProvider
from conversations.providers.too_long import stated_in
from tests.providers.calls import events_of, failure_of, joined
from tests.real_models.servers import LLAMA_WINDOW

pytestmark = pytest.mark.usefixtures("close_connections")

SCHEMA = {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]}
CALCULATOR = ToolSpec(name="calculator", description="Does sums.", input_schema=SCHEMA)
# The server, the kind of connection, and the path of its URL.
ROUTES = {
    "Ollama's dialect": ("ollama", "ollama", ""),
    "OpenAI's at Ollama": ("ollama", "compatible", "/v1"),
    "OpenAI's at llama.cpp": ("llama", "compatible", "/v1"),
    "OpenAI's at llama.cpp, by LiteLLM": ("llama", "openai", "/v1"),
    "Anthropic's at Ollama": ("ollama", "anthropic", ""),
    "Anthropic's at llama.cpp": ("llama", "anthropic", ""),
}


@pytest.fixture(params=ROUTES)
def provider(request, monkeypatch):
    server, kind, path = ROUTES[request.param]
    if "LiteLLM" in request.param:
        monkeypatch.setattr(remote, "reader_for", lambda *_: remote.LITELLM)
    return RemoteProvider(Endpoint("real", kind, request.getfixturevalue(server).url + path, "no-key"), 120)


def through(*routes):
    return pytest.mark.parametrize("provider", routes, indirect=True)


def asking(text, *later, model_id="able", tools=(), window=None, **settings):
    model = Capabilities(dialect="openai", origin="real", window=window, sets_window=True)
    messages = [{"role": "user", "content": text}, *later]
    settings = {"temperature": 0, "max_tokens": 50} | settings
    return ModelRequest(model_id, messages, settings, tools, capabilities=model)


async def test_a_reply_streams_and_ends_with_the_servers_counts(provider):
    events = await events_of(provider.stream(asking("What is the capital of France? Answer in one word.")))
    finished = events[-1]
    assert "Paris" in joined(events)
    assert (finished.reason, finished.usage.estimated) == ("stop", False)
    assert 12 < finished.usage.input_tokens < 30
    assert 0 < finished.usage.output_tokens < 50


async def test_input_that_the_server_has_cached_is_still_counted(provider):
    request = asking("Here is a list: " + "apple pear " * 40, max_tokens=1)
    first, second = [(await events_of(provider.stream(request)))[-1].usage for _ in range(2)]
    assert first.input_tokens == second.input_tokens > 80


async def test_a_reply_cut_at_its_limit_says_so(provider):
    finished = (await events_of(provider.stream(asking("Tell me a long story.", max_tokens=5))))[-1]
    assert (finished.reason, finished.usage.output_tokens) == ("length", 5)


async def test_a_tool_is_called_and_its_result_is_read(provider):
    events = await events_of(provider.stream(asking("Work out 6*7", tools=[CALCULATOR])))
    [call] = [event.call for event in events if isinstance(event, ToolCalled)]
    assert (call.name, json.loads(call.arguments)) == ("calculator", {"expression": "6*7"})
    assert events[-1].reason == "tool_calls"

    function = {"name": call.name, "arguments": call.arguments}
    sent = {"id": call.id, "type": "function", "function": function}
    called = {"role": "assistant", "content": None, "tool_calls": [sent]}

    async def tokens_with(result):
        answered = {"role": "tool", "tool_call_id": call.id, "content": result}
        request = asking("Work out 6*7", called, answered, tools=[CALCULATOR], max_tokens=1)
        return (await events_of(provider.stream(request)))[-1].usage.input_tokens

    assert await tokens_with("apple" + " apple" * 30) == await tokens_with("apple") + 30


async def test_stopping_a_reply_leaves_the_server_free_for_the_next(provider):
    async with aclosing(provider.stream(asking("Count from 1 to 1000: 1, 2, 3,"))) as events:
        assert isinstance(await anext(events), PartGrew)
    assert joined(await events_of(provider.stream(asking("Say hello."))))


@through("Ollama's dialect", "OpenAI's at Ollama", "Anthropic's at Ollama")
async def test_an_unknown_model_is_named(provider):
    _, error = await failure_of(provider.stream(asking("Hello", model_id="missing")))
    assert error.kind == FailureKind.UNKNOWN_MODEL


@through("OpenAI's at llama.cpp", "OpenAI's at llama.cpp, by LiteLLM", "Anthropic's at llama.cpp")
async def test_llama_cpp_says_by_how_much_a_request_is_too_long(provider):
    _, error = await failure_of(provider.stream(asking("apple " * 3000)))
    window, count = stated_in(error)
    assert (error.kind, window) == (FailureKind.CONTEXT_TOO_LONG, LLAMA_WINDOW)
    assert 3000 < count < 3020


@through("Ollama's dialect")
async def test_ollama_refuses_what_does_not_fit_and_drops_nothing(provider):
    later = [{"role": "assistant", "content": "Noted."}, {"role": "user", "content": "And?"}]
    _, error = await failure_of(provider.stream(asking("apple " * 600, *later, window=512)))
    assert error.kind == FailureKind.CONTEXT_TOO_LONG


@through("Ollama's dialect")
async def test_ollama_reads_past_its_default_window(provider):
    later = [{"role": "assistant", "content": "Noted."}, {"role": "user", "content": "And?"}]
    events = await events_of(provider.stream(asking("apple " * 4200, *later, max_tokens=1)))
    assert 4200 < events[-1].usage.input_tokens < 4240


@through("Ollama's dialect")
async def test_a_reply_that_fills_ollamas_window_is_cut_and_nothing_is_shifted_out(provider):
    request = asking("apple " * 239 + "Tell me a long story.", window=256, max_tokens=200)
    finished = (await events_of(provider.stream(request)))[-1]
    assert finished.reason == "length"
    assert finished.usage.total_tokens <= 257


@through("Ollama's dialect")
async def test_ollama_keeps_the_models_own_temperature(provider):
    request = replace(asking("Tell me a story."), settings={"max_tokens": 20})
    # On some processors, a prompt that is read from the cache is rounded otherwise than a new one.
    await events_of(provider.stream(request))
    assert len({joined(await events_of(provider.stream(request))) for _ in range(3)}) == 1


@through("Ollama's dialect")
async def test_ollama_gives_thinking_and_takes_it_back(provider):
    events = await events_of(provider.stream(asking("Why is the sky blue?", reasoning_effort="high")))
    assert joined(events, "reasoning")

    async def tokens_with(thinking):
        call = {"id": "a", "type": "function", "function": {"name": "calculator", "arguments": "{}"}}
        called = {"role": "assistant", "content": None, "reasoning_content": thinking, "tool_calls": [call]}
        request = asking("Hi", called, {"role": "tool", "tool_call_id": "a", "content": "2"}, max_tokens=1)
        return (await events_of(provider.stream(request)))[-1].usage.input_tokens

    assert await tokens_with("apple" + " apple" * 30) == await tokens_with("apple") + 30
