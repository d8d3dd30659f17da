"""What the real Ollama of tests/real_models cannot be made to do."""

import pytest

from conversations.core.errors import FailureKind
from conversations.core.events import ToolCalled
from conversations.core.requests import Capabilities, ModelRequest, ToolSpec
from conversations.providers.ollama.window import windows_for
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import Call, Reply
from tests.providers.calls import events_of, failure_of, joined

TOOL = ToolSpec(name="add", description="Adds.", input_schema={"type": "object"})


def request_of(text="Hello", window=None, settings=None, **fields):
    model = Capabilities(dialect="openai", origin="ollama:work/a", window=window, sets_window=True)
    fields = {"messages": [{"role": "user", "content": text}], "capabilities": model} | fields
    return ModelRequest("model-a", settings=settings or {}, **fields)


def provider_at(fake, path=""):
    return RemoteProvider(Endpoint("work", "ollama", fake.url + path, fake.key), 60)


@pytest.mark.parametrize("path", ["", "/", "/v1"])
async def test_a_reply_comes_from_its_own_api_with_the_body_that_is_shown(fake, path):
    fake.script(Reply("Two words", reasoning="Hm."))
    request = request_of(settings={"temperature": 0, "max_tokens": 50, "reasoning_effort": "low"})
    events = await events_of(provider_at(fake, path).stream(request))
    assert (joined(events, "reasoning"), joined(events)) == ("Hm.", "Two words")
    assert (events[-1].reason, events[-1].usage.input_tokens) == ("stop", 1)
    [sent] = fake.requests
    assert sent.path == "/api/chat"
    assert sent.body == await provider_at(fake, path).body_of(request)
    assert sent.body["options"] == {"temperature": 0, "num_predict": 50, "num_ctx": 8192}
    assert (sent.body["think"], sent.body["truncate"], sent.body["shift"]) == ("low", False, False)


async def test_a_model_named_through_litellm_goes_the_same_way(fake):
    provider = RemoteProvider(Endpoint("work", "litellm", fake.url, fake.key), 60)
    await events_of(provider.stream(ModelRequest("ollama_chat/model-a", request_of().messages)))
    assert [(sent.path, sent.model) for sent in fake.requests] == [("/api/chat", "model-a")]


async def test_a_request_from_before_its_own_api_was_used_is_not_shown_in_that_form(fake):
    earlier = request_of(capabilities=Capabilities(dialect="openai", origin="ollama:work/a"))
    assert await provider_at(fake).body_of(earlier) is None


@pytest.mark.parametrize(
    ("tokens", "window", "loaded", "first"),
    [
        (10, 131_072, 0, 8192),
        (10, 2048, 0, 2048),
        (10_000, 131_072, 0, 32_768),
        (30_000, 40_960, 0, 40_960),
        (10, 131_072, 20_000, 20_000),
        (10, 10_000, 20_000, 10_000),
    ],
)
def test_the_window_grows_with_the_chat_up_to_the_models_own(tokens, window, loaded, first):
    assert next(windows_for(request_of(window=window, tokens=tokens), loaded)) == first


async def test_a_request_that_was_underestimated_is_sent_again_with_a_larger_window(fake):
    events = await events_of(provider_at(fake).stream(request_of("a " * 20_000, window=30_000, tokens=10)))
    assert [sent.body["options"]["num_ctx"] for sent in fake.requests] == [8192, 16_384, 30_000]
    assert events[-1].usage.input_tokens == 20_000


@pytest.mark.parametrize("window", [10_000, None])
async def test_a_request_past_the_models_window_is_refused(fake, window):
    fake.respond = lambda _: Reply(status=400, message="the input length exceeds the context length")
    _, error = await failure_of(provider_at(fake).stream(request_of("a " * 20_000, window=window)))
    assert error.kind == FailureKind.CONTEXT_TOO_LONG
    assert len(fake.requests) <= 3


async def test_thinking_calls_results_and_pictures_go_in_its_own_fields(fake):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
    call = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    messages = [
        {"role": "user", "content": [picture, {"type": "text", "text": "Add"}]},
        {"role": "assistant", "content": None, "reasoning_content": "Hm.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "2"},
    ]
    fake.script(Reply(calls=[Call("add", {"a": 2}), Call("add")]))
    events = await events_of(provider_at(fake).stream(request_of(messages=messages, tools=[TOOL])))
    sent_call = {"id": "c1", "function": {"name": "add", "arguments": {"a": 1}}}
    assert fake.requests[0].body["messages"] == [
        {"role": "user", "content": "Add", "images": ["iVBORw0KGgo="]},
        {"role": "assistant", "content": "", "thinking": "Hm.", "tool_calls": [sent_call]},
        {"role": "tool", "content": "2", "tool_call_id": "c1", "tool_name": "add"},
    ]
    assert [event.call.arguments for event in events if isinstance(event, ToolCalled)] == ['{"a": 2}', "{}"]
    assert events[-1].reason == "tool_calls"


async def test_a_call_that_it_swallowed_fails_the_reply(fake):
    fake.script(Reply(calls=[Call("add", '{"a": ')]))
    _, error = await failure_of(provider_at(fake).stream(request_of(tools=[TOOL])))
    assert "a tool call that the model got wrong" in str(error)


@pytest.mark.parametrize("ending", ["cut", "clean_cut", "error_event"])
async def test_a_reply_that_breaks_off_fails_and_keeps_its_words(fake, ending):
    fake.script(Reply("So far", ending=ending, delay=0.02))
    text, error = await failure_of(provider_at(fake).stream(request_of()))
    assert (text, error.kind, error.retry_after) == ("So far", FailureKind.CUT_STREAM, None)


async def test_a_login_page_is_not_a_reply(fake):
    fake.script(Reply(ending="login_page"))
    _, error = await failure_of(provider_at(fake).stream(request_of()))
    assert "login page" in str(error)
