import io
import json
import random
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult, files_of, text_of
from conversations.core.vocabulary import Role, Status
from conversations.formats.chats import native
from conversations.formats.chats.chat import Chat, ChatLabel, ChatSource, ChatTurn
from conversations.formats.chats.writers import openai as write_openai
from conversations.formats.chats.writers import openwebui as write_openwebui
from conversations.formats.chats.writers import upp as write_upp
from conversations.formats.chats.writers import xs as write_xs
from tests.formats.chats.exports import upp_message, uuid
from tests.formats.chats.support import PNG, Files, outline, read, read_files

START = datetime(2025, 6, 1, tzinfo=UTC)
TEXTS = [
    "Tea?",
    " ",
    "two\r\nlines\n",
    "\ufeff😀\u2028",
    '"\\u0000',
    "[]",
    '<details type="reasoning">x</details>',
]
CONTENTS = [PNG, b"%PDF-1.4", b"RIFF\xff", b"\0\1\2\3", "Notés".encode()]
WRITERS = {"upp": write_upp, "openwebui": write_openwebui, "coppice": native}


def written(writer, chats, files):
    writer.write(chats, files, out := io.BytesIO())
    return out.getvalue()


def exported(name, chats, files):
    if name == "xs":
        return dict(write_xs.pieces(chats, files))
    return {"export.json": written(WRITERS[name], chats, files)}


def random_parts(chance, role, files):
    parts = []
    if role == Role.ASSISTANT:
        for cycle in range(chance.choice([0, 0, 1, 2])):
            ids = [f"c{cycle}{n}" for n in range(chance.randint(1, 2))]
            parts += [Reasoning(text=chance.choice(TEXTS))] * chance.randint(0, 1)
            parts += [ToolCall(id=each, name="add", arguments='{"a": "é"}') for each in ids]
            parts += [
                ToolResult(call_id=each, text=chance.choice(["", *TEXTS]), is_error=chance.random() < 0.3)
                for each in reversed(ids)
            ]
    if chance.random() < 0.9:
        parts.append(Text(text=chance.choice(TEXTS)))
    if chance.random() < 0.2:
        parts.append(files.keep("a file", chance.choice(CONTENTS)))
    return parts


def random_chat(chance, number, files):
    turns = []
    for index in range(chance.randint(1, 25)):
        role, earlier = chance.choice(list(Role)), [turn.id for turn in turns]
        turn = ChatTurn(
            id=f"t{index}",
            parent=chance.choice([None, *earlier, *earlier[-1:] * 5]),
            role=role,
            parts=random_parts(chance, role, files),
            created_at=chance.choice([None, START + timedelta(seconds=chance.randint(0, 9))]),
            starred=chance.random() < 0.2,
        )
        if role == Role.ASSISTANT:
            turn.model = chance.choice(["openai/a", "b"])
            turn.status, turn.error = chance.choice(
                [(Status.COMPLETE, ""), (Status.STOPPED, ""), (Status.FAILED, "Oops")]
            )
        elif earlier and chance.random() < 0.2:
            turn.sources = [ChatSource(turn=chance.choice(earlier), turn_count=1)]
        turns.append(turn)
    leaves = sorted({turn.id for turn in turns} - {turn.parent for turn in turns})
    labels = [ChatLabel(tip=chance.choice(leaves), name="Best", is_main=True)]
    return Chat(
        id=f"chat {number}",
        title=f"Chat {number}",
        model="openai/a",
        system_prompt="Be brief.",
        turns=turns,
        selected=chance.choice(leaves),
        labels=labels,
    )


def small_chat(files):
    work = [
        Reasoning(text="1 < 2"),
        ToolCall(id="c", name="add", arguments='{"a": 1'),
        ToolResult(call_id="c", text="2"),
        Text(text="Two."),
    ]
    turns = [
        ChatTurn(
            id="q",
            parent=None,
            role="user",
            parts=[Text(text="Sum?"), files.keep("a.png", PNG)],
            created_at=START,
        ),
        ChatTurn(id="a", parent="q", role="assistant", parts=work, created_at=START - timedelta(days=1)),
        ChatTurn(id="b", parent="q", role="assistant", parts=[Text(text="No.")], created_at=START),
    ]
    return Chat(id="sums", system_prompt="Be brief.", turns=turns, selected="a")


@pytest.mark.parametrize("name", ["upp", "xs", "openwebui", "coppice"])
@pytest.mark.parametrize("seed", range(15))
def test_a_round_trip_keeps_the_tree_and_its_text(name, seed):
    chance, files = random.Random(seed), Files()
    chats = [random_chat(chance, number, files) for number in range(4)]
    reading = read_files(exported(name, chats, files))
    assert reading.skipped == []
    assert not any(found.joins_by_turn for found in reading.found)
    for before, after in zip(chats, reading.chats, strict=True):
        assert outline(after) == outline(before)
        assert {turn.id: turn for turn in after.turns} == {turn.id: turn for turn in before.turns}
        for field in ("id", "title", "model", "system_prompt", "selected", "labels"):
            assert getattr(after, field) == getattr(before, field)
    assert reading.files.stored == files.stored


def test_upp_has_a_thread_for_each_leaf_and_they_share_their_message_ids():
    long, short = json.loads(written(write_upp, [small_chat(files := Files())], files))
    assert [message["type"] for message in long["messages"]] == [
        "user",
        "assistant",
        "tool_result",
        "assistant",
    ]
    assert long["messages"][0] == short["messages"][0]
    assert len({each["id"] for each in [long, short, *long["messages"], *short["messages"]]}) == 7
    assert long["messages"][0]["content"][1]["source"] == {"type": "base64", "data": b64encode(PNG).decode()}
    assert long["messages"][1]["toolCalls"] == [
        {"toolCallId": "c", "toolName": "add", "arguments": {"input": '{"a": 1'}}
    ]
    assert long["createdAt"] == "2025-06-01T00:00:00.000Z"


def test_a_thread_that_went_on_in_another_app_comes_back_to_its_tree():
    threads = json.loads(written(write_upp, [small_chat(files := Files())], files))
    threads[0]["messages"].append(upp_message(uuid(1), "user", "Sure?"))
    chat = read(threads).chat
    assert (chat.id, chat.turns[2].parent) == ("sums", "a")
    assert outline(chat) == ["Sum?", " Two.", "  Sure?*", " No."]


def test_a_message_that_open_webui_copied_is_a_new_turn():
    [record] = json.loads(written(write_openwebui, [small_chat(files := Files())], files))
    messages = record["chat"]["history"]["messages"]
    messages["copy"] = {**messages["q"], "id": "copy", "content": "Edited", "childrenIds": []}
    chat = read([record]).chat
    assert {turn.id: text_of(turn.parts) for turn in chat.turns if not turn.parent} == {
        "q": "Sum?",
        "copy": "Edited",
    }


def test_open_webui_gets_consistent_links_and_content_that_stands_alone():
    [record] = json.loads(written(write_openwebui, [small_chat(files := Files())], files))
    history = record["chat"]["history"]
    links = {key: (each["parentId"], each["childrenIds"]) for key, each in history["messages"].items()}
    assert links == {"q": (None, ["a", "b"]), "a": ("q", []), "b": ("q", [])}
    assert (history["currentId"], [each["id"] for each in record["chat"]["messages"]]) == ("a", ["q", "a"])
    del history["messages"]["a"]["output"], history["messages"]["a"]["coppice"]
    reasoning, *others, text = read([record]).chat.turns[1].parts
    assert (reasoning.text, others, text.text.strip()) == (
        "1 < 2",
        small_chat(files).turns[1].parts[1:3],
        "Two.",
    )


def test_xs_frames_sort_after_their_parents_and_name_their_content():
    chat = small_chat(files := Files())
    names = [name for name, _ in write_xs.pieces([chat, chat.model_copy(update={"id": "copy"})], files)]
    assert len(names) == len(set(names))
    contents = exported("xs", [chat], files)
    assert contents == exported("xs", [chat], files)
    frames = list(map(json.loads, contents.pop("frames.jsonl").splitlines()))
    assert [frame["meta"]["role"] for frame in frames] == [
        "user",
        "assistant",
        "user",
        "assistant",
        "assistant",
    ]
    assert all(frame["id"] > frame["meta"]["continues"] for frame in frames[1:])
    assert (len(frames[0]["id"]), int(frames[0]["id"], 36) >> 80) == (25, START.timestamp() * 1000)
    hashes = {b64decode(name.removeprefix("cas/")).decode(): data for name, data in contents.items()}
    assert all(
        named == "sha256-" + b64encode(sha256(data).digest()).decode() for named, data in hashes.items()
    )
    assert hashes[frames[-1]["hash"]] == b"No."


def test_openai_has_a_line_for_each_leaf_without_failed_replies():
    chat = small_chat(files := Files())
    chat.turns[2].status = Status.FAILED
    data = written(write_openai, [chat], files)
    long, short = (json.loads(line)["messages"] for line in data.splitlines())
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64encode(PNG).decode()}"}}
    call = {"id": "c", "type": "function", "function": {"name": "add", "arguments": '{"a": 1'}}
    assert long == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Sum?"}, image]},
        {"role": "assistant", "content": None, "reasoning_content": "1 < 2", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "2"},
        {"role": "assistant", "content": "Two."},
    ]
    assert short == long[:2]


@pytest.mark.parametrize("data", CONTENTS)
def test_a_file_comes_back_from_openai(data):
    files = Files()
    chat = Chat(id="c", turns=[ChatTurn(id="q", parent=None, role="user", parts=[files.keep("a", data)])])
    reading = read(written(write_openai, [chat], files))
    assert list(map(reading.files.data, files_of(reading.chat.turns[0].parts))) == [data]
