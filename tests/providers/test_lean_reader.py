"""What servers that call themselves OpenAI-compatible really send. Shared cases are in the other files."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from conversations.core.errors import FailureKind
from conversations.core.events import PartClosed, ToolCalled
from conversations.core.requests import ModelRequest
from conversations.core.usage import Usage
from conversations.providers import remote
from conversations.providers.facts import facts_of
from conversations.providers.prices import cost_by
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import LEAN, LITELLM, RemoteProvider, reader_for, warm_up
from tests.fake_provider import Reply
from tests.providers.calls import ask, endpoint_at, events_of, failure_of, joined


def chunk(finish_reason=None, **delta):
    return json.dumps({"choices": [{"delta": delta, "finish_reason": finish_reason}]}, ensure_ascii=False)


@asynccontextmanager
async def server_that_writes(*pieces, pause=0.002):
    async def answer(http):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        for piece in pieces:
            await response.write(piece if isinstance(piece, bytes) else piece.encode())
            await asyncio.sleep(pause)
        return response

    app = web.Application()
    app.router.add_post("/chat/completions", answer)
    runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield Endpoint("work", "compatible", f"http://127.0.0.1:{runner.addresses[0][1]}")
    await runner.cleanup()


@pytest.mark.parametrize(
    ("kind", "base_url", "reader"),
    [
        ("compatible", "http://127.0.0.1/v1", LEAN),
        ("openai", "http://127.0.0.1/v1", LEAN),
        ("openai", "", LITELLM),
        ("anthropic", "http://127.0.0.1", LITELLM),
    ],
)
def test_which_connections_it_reads(kind, base_url, reader):
    assert reader_for(kind, base_url) == reader


@pytest.mark.parametrize("opening", ["data: ", "data:", ": ping\nevent: message\nid: 1\ndata: "])
@pytest.mark.parametrize("ending", ["\n\n", "\r\n\r\n", "\n"])
async def test_events_read_the_same_however_they_are_framed_and_split(opening, ending):
    events = [chunk(content="Thrée\u2028"), chunk(content=" 🌳"), chunk("stop"), "[DONE]"]
    whole = "".join(opening + event + ending for event in events).encode()
    async with server_that_writes(*(whole[start : start + 3] for start in range(0, len(whole), 3))) as at:
        assert joined(await events_of(ask(at))) == "Thrée\u2028 🌳"


@pytest.mark.parametrize("last", ["data: [DONE]\n\n", f"data: {chunk('stop')}", f"data: {chunk('eos')}\n\n"])
async def test_either_a_reason_or_done_ends_a_reply(last):
    async with server_that_writes(f"data: {chunk(content='Yes')}\n\n", last) as at:
        assert (await events_of(ask(at)))[-1].reason == "stop"


@pytest.mark.parametrize(
    ("last", "kind"),
    [
        ('data: {"choices": [{"del', FailureKind.CUT_STREAM),
        ("data: {broken\n\n", FailureKind.BAD_RESPONSE),
        ('data: {"choices": 7}\n\n', FailureKind.BAD_RESPONSE),
        (f"data: {chunk(content=7)}\n\n", FailureKind.BAD_RESPONSE),
        ('data: {"object": "error", "message": "Out of memory"}\n\n', FailureKind.CUT_STREAM),
        (f"data: {chunk('error')}\n\ndata: [DONE]\n\n", FailureKind.CUT_STREAM),
    ],
)
async def test_the_text_before_a_fault_is_kept_even_from_the_same_packet(last, kind):
    async with server_that_writes(f"data: {chunk(content='Half')}\n\n{last}") as at:
        text, error = await failure_of(ask(at))
    assert (text, error.kind, error.retry_after) == ("Half", kind, None)


async def test_a_long_reply_that_is_cut_between_beats_loses_no_word(fake):
    words = [f"{number} " for number in range(150)]
    fake.script(Reply(words, delay=0.003, ending="cut"))
    assert (await failure_of(ask(endpoint_at(fake, "compatible"))))[0] == "".join(words)


async def test_refusals_content_blocks_and_calls_without_an_index():
    thinking = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]
    calls = [{"id": name, "function": {"name": name, "arguments": {"a": 1}}} for name in ("one", "two")]
    deltas = [
        {"content": thinking},
        {"content": [{"text": "No. "}]},
        {"refusal": "Sorry."},
        {"tool_calls": calls},
    ]
    async with server_that_writes(
        *(f"data: {chunk(**each)}\n\n" for each in deltas), "data: [DONE]\n\n"
    ) as at:
        events = await events_of(ask(at))
    assert (joined(events, "reasoning"), joined(events)) == ("Hm.", "No. Sorry.")
    called = [(event.call.name, event.call.arguments) for event in events if isinstance(event, ToolCalled)]
    assert called == [("one", '{"a": 1}'), ("two", '{"a": 1}')]


async def test_provider_data_is_storable_even_in_its_keys():
    delta = chunk("stop", reasoning_details=[{"a\0": ["b\0"]}])
    async with server_that_writes(f"data: {delta}\n\n") as at:
        [closed] = [event for event in await events_of(ask(at)) if isinstance(event, PartClosed)]
    assert closed.provider_data["reasoning_details"] == [{"a\ufffd": ["b\ufffd"]}]


async def test_a_login_in_the_url_is_sent_as_basic_authentication(fake):
    fake.key = None
    await events_of(ask(Endpoint("work", "compatible", fake.openai_url.replace("//", "//me:pw@"), "key")))
    assert fake.requests[0].headers["Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize("model_id", ["gpt-4o", "gpt-6.2-sol", "o3", "model-a"])
async def test_both_readers_send_the_same_request_and_count_the_same(fake, model_id, monkeypatch):
    request = ModelRequest(model_id, [{"role": "user", "content": "One two three"}], {"max_tokens": 50})
    usages = []
    for reader in (LEAN, LITELLM):
        monkeypatch.setattr(remote, "reader_for", lambda *_, reader=reader: reader)
        fake.script(Reply("Very well.", cached_tokens=1))
        *_, finished = await events_of(RemoteProvider(endpoint_at(fake, "openai"), 60).stream(request))
        usages.append(finished.usage.model_dump())
    assert fake.requests[0].body == fake.requests[1].body
    assert usages[0] == pytest.approx(usages[1])


@pytest.mark.parametrize("input_tokens", [272_000, 272_001])
async def test_a_long_prompt_costs_what_litellm_says(input_tokens):
    await warm_up()
    import litellm

    usage = Usage(
        input_tokens=input_tokens, output_tokens=500, cache_read_tokens=9000, cache_write_tokens=700
    )
    counts = {"prompt_tokens": input_tokens, "completion_tokens": 500}
    cached = {"cache_read_input_tokens": 9000, "cache_creation_input_tokens": 700}
    theirs = litellm.cost_per_token("gpt-6.2-sol", **counts, **cached)
    assert cost_by(facts_of("openai", "gpt-6.2-sol"), usage) == pytest.approx(sum(theirs))
