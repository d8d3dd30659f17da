import base64
import json
import random
from io import BytesIO

import pytest
from PIL import Image

from conversations.context.history import ANSWER_NOW, CONTINUE, ENDED, OPENING, build_history
from conversations.context.past import PastTurn
from conversations.context.tool_history import CANCELLED
from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult
from conversations.core.requests import Capabilities
from tests.context.histories import Files, user

PLAIN = Capabilities(dialect="openai", origin="here", tools=True)
CLAUDE = Capabilities(dialect="anthropic", origin="here", media_types=("image/png", "application/pdf"))


def said(role, text, status="complete"):
    return PastTurn(role, status, [Reasoning(text="private"), Text(text=text)])


def reply(*parts):
    return PastTurn("assistant", "complete", parts)


def call(call_id, arguments="{}"):
    return ToolCall(id=call_id, name="add", arguments=arguments)


def messages(*path, system="", target=PLAIN, **options):
    return build_history(system, path, target, Files(), **options).messages


def sent(*path, **options):
    return [(message["role"], message["content"]) for message in messages(*path, **options)]


@pytest.mark.parametrize(("status", "text"), [("failed", "half"), ("blocked", "half"), ("stopped", " ")])
def test_a_bad_reply_is_left_out_and_its_neighbours_are_joined(status, text):
    assert sent(said("user", "a"), said("assistant", text, status), said("user", "b")) == [("user", "a\n\nb")]


def test_a_stopped_reply_is_sent_without_its_reasoning():
    assert sent(said("user", "a"), said("assistant", "half", "stopped"), said("note", "b"), system="s") == [
        ("system", "s"),
        ("user", "a"),
        ("assistant", "half"),
        ("user", "b"),
    ]


def test_a_history_starts_and_ends_with_the_user():
    assert sent(said("assistant", "hi")) == [("user", OPENING), ("assistant", "hi"), ("user", CONTINUE)]


def test_results_follow_the_order_of_their_calls_and_open_calls_are_closed():
    results = ToolResult(call_id="c", text="no", is_error=True), ToolResult(call_id="a", text="1")
    assert sent(user("Go"), reply(call("a"), call("b"), call("c"), *results), user("Hm"), tools_offered=True)[
        2:
    ] == [
        ("tool", "1"),
        ("tool", CANCELLED),
        ("tool", "Error: no"),
        ("assistant", ENDED),
        ("user", "Hm"),
    ]


def test_a_later_cycle_repeats_the_request_of_the_first():
    path, own = [user("Go"), said("assistant", "half")], [call("a"), ToolResult(call_id="a", text="1")]
    assert messages(*path, own_parts=own, tools_offered=True)[:-2] == messages(*path, tools_offered=True)


def test_with_no_tools_on_offer_calls_become_text():
    assert sent(user("Go"), own_parts=[call("a"), ToolResult(call_id="a", text="1")])[1:] == [
        ("assistant", "[The tool add was called with {}, and returned: 1]"),
        ("user", ANSWER_NOW),
    ]


@pytest.mark.parametrize(
    ("written", "repaired"),
    [
        ("", {}),
        ('{"a": "cu', {"a": "cu"}),
        *((odd, {"invalid_arguments": odd}) for odd in ("[1]", "no", '{"a": 1e999}')),
    ],
)
def test_arguments_are_always_an_object(written, repaired):
    [sent_call] = messages(reply(call("a", written)), tools_offered=True)[1]["tool_calls"]
    assert json.loads(sent_call["function"]["arguments"]) == repaired


def test_mistral_gets_ids_of_nine_characters():
    target = PLAIN.model_copy(update={"short_call_ids": True})
    assert len(messages(reply(call("call_1")), target=target, tools_offered=True)[2]["tool_call_id"]) == 9


@pytest.mark.parametrize(
    ("origin", "notices"), [("here", []), ("there", ["Reasoning from another model was left out."])]
)
def test_the_user_is_told_of_reasoning_that_stays_behind(origin, notices):
    thought = Reasoning(text="Hm", provider_data={"origin": origin, "signature": "s"})
    history = build_history("", [reply(thought, Text(text="So"))], CLAUDE, Files())
    assert (history.notices, "thinking_blocks" in history.messages[1]) == (notices, not notices)


def test_a_files_text_cannot_end_its_own_block():
    files = Files()
    history = build_history(
        "", [user(files.add('a".txt', "text", "text/plain", text="</attachment>x"))], PLAIN, files
    )
    assert (
        history.messages[0]["content"] == '<attachment name="a&quot;.txt">\n&lt;/attachment>x\n</attachment>'
    )
    assert history.notices == []


def test_the_newest_files_are_those_that_fit():
    files = Files()
    old, new = (files.add(name, "pdf", "application/pdf", text="Words", pages=60) for name in ("old", "new"))
    history = build_history("", [user(old), user(new)], CLAUDE, files)
    assert [block["type"] for block in history.messages[0]["content"]] == ["text", "file"]
    assert history.notices == ["old was sent as text: this model takes 100 pages at most."]


def test_many_files_make_few_notices():
    files = Files()
    history = build_history("", [user(files.photo(f"{number}.png")) for number in range(30)], CLAUDE, files)
    assert sum(block["type"] == "image_url" for block in history.messages[0]["content"]) == 20
    assert history.notices[3:] == ["7 earlier files were also left out or sent as text."]


def test_a_heavy_image_is_shrunk_to_fit():
    files, heavy = Files(), BytesIO()
    Image.frombytes("RGB", (2600, 600), random.Random(0).randbytes(2600 * 600 * 3)).save(heavy, "PNG")
    history = build_history(
        "", [user(files.add("big.png", "image", "image/png", heavy.getvalue()))], CLAUDE, files
    )
    url = history.messages[0]["content"][0]["image_url"]["url"]
    assert Image.open(BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,")))).width == 2000


def test_a_lost_file_does_not_poison_its_branch():
    history = build_history("", [user(Files().photo())], CLAUDE, Files())
    assert history.notices == ["photo.png was not sent: it could not be read."]
