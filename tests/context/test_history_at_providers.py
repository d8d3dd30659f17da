"""Histories go through LiteLLM to a fake that refuses what real providers refuse."""

import json
import random
from collections.abc import Iterator

import pytest

from conversations.context.past import PastTurn
from conversations.context.tool_history import CANCELLED
from conversations.core.errors import FailureKind
from conversations.core.parts import Text, dump_parts, load_parts
from conversations.core.requests import Sampling
from tests.context.histories import Chat, user
from tests.fake_provider import Call, FakeProvider, Reply

GPT, CLAUDE, GEMINI = "openai gpt-4o", "anthropic claude-haiku-4-5", "gemini gemini-flash-latest"
SIGNING = [CLAUDE, "anthropic claude-sonnet-5-5", GEMINI, "openrouter maker/model"]
MODELS = [
    *SIGNING,
    GPT,
    "openai gpt-6.2-sol",
    "openai gpt-audio",
    "gemini gemini-2.5-flash",
    "compatible text-only",
    "compatible deepseek-v4",
    "ollama mistral",
]
THINKING = Sampling(reasoning_effort="high")


@pytest.fixture
def chat() -> Iterator[Chat]:
    with FakeProvider() as fake:
        yield Chat(fake)
        assert [(request.model, request.refused) for request in fake.requests if request.refused] == []


def signatures_in(request, fake):
    body = json.dumps(request.body)
    return {signature for issued in fake.signatures.values() for signature in issued if signature in body}


@pytest.mark.parametrize("model", [GPT, CLAUDE, GEMINI])
async def test_a_call_that_was_stopped_gets_a_cancelled_result(chat, model):
    chat.fake.script(Reply(calls=[Call("add")]))
    stopped = await chat.reply(model, [user("Add")], stop_after=1)
    await chat.reply(model, [user("Add"), stopped, user("Never mind")], sampling=THINKING)
    assert (chat.fake.requests[-1].tool_results, chat.error) == ([CANCELLED], None)


@pytest.mark.parametrize("model", [GPT, CLAUDE, GEMINI])
@pytest.mark.parametrize(
    ("ending", "failure"), [("error_event", FailureKind.CUT_STREAM), ("login_page", FailureKind.BAD_RESPONSE)]
)
async def test_a_failed_reply_is_not_sent_next_time(chat, model, ending, failure):
    chat.fake.script(Reply("Half an", ending=ending))
    failed = await chat.reply(model, [user("One")])
    assert chat.error.kind == failure
    await chat.reply(model, [user("One"), failed, user("Two")])
    assert chat.fake.requests[-1].messages[1:] == [("user", "One\n\nTwo")]


@pytest.mark.parametrize("first", SIGNING)
@pytest.mark.parametrize("second", [GPT, "anthropic claude-opus-4-5", "gemini gemini-2.5-flash"])
async def test_signatures_go_back_only_to_their_maker(chat, first, second):
    chat.fake.script(Reply(reasoning="I should add.", calls=[Call("add", id="f.x:0"), Call("add")]))
    reply = await chat.reply(first, [user("Add")], sampling=THINKING)
    assert signatures_in(chat.fake.requests[1], chat.fake)
    await chat.reply(second, [user("Add"), reply, user("Again")], sampling=THINKING)
    switched = chat.fake.requests[2]
    assert len(switched.tool_results) == 2
    assert bool(signatures_in(switched, chat.fake)) == (first.split()[0] == second.split()[0] == "anthropic")


async def test_geminis_signature_on_its_text_goes_back(chat):
    chat.fake.script(Reply("Yes.", reasoning="Hm."))
    await chat.reply(GEMINI, [user("One"), await chat.reply(GEMINI, [user("One")]), user("Two")])
    assert len(signatures_in(chat.fake.requests[1], chat.fake)) == 1


@pytest.mark.parametrize(
    ("model", "media"),
    [
        (GPT, ["image/png", "application/pdf"]),
        ("openai gpt-audio", ["audio/mpeg"]),
        (CLAUDE, ["image/png", "application/pdf"]),
        (GEMINI, ["image/png", "application/pdf", "audio/mpeg", "video/mp4"]),
        ("compatible text-only", []),
    ],
)
async def test_each_model_gets_the_media_that_it_takes(chat, model, media):
    await chat.reply(model, [user(*some_files(chat.files)[:4])])
    assert (chat.fake.requests[0].media, len(chat.notices)) == (media, 4 - len(media))


async def test_a_text_only_model_gets_a_placeholder_and_the_user_is_told(chat):
    await chat.reply("compatible text-only", [user(chat.files.photo(), "What is this?")])
    assert "photo.png was not sent" in chat.fake.requests[0].last_user_text
    assert chat.notices == ["photo.png was not sent: this model does not take images."]


async def test_siblings_and_later_turns_share_marked_prefixes(chat):
    def marks(request):
        messages = request.body["messages"]
        return [index for index, message in enumerate(messages) if "cache_control" in message["content"][-1]]

    path = [user("One"), PastTurn("assistant", "complete", [Text(text="Two")]), user("Three")]
    chat.fake.script(Reply(calls=[Call("add")]))
    await chat.reply(CLAUDE, path)
    first, second = chat.fake.requests
    assert (marks(first), marks(second)) == ([0, 1, 2], [1, 2, 4])
    assert "cache_control" in first.body["system"][-1]


@pytest.mark.parametrize("seed", range(12))
async def test_no_random_history_is_refused(chat, seed):
    chance = random.Random(seed)
    given = []

    def respond(request):
        given.append(random_reply(chance, with_calls=bool(request.tools)))
        return given[-1]

    chat.fake.respond = respond
    files, path, model = some_files(chat.files), [], chance.choice(MODELS)
    makers: dict[str, str] = {}
    for _ in range(20):
        if chance.random() < 0.85:
            attached = chance.sample(files, chance.choice([0, 0, 1, 3]))
            said = user(*attached, chance.choice(["Hello", "And then?", " "]))
            path.append(PastTurn(chance.choice(["user", "user", "note"]), "complete", said.parts))
        model = chance.choice(MODELS) if chance.random() < 0.4 else model
        maker = "anthropic" if model.startswith("anthropic") else model
        sampling = Sampling(
            temperature=chance.choice([None, 0.2, 1.7]),
            max_tokens=chance.choice([None, 50]),
            reasoning_effort=chance.choice([None, "low", "high"]),
        )
        sent = [turn for turn in path if chance.random() < 0.8] if chance.random() < 0.4 else path
        before = len(chat.fake.requests)
        stop_after = chance.choice([None, chance.randint(1, 12)])
        reply = await chat.reply(
            model, sent, sampling=sampling, tool_cycles=chance.randint(0, 3), stop_after=stop_after
        )
        if chat.error:
            assert chat.error.kind == failure_of(given[-1], model), chat.error
        makers = dict.fromkeys(set().union(*chat.fake.signatures.values()), maker) | makers
        for request in chat.fake.requests[before:]:
            assert {makers[signature] for signature in signatures_in(request, chat.fake)} <= {maker}
        path.append(PastTurn(reply.role, reply.status, load_parts(dump_parts(reply.parts))))
    assert any(request.tool_results for request in chat.fake.requests)


def some_files(files):
    return [
        files.photo(),
        files.add("paper.pdf", "pdf", "application/pdf", text="A paper.", pages=2),
        files.add("song.mp3", "audio", "audio/mpeg"),
        files.add("film.mp4", "video", "video/mp4"),
        files.add("dance.gif", "image", "image/gif"),
        files.add("locked.pdf", "pdf", "application/pdf"),
        files.add("notes.txt", "text", "text/plain", text="Some notes."),
        files.add("empty.txt", "text", "text/plain", b""),
        files.add("all.zip", "other", "application/zip"),
    ]


def random_reply(chance, with_calls):
    calls = [
        Call(
            chance.choice(["add", "add", "made.up tool"]),
            chance.choice([{"a": 1}, {"a": "é"}, {"a": [1]}, "", "", '{"a": "cut', "[1]"]),
            chance.choice([None, None, "same", "functions.add:0", "x" * 70]),
        )
        for _ in range(chance.choice([0, 1, 1, 3]) if with_calls else 0)
    ]
    return Reply(
        chance.choice(["", "\n\n", "Here it is.", "<think>Hm.</think>So."]),
        reasoning=chance.choice(["", "Let me think."]),
        redacted_reasoning=chance.random() < 0.15,
        calls=calls,
        finish=chance.choice([*["stop"] * 10, "length", "content_filter"]),
        ending=chance.choice([*[None] * 15, "cut", "error_event"]),
        status=chance.choice([*[None] * 20, 503]),
    )


def failure_of(reply, model):
    """The only one that this reply excuses."""
    if reply.status or reply.ending:
        return FailureKind.OVERLOADED if reply.status else FailureKind.CUT_STREAM
    is_malformed = any(call.arguments in ('{"a": "cut', "[1]") for call in reply.calls)
    return FailureKind.BAD_RESPONSE if is_malformed and model.startswith("gemini") else None
