import asyncio
import contextvars
import gc
from itertools import groupby

import pytest

from conversations.core.events import Finished, PartGrew
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import Reply
from tests.providers.calls import ask, endpoint_at, events_of, happens, joined


async def test_reasoning_and_text_arrive_in_order_and_then_the_usage(fake, kind):
    fake.script(Reply("Very well.", reasoning="Be polite.", cached_tokens=2))
    *output, finished = await events_of(ask(endpoint_at(fake, kind)))
    runs = groupby((event for event in output if isinstance(event, PartGrew)), key=lambda event: event.type)
    assert [(part_type, joined(run, part_type)) for part_type, run in runs] == [
        ("reasoning", "Be polite."),
        ("text", "Very well."),
    ]
    assert finished.usage == Usage(input_tokens=3, output_tokens=4, cache_read_tokens=2)


async def test_the_history_and_settings_reach_the_provider(fake, kind):
    history = [("system", "Be brief."), ("user", "One"), ("assistant", "Two"), ("user", "Thrée 🌳")]
    request = ModelRequest(
        "model-b", [{"role": r, "content": text} for r, text in history], {"max_tokens": 77}
    )
    events = await events_of(RemoteProvider(endpoint_at(fake, kind), 60).stream(request))
    [sent] = fake.requests
    assert (sent.model, sent.messages) == ("model-b", history)
    assert 77 in sent.body.get("generationConfig", sent.body).values()
    assert joined(events) == "Answer to: Thrée 🌳"


@pytest.mark.parametrize("finish", ["stop", "length", "content_filter"])
async def test_the_finish_reason_is_normalised_and_the_original_kept(fake, kind, finish):
    own_names = {
        "anthropic": {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"},
        "gemini": {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"},
    }
    fake.script(Reply("Some text", finish=finish))
    *_, finished = await events_of(ask(endpoint_at(fake, kind)))
    assert (finished.reason, finished.provider_reason) == (
        finish,
        own_names.get(kind, {}).get(finish, finish),
    )


async def test_a_block_with_no_text_is_still_a_block(fake, kind):
    fake.script(Reply(finish="content_filter"))
    [finished] = await events_of(ask(endpoint_at(fake, kind)))
    assert finished.reason == "content_filter"


@pytest.mark.parametrize("kind", ["openai", "compatible"])
async def test_a_content_policy_error_is_a_block(fake, kind):
    fake.script(Reply(status=400, code="content_filter", message="Not allowed."))
    assert await events_of(ask(endpoint_at(fake, kind))) == [
        Finished("content_filter", "content_filter", Usage(), "Not allowed")
    ]


async def test_many_identical_chunks_are_not_a_failure(fake, kind):
    fake.script(Reply(["again "] * 250))
    assert joined(await events_of(ask(endpoint_at(fake, kind)))) == "again " * 250


async def test_a_leading_think_block_is_reasoning(fake, kind):
    fake.script(Reply(["<th", "ink>Hm.</thi", "nk>\n\nUse <think>", " tags."]))
    events = await events_of(ask(endpoint_at(fake, kind)))
    assert (joined(events, "reasoning"), joined(events)) == ("Hm.", "Use <think> tags.")


@pytest.mark.parametrize("kind", ["openai", "gemini", "compatible"])
async def test_counts_that_the_provider_did_not_give_are_marked(fake, kind):
    fake.script(Reply("Very well.", reports_usage=False))
    *_, finished = await events_of(ask(endpoint_at(fake, kind)))
    assert finished.usage.estimated
    assert finished.usage.output_tokens > 0


async def test_closing_the_stream_closes_the_request(fake, kind):
    fake.script(Reply("One two three", pause_after=1))
    stream = ask(endpoint_at(fake, kind))
    assert await anext(stream) == PartGrew("text", "One ")
    assert not fake.requests[0].closed_early.is_set()
    await stream.aclose()
    assert await happens(fake.requests[0].closed_early)


@pytest.mark.parametrize(
    "pause", [{"pause_before_headers": True}, {"pause_after": 0}, {"pause_after": 1}], ids=str
)
async def test_cancelling_closes_the_request(fake, kind, pause):
    reply = Reply("One two three", **pause)
    fake.script(reply)
    reading = asyncio.create_task(events_of(ask(endpoint_at(fake, kind))))
    assert await happens(reply.paused)
    reading.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reading
    assert await happens(fake.requests[0].closed_early)


async def test_a_paused_stream_does_not_hold_up_another(fake):
    slow = Reply("One two", pause_after=1)
    fake.script(slow)
    first = asyncio.create_task(events_of(ask(endpoint_at(fake, "openai"))))
    assert await happens(slow.paused)
    assert joined(await events_of(ask(endpoint_at(fake, "openai")))) == "Answer to: How are you?"
    slow.resume()
    assert joined(await first) == "One two"
    assert not any(request.closed_early.is_set() for request in fake.requests)


async def test_collecting_a_stream_sets_no_context_variable(fake, kind):
    """Python 3.11 can crash if one is set by a collection that began inside another `set`."""
    gc.collect()
    gc.disable()
    try:
        for _ in range(3):
            await events_of(ask(endpoint_at(fake, kind)))
        bystander = contextvars.Context()
        bystander.run(gc.collect)
    finally:
        gc.enable()
    assert dict(bystander) == {}


async def test_a_server_that_drops_used_connections_answers_every_call(fake, kind):
    fake.drops_used_connections = True
    for _ in range(3):
        assert joined(await events_of(ask(endpoint_at(fake, kind)))) == "Answer to: How are you?"
