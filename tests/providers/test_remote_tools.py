import json

import pytest

from conversations.core.errors import FailureKind
from conversations.core.events import PartClosed, ToolCalled
from conversations.core.requests import ModelRequest, ToolSpec
from conversations.providers.capabilities import capabilities_of
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import Call, Reply
from tests.providers.calls import ask, endpoint_at, events_of, failure_of, joined

ADD = ToolSpec(name="add", description="Adds.", input_schema={"type": "object"})
AWKWARD_SCHEMAS = [
    {},
    {"anyOf": [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": {"type": "array"}}}]},
    {"$ref": "#/$defs/N", "$defs": {"N": {"type": "object", "properties": {"next": {"$ref": "#/$defs/N"}}}}},
    {"type": "object", "properties": {"a": {"$ref": "#/$defs/missing"}, "b": True}},
    {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "maybe": {"type": ["string", "null"]},
            "level": {"type": "integer", "enum": [1, 2], "exclusiveMinimum": 0},
            "fixed": {"const": "x"},
            "either": {"oneOf": [{"type": "string"}, {"type": "array"}]},
            "nothing": {"anyOf": [{"type": "null"}]},
        },
    },
]


def calls_in(events):
    return [event.call for event in events if isinstance(event, ToolCalled)]


def ask_gpt_to_reason(fake):
    messages = [{"role": "user", "content": "Hi"}]
    request = ModelRequest("gpt-6.2-sol", messages, {"reasoning_effort": "low"}, [ADD])
    return RemoteProvider(endpoint_at(fake, "openai"), 60).stream(request)


async def test_parallel_calls_arrive_whole_and_after_the_text(fake, kind):
    fake.script(Reply("Let me see.", calls=[Call("add", {"a": "é"}), Call("add")]))
    events = await events_of(ask(endpoint_at(fake, kind), tools=[ADD]))
    first, second = calls_in(events[-3:])
    assert (json.loads(first.arguments), second.arguments) == ({"a": "é"}, "{}")
    assert first.id != second.id
    assert "__thought__" not in first.id
    assert (joined(events), events[-1].reason, fake.requests[0].tools) == (
        "Let me see.",
        "tool_calls",
        ["add"],
    )


async def test_a_call_that_was_cut_short_is_not_one_to_run(fake, kind):
    fake.script(Reply(calls=[Call("add", {"a": 1})], finish="length"))
    assert (await events_of(ask(endpoint_at(fake, kind), tools=[ADD])))[-1].reason == "length"


async def test_a_malformed_call_is_not_an_empty_reply(fake):
    fake.script(Reply(calls=[Call("add", '{"a')]))
    _, error = await failure_of(ask(endpoint_at(fake, "gemini"), tools=[ADD]))
    assert "MALFORMED_FUNCTION_CALL" in str(error)


@pytest.mark.parametrize("schema", AWKWARD_SCHEMAS)
async def test_an_awkward_schema_is_accepted(fake, kind, schema):
    await events_of(ask(endpoint_at(fake, kind), tools=[ADD.model_copy(update={"input_schema": schema})]))
    assert fake.requests[0].tools == ["add"]


async def test_signed_and_redacted_thinking_name_their_origin(fake):
    fake.script(Reply("Yes.", reasoning="Let me think.", redacted_reasoning=True))
    events = await events_of(ask(endpoint_at(fake, "anthropic")))
    redacted, signed = [event.provider_data for event in events if isinstance(event, PartClosed)]
    assert {redacted["redacted"], signed["signature"]} == fake.signatures["anthropic"]
    assert redacted["origin"] == signed["origin"] == capabilities_of("work", "anthropic", "model-a").origin


async def test_openrouters_reasoning_details_are_put_together(fake):
    fake.script(Reply("Yes.", reasoning="Let me think."))
    events = await events_of(ask(endpoint_at(fake, "openrouter"), "maker/model"))
    [closed] = [event for event in events if isinstance(event, PartClosed)]
    [detail] = closed.provider_data["reasoning_details"]
    assert (detail["text"], {detail["signature"]}) == ("Let me think.", fake.signatures["openai"])


async def test_tools_with_reasoning_go_to_the_responses_api_which_stores_nothing(fake):
    fake.script(Reply("One moment.", calls=[Call("add", {"a": 1}), Call("add", {"a": 2})], cached_tokens=1))
    events = await events_of(ask_gpt_to_reason(fake))
    assert (fake.paths, fake.requests[0].body["store"]) == (["/v1/responses"], False)
    assert [json.loads(call.arguments) for call in calls_in(events)] == [{"a": 1}, {"a": 2}]
    usage = events[-1].usage
    assert (events[-1].reason, usage.output_tokens, usage.cache_read_tokens) == ("tool_calls", 4, 1)
    assert not usage.estimated


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"ending": "cut"}, FailureKind.CUT_STREAM),
        ({"ending": "clean_cut"}, FailureKind.CUT_STREAM),
        ({"ending": "error_event"}, FailureKind.CUT_STREAM),
        ({"ending": "login_page"}, FailureKind.CUT_STREAM),
        ({"status": 429}, FailureKind.RATE_LIMIT),
    ],
    ids=str,
)
async def test_the_responses_api_never_fails_silently(fake, reply, expected):
    fake.script(Reply("Half an", **reply))
    _, error = await failure_of(ask_gpt_to_reason(fake))
    assert (error.kind, len(fake.requests)) == (expected, 1)


async def test_the_responses_api_is_not_followed_to_another_address(fake, other):
    fake.script(Reply(redirect_to=other.url))
    _, error = await failure_of(ask_gpt_to_reason(fake))
    assert (error.kind, len(fake.requests), other.paths) == (FailureKind.BAD_RESPONSE, 1, [])


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
async def test_cache_writes_are_counted_within_the_input(fake, kind):
    fake.script(Reply("Yes.", cache_write_tokens=2))
    usage = (await events_of(ask(endpoint_at(fake, kind))))[-1].usage
    assert (usage.input_tokens, usage.cache_write_tokens) == (3, 2)
