"""A cut or failed reply never ends as a whole one, and a whole one survives odd framing, on both readers."""

import json
import re

import pytest

from conversations.core.errors import FailureKind
from conversations.core.events import ToolCalled
from conversations.providers import chunks
from tests.fake_provider import Reply
from tests.providers.calls import DONE, ask, chunk, endpoint_at, events_of, failure_of, joined

FRAMINGS = {
    "CR": lambda events: events.replace("\n", "\r"),
    "data on several lines": lambda events: events.replace(', "', ',\ndata: "'),
    "pings": lambda events: f"data: null\n\ndata: ping\n\nevent: ping\ndata: 12:00\n\n{events}",
    "no blank lines": lambda events: re.sub(r"\n\n(?=data)", "\n", events),
}


@pytest.mark.parametrize("rewrite", FRAMINGS.values(), ids=FRAMINGS)
async def test_any_framing_gives_the_same_reply(fake, kind, rewrite):
    fake.script(Reply("Very well.", rewrite=rewrite))
    events = await events_of(ask(endpoint_at(fake, kind)))
    assert (joined(events), events[-1].reason, events[-1].usage.output_tokens) == ("Very well.", "stop", 2)


async def test_a_byte_order_mark_loses_no_event(fake, chat):
    fake.script(Reply(body="\ufeff" + chunk(content="Yes") + chunk("stop") + DONE))
    assert joined(await events_of(chat())) == "Yes"


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "error", "OTHER", "novel"])
async def test_a_reason_that_is_not_known_to_be_an_end_fails_after_its_text(fake, kind, reason):
    fake.script(Reply("Half an", reason=reason))
    text, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert (text, error.kind, error.retry_after) == ("Half an", FailureKind.CUT_STREAM, None)
    assert f"“{reason}”" in str(error)


@pytest.mark.parametrize(
    ("kind", "model_id", "reason", "meaning"),
    [
        ("compatible", "model-a", "model_length", "length"),
        ("litellm", "mistral/model-a", "model_length", "length"),
        ("anthropic", "model-a", "model_context_window_exceeded", "length"),
        ("anthropic", "model-a", "pause_turn", "length"),
        ("gemini", "model-a", "RECITATION", "content_filter"),
        ("compatible", "model-a", "sensitive", "content_filter"),
        ("openrouter", "model-a", "eos_token", "stop"),
    ],
)
async def test_an_unusual_reason_keeps_its_meaning(fake, kind, model_id, reason, meaning):
    fake.script(Reply("Some text", reason=reason))
    *_, finished = await events_of(ask(endpoint_at(fake, kind), model_id))
    assert (finished.reason, finished.provider_reason) == (meaning, reason)


async def test_a_stop_that_a_gateway_adds_does_not_hide_the_real_reason(fake, chat):
    fake.script(Reply(body=chunk(content="Half") + chunk("length") + chunk("stop") + DONE))
    assert (await events_of(chat()))[-1].reason == "length"


@pytest.mark.parametrize(
    "last",
    [
        'event: error\ndata: {"message": "Engine error"}\n\n',
        "event: error\ndata: Engine error\n\n",
        "data: Engine error\n\n",
        'error: {"code": 500, "message": "Engine error"}\n\n',
        'data: {"type": "error", "message": "Engine error"}\n\n',
        'data: {"choices": [], "x_groq": {"error": "Engine error"}}\n\n',
        'data: {"choices": [{"delta": {}, "finish_reason": "error", '
        '"error": {"message": "Engine error"}}]}\n\n',
        chunk("stop") + 'data: {"error": "Engine error"}\n\n',
    ],
)
async def test_an_error_before_done_fails_with_its_words(fake, chat, last):
    fake.script(Reply(body=chunk(content="Half") + last + DONE))
    text, error = await failure_of(chat())
    assert (text, error.kind) == ("Half", FailureKind.CUT_STREAM)
    assert "“Engine error”" in str(error)


async def test_words_that_share_a_chunk_with_an_error_are_kept(fake, chat):
    fake.script(Reply(body=chunk(content="Half") + chunk("aborted", content=" an") + DONE))
    assert (await failure_of(chat()))[0] == "Half an"


@pytest.mark.parametrize(
    "output",
    [{"content": ""}, {"tool_calls": [{"id": "a", "function": {"name": "add", "arguments": '{"a'}}]}],
)
async def test_done_alone_does_not_end_nothing_or_half_a_call(fake, chat, output):
    fake.script(Reply(body=chunk(**output) + DONE))
    assert (await failure_of(chat()))[1].kind == FailureKind.CUT_STREAM


async def test_openrouter_must_give_a_reason(fake):
    fake.script(Reply(body=chunk(content="Half") + DONE))
    text, error = await failure_of(ask(endpoint_at(fake, "openrouter")))
    assert (text, error.kind) == ("Half", FailureKind.CUT_STREAM)


async def test_a_prompt_that_gemini_blocks_is_a_block_whatever_the_reason(fake):
    fake.script(Reply(body='data: {"promptFeedback": {"blockReason": "OTHER"}}\n\n'))
    [finished] = await events_of(ask(endpoint_at(fake, "gemini")))
    assert (finished.reason, finished.provider_reason) == ("content_filter", "OTHER")


@pytest.mark.parametrize(
    ("status", "expected"), [(429, FailureKind.RATE_LIMIT), (529, FailureKind.CUT_STREAM)]
)
@pytest.mark.parametrize(("before", "wait"), [("", 0), ("Half", None)])
async def test_a_busy_provider_inside_a_stream_is_retried_before_output(
    fake, kind, status, expected, before, wait
):
    if kind == "gemini" and status == 529:
        status = 503
    fake.script(Reply(before, ending="error_event", event_status=status))
    text, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert (text, error.kind, error.retry_after) == (before, expected, wait)


@pytest.mark.parametrize("kind", ["compatible", "anthropic", "openrouter"])
async def test_keep_alives_outlast_the_silence_but_not_the_longest_wait(fake, kind, monkeypatch):
    await events_of(ask(endpoint_at(fake, kind)))  # A first call is slow to start.
    fake.script(Reply("At last.", keeps_alive=1.2), Reply("Too late.", keeps_alive=60))
    assert joined(await events_of(ask(endpoint_at(fake, kind), silence_seconds=1))) == "At last."
    monkeypatch.setattr(chunks, "LONGEST_WAIT_SECONDS", 0)
    _, error = await failure_of(ask(endpoint_at(fake, kind), silence_seconds=0.5))
    assert error.kind == FailureKind.TIMEOUT


async def test_one_json_body_is_a_reply(fake, chat):
    calls = [
        {"id": name, "type": "function", "function": {"name": "add", "arguments": "{}"}} for name in "ab"
    ]
    message = {"role": "assistant", "content": "Yes.", "reasoning": "Hm.", "tool_calls": calls}
    answer = json.loads(chunk().removeprefix("data: ")) | {
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": 3, "completion_tokens": 9},
    }
    fake.script(Reply(body="\n\n" + json.dumps(answer, indent=1)))
    events = await events_of(chat())
    assert (joined(events, "reasoning"), joined(events), events[-1].usage.total_tokens) == ("Hm.", "Yes.", 12)
    assert [event.call.id for event in events if isinstance(event, ToolCalled)] == ["a", "b"]


async def test_one_json_body_in_anthropics_dialect_is_a_reply(fake):
    content = [
        {"type": "text", "text": "Yes."},
        {"type": "tool_use", "id": "a", "name": "add", "input": {"a": 1}},
    ]
    usage = {"input_tokens": 3, "output_tokens": 9}
    message = {"id": "m", "type": "message", "content": content, "stop_reason": "tool_use", "usage": usage}
    fake.script(Reply(body=json.dumps(message)))
    *output, called, finished = await events_of(ask(endpoint_at(fake, "anthropic")))
    assert (joined(output), called.call.arguments, finished.usage.total_tokens) == ("Yes.", '{"a": 1}', 12)


async def test_an_error_in_one_json_body_is_an_error(fake, kind):
    fake.script(Reply(body='{"error": {"code": 429, "message": "Slow down"}}'))
    assert (await failure_of(ask(endpoint_at(fake, kind))))[1].kind == FailureKind.RATE_LIMIT


@pytest.mark.parametrize("model_id", ["gpt-5-codex", "gpt-5-pro"])
@pytest.mark.parametrize("finish", ["stop", "length", "content_filter"])
async def test_the_responses_api_says_how_it_ended_whether_or_not_the_model_streams(fake, model_id, finish):
    fake.script(Reply("Some text", finish=finish))
    events = await events_of(ask(endpoint_at(fake, "openai"), model_id))
    assert (joined(events), events[-1].reason, events[-1].usage.output_tokens) == ("Some text", finish, 2)


@pytest.mark.parametrize("pause", [{"pause_before_headers": True}, {"pause_after": 1}], ids=str)
async def test_silence_ends_a_call_to_the_responses_api(fake, pause):
    fake.script(Reply("One two", **pause))
    _, error = await failure_of(ask(endpoint_at(fake, "openai"), "gpt-5-codex", silence_seconds=0.5))
    assert "sent nothing for 0.5 seconds" in str(error)


@pytest.mark.parametrize("kind", ["compatible", "gemini"])
async def test_a_picture_that_is_too_large_names_the_limit(fake, kind):
    fake.script(Reply("Here:", images=[bytes(25 * 2**20)]))
    text, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert (text, "limit of 32 MB" in str(error)) == ("Here:", True)


async def test_a_chunk_that_litellm_cannot_read_is_not_blamed_on_the_request(fake):
    fake.script(Reply("Well", rewrite=lambda events: events.replace('"created": 1, ', "")))
    _, error = await failure_of(ask(endpoint_at(fake, "openrouter")))
    assert "a piece of its answer that cannot be read" in str(error)
