import json
from datetime import UTC, datetime

import pytest

from coppice import File, Message, Reasoning, Text, Thread, ToolCall, ToolResult

TIME = "2026-03-01T10:00:00.000Z"
CALL, RESULT = ToolCall("c1", "girth", {"tree": "oak"}), ToolResult("c1", "No tape", is_error=True)


def with_block(block):
    return {"messages": [{"type": "user", "content": [block]}]}


def test_a_thread_is_a_sequence_whose_copies_are_independent():
    thread = Thread(["a"]).assistant("b").user("c")
    assert [(message.role, message.text) for message in thread] == [
        ("user", "a"),
        ("assistant", "b"),
        ("user", "c"),
    ]
    assert [len(thread.tail(count)) for count in (0, 2, 4, 9)] == [0, 2, 3, 3]
    assert thread.tail(1)[0] is thread[-1]
    assert thread.filter("user") == thread[::2] == Thread(["a", "c"]) != thread
    copy = thread[:].user("d")
    assert (len(thread.clear()), len(copy)) == (0, 4)
    assert copy.id != thread.id


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda: Thread("hello"), TypeError, "list of messages"),
        (lambda: Thread().filter("users"), ValueError, "not 'users'"),
        (lambda: Thread().tail(-1), ValueError, "negative"),
        (lambda: Thread().user(b"bytes"), TypeError, "not bytes"),
        (lambda: File("leaf.png"), TypeError, "from_path"),
    ],
)
def test_misuse_is_named(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse()


def test_json_keeps_every_part_and_where_each_turn_ends():
    files = [File(bytes([255, 0]), name) for name in ("a.png", "b.pdf", "c.wav", "d.mp4", "e")]
    thread = Thread([Message.user("Look", *files), Message("note", ["Aside"], metadata={"mine": {"a": 1}})])
    thread.assistant(Reasoning("Hm"), "First", CALL, RESULT, "Then")
    thread.assistant(CALL, RESULT).append(Message("assistant", ["Cut"], status="failed", model="a/b"))
    written = thread.to_json()
    read = Thread.from_json(json.dumps(written))
    assert (read, read.to_json()) == (thread, written)
    assert Thread.from_json(json.dumps([written])) == thread
    assert Thread.from_json("\ufeff" + json.dumps(written)) == thread
    assert (read[1].metadata, read[-1].status, read[-1].model) == ({"mine": {"a": 1}}, "failed", "a/b")
    blocks = written["messages"][0]["content"]
    assert [block["type"] for block in blocks] == ["text", "image", "document", "audio", "video", "document"]
    assert blocks[1]["source"] == {"type": "base64", "data": "/wA="}


def test_a_reply_is_written_as_the_formats_own_messages():
    time = datetime(2026, 3, 1, 10, tzinfo=UTC)
    written = Thread([Message("assistant", [CALL, RESULT, "Done"], id="m", created_at=time)]).to_json()
    assert written.keys() == {"id", "messages", "createdAt", "updatedAt"}
    del written["messages"][0]["metadata"]
    calls = [{"toolCallId": "c1", "toolName": "girth", "arguments": {"tree": "oak"}}]
    results = [{"toolCallId": "c1", "result": "No tape", "isError": True}]
    assert written["messages"] == [
        {"id": "m", "type": "assistant", "content": [], "timestamp": TIME, "toolCalls": calls},
        {"id": "m-1", "type": "tool_result", "content": [], "timestamp": TIME, "results": results},
        {"id": "m-2", "type": "assistant", "content": [{"type": "text", "text": "Done"}], "timestamp": TIME},
    ]


def test_another_programs_tool_loop_is_read_as_one_reply():
    calls = [{"toolCallId": "c1", "toolName": "girth", "arguments": {"tree": "oak"}}]
    messages = [
        {"id": "a", "type": "assistant", "content": [], "toolCalls": calls, "metadata": {"openai": {"x": 1}}},
        {
            "id": "b",
            "type": "tool_result",
            "content": [],
            "results": [{"toolCallId": "c1", "result": {"m": 3}}],
        },
        {"id": "c", "type": "assistant", "content": "Three metres."},
        {"id": "d", "type": "assistant", "content": "Anything else?"},
    ]
    reply, after = Thread.from_json({"id": "t", "messages": messages})
    assert reply.parts == (CALL, ToolResult("c1", '{"m": 3}'), Text("Three metres."))
    assert (reply.id, reply.metadata, after.id) == ("a", {"openai": {"x": 1}}, "d")


@pytest.mark.parametrize("data", [{"1": 2, "0": 1}, {"type": "Buffer", "data": [1, 2]}, [1, 2], "AQI="])
def test_bytes_are_read_in_each_of_their_forms(data):
    block = {"type": "image", "source": {"type": "bytes", "data": data}, "mimeType": "image/png"}
    assert Thread.from_json(with_block(block))[0].files == [File(bytes([1, 2]), "image.png")]


def test_a_file_at_an_address_becomes_a_link(fake):
    block = {"type": "image", "source": {"type": "url", "url": f"{fake.url}/a.png"}}
    assert Thread.from_json(with_block(block))[0].text == f"[image]({fake.url}/a.png)"
    assert fake.paths == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not an object"),
        ({}, "messages: Field required"),
        ({"messages": [{"type": "system", "content": "x"}]}, "messages.0.type"),
        (with_block({"type": "hologram"}), "hologram"),
        (with_block({"type": "audio", "data": {"5": 1}}), "neither base64 nor"),
        (with_block({"type": "audio", "data": [256]}), "messages.0.content.0"),
    ],
)
def test_what_is_not_thread_json_is_refused_with_its_place(data, cause):
    with pytest.raises(ValueError, match=cause):
        Thread.from_json(data)
