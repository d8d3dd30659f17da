"""What a reply holds besides plain text, on both readers."""

import base64
import json

import pytest

from conversations.core.events import Cited, Drew, PartClosed, ToolCalled
from tests.fake_provider import Reply
from tests.providers.calls import DONE, ask, chunk, endpoint_at, events_of, joined

OAK, ASH = "https://example.org/oak", "https://example.org/ash"


def of_type(events, event_type):
    return [event for event in events if isinstance(event, event_type)]


def piece(index, arguments, name=None, call_id=None):
    return {
        "index": index,
        "id": call_id,
        "type": "function",
        "function": {"name": name, "arguments": arguments},
    }


async def test_each_dialects_sources_are_cited(fake, kind):
    fake.script(Reply("Trees.", annotations=[(OAK, "Oak"), (ASH, "Ash")]))
    events = await events_of(ask(endpoint_at(fake, kind)))
    assert (joined(events), of_type(events, Cited)) == ("Trees.", [Cited(OAK, "Oak"), Cited(ASH, "Ash")])


async def test_the_responses_apis_sources_are_cited(fake):
    fake.script(Reply("Trees.", annotations=[(OAK, "Oak")]))
    assert of_type(await events_of(ask(endpoint_at(fake, "openai"), "gpt-5-codex")), Cited) == [
        Cited(OAK, "Oak")
    ]


async def test_a_list_of_sources_is_numbered_and_not_repeated(fake, chat):
    fake.script(Reply("Oak [1] and ash [2].", citations=[OAK, ASH]))
    assert of_type(await events_of(chat()), Cited) == [Cited(OAK, "", 1), Cited(ASH, "", 2)]


async def test_search_results_give_titles_and_odd_sources_are_passed_over(fake):
    lists = {"choices": [], "citations": [7, OAK], "search_results": [{"url": OAK, "title": "Oak"}, None]}
    notes = [{"type": "url_citation", "url_citation": {"url": ASH, "end_index": 0}}, {"type": "file"}, 7]
    fake.script(Reply(body=f"data: {json.dumps(lists)}\n\n" + chunk("stop", content="A", annotations=notes)))
    cited = of_type(await events_of(ask(endpoint_at(fake, "compatible"))), Cited)
    assert cited == [Cited(OAK, "", 2), Cited(OAK, "Oak"), Cited(ASH, "", 1)]


@pytest.mark.parametrize("kind", ["compatible", "openrouter", "gemini"])
@pytest.mark.parametrize("text", ["Here:", ""])
async def test_a_drawn_picture_follows_its_text(fake, kind, text):
    picture = bytes(range(256)) * 1000
    fake.script(Reply(text, images=[picture]))
    events = await events_of(ask(endpoint_at(fake, kind)))
    [drew] = of_type(events, Drew)
    assert drew.url == f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    assert of_type(events, PartClosed) == []
    assert (joined(events[: events.index(drew)]), events[-1].reason) == (text, "stop")


async def test_an_emoji_in_two_chunks_is_one_character(fake, chat):
    calls = [piece(0, '{"a": "\ud83c', "add", "a"), piece(0, '\udf33"}')]
    deltas = [{"content": "A \ud83c"}, {"content": "\udf33!"}, *({"tool_calls": [each]} for each in calls)]
    fake.script(Reply(body="".join(chunk(**each) for each in deltas) + chunk("stop") + DONE))
    events = await events_of(chat())
    assert (joined(events), events[-2].call.arguments) == ("A 🌳!", '{"a": "🌳"}')


A, B = '{"a": 1}', '{"b": {}}'
JOINS = {
    "an empty object first": ([piece(0, "{}", "add", "x"), piece(0, A[:3]), piece(0, A[3:])], [A]),
    "an empty object last": ([piece(0, A, "add", "x"), piece(0, "{}")], [A]),
    "an empty object within": ([piece(0, B[:6], "add", "x"), piece(0, "{}"), piece(0, "}")], [B]),
    "a drifting index": ([piece(0, "", "add", "x"), piece(1, A[:3]), piece(2, A[3:])], [A]),
    "drifting, named again": ([piece(0, A[:3], "add", "x"), piece(1, A[3:], "add", "x")], [A]),
    "an index that falls back": ([piece(0, A, "add", "x"), piece(1, "", "add", "y"), piece(0, B)], [A, B]),
    "one index": ([piece(0, A, "add", "x"), piece(0, B[:2], "add", "y"), piece(0, B[2:])], [A, B]),
    "one id": ([piece(0, A, "add", "x"), piece(1, "", "add", "x"), piece(1, B)], [A, B]),
    "one index and one id": ([piece(0, A, "add", "x"), piece(0, B, "add", "x")], [A, B]),
    "no ids": ([piece(0, "", "add"), piece(1, B, "add"), piece(2, "{}", "add")], ["{}", B, "{}"]),
    "in turns": ([piece(0, "{", "add", "x"), piece(1, "", "add", "y"), piece(0, A[1:]), piece(1, B)], [A, B]),
}


@pytest.mark.parametrize(("pieces", "arguments"), JOINS.values(), ids=JOINS)
async def test_a_calls_pieces_are_joined(fake, chat, pieces, arguments):
    fake.script(Reply(body="".join(chunk(tool_calls=[each]) for each in pieces) + chunk("tool_calls") + DONE))
    called = [(each.call.name, each.call.arguments) for each in of_type(await events_of(chat()), ToolCalled)]
    assert called == [("add", each) for each in arguments]


@pytest.mark.parametrize(
    ("usage", "written"),
    [
        ({"total_tokens": 104}, 101),
        ({"total_tokens": 104, "completion_tokens_details": {"reasoning_tokens": 60}}, 61),
        ({"completion_tokens_details": {"reasoning_tokens": 1}}, 1),
    ],
)
async def test_reasoning_is_counted_once(fake, chat, usage, written):
    fake.script(Reply("Yes.", usage=usage))
    counted = (await events_of(chat()))[-1].usage
    assert (counted.input_tokens, counted.output_tokens) == (3, written)


@pytest.mark.parametrize(
    ("kind", "usage", "cost"),
    [
        ("openrouter", {"cost": 0}, 0),
        ("openrouter", {"cost": 2, "is_byok": False, "cost_details": {"upstream_inference_cost": 2}}, 2),
        ("openrouter", {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ("openrouter", {"cost": 0, "cost_details": {"upstream_inference_cost": 5}}, 5),
        ("compatible", {"cost": 2, "is_byok": False}, 2),
        ("compatible", {"cost": 2}, None),
        ("openrouter", {"cost": -1}, None),
        ("openrouter", {}, None),
    ],
)
async def test_only_what_openrouter_charged_is_billed(fake, kind, usage, cost):
    fake.script(Reply("Yes.", usage=usage))
    *_, finished = await events_of(ask(endpoint_at(fake, kind)))
    assert (finished.usage.cost, finished.is_billed) == (cost, cost is not None)
