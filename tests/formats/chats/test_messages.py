import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult, files_of
from tests.formats.chats.exports import said, uuid
from tests.formats.chats.support import PNG, lines, outline, read, read_files, zipped

TEA, COFFEE = said("Tea?", "Yes."), said("Coffee?")
WORK = [
    ToolCall(id="call_1", name="add", arguments='{"a": 1}'),
    ToolResult(call_id="call_1", text="2"),
    Text(text="Two."),
]


def shared(*messages, **fields):
    return {"conversations": [{"from": speaker, "value": value} for speaker, value in messages], **fields}


@pytest.mark.parametrize("content", [TEA, lines(*TEA), {"messages": TEA}])
def test_one_conversation_in_any_wrapping(content):
    assert outline(read(content).chat) == ["Tea?", " Yes.*"]


@pytest.mark.parametrize(
    "content",
    [
        [TEA, COFFEE],
        lines(TEA, COFFEE),
        [{"messages": TEA}, {"messages": COFFEE}],
        lines({"messages": TEA}, COFFEE),
    ],
)
def test_several_conversations_in_any_wrapping(content):
    assert list(map(outline, read(content).chats)) == [["Tea?", " Yes.*"], ["Coffee?*"]]


def test_an_opening_system_message_is_the_prompt_and_a_later_one_a_note():
    chat = read(
        [{"role": "developer", "content": "Be brief."}, *TEA, {"role": "system", "content": "Now French."}]
    ).chat
    assert (chat.system_prompt, [turn.role for turn in chat.turns]) == (
        "Be brief.",
        ["user", "assistant", "note"],
    )


@pytest.mark.parametrize(
    ("asking", "result"),
    [
        (
            {"tool_calls": [{"id": "call_1", "function": {"name": "add", "arguments": '{"a": 1}'}}]},
            {"role": "tool", "tool_call_id": "call_1"},
        ),
        (
            {"tool_calls": [{"function": {"name": "add", "arguments": {"a": 1}}}], "content": None},
            {"role": "tool"},
        ),
        ({"function_call": {"name": "add", "arguments": '{"a": 1}'}}, {"role": "function", "name": "add"}),
    ],
)
def test_each_dialect_of_tool_call(asking, result):
    messages = [
        {"role": "assistant", "reasoning_content": "Hm.", **asking},
        {**result, "content": "2"},
        {"role": "assistant", "content": "Two."},
    ]
    [reply] = read({"messages": messages}).chat.turns
    assert reply.parts == [Reasoning(text="Hm."), *WORK]


def test_a_repeated_call_id_is_replaced_and_a_stray_result_gets_a_call():
    asking = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "add"}}]}
    result = {"role": "tool", "tool_call_id": "c", "content": "2"}
    [reply] = read([asking, result, asking, result, {**result, "tool_call_id": "stray"}]).chat.turns
    assert (
        [part.id for part in reply.parts[::2]]
        == [part.call_id for part in reply.parts[1::2]]
        == ["c", "call_2", "stray"]
    )


def test_sharegpt_tool_calls():
    record = shared(
        ("function_call", '{"name": "add", "arguments": {"a": 1}}'), ("observation", "2"), ("gpt", "Two.")
    )
    assert read([record]).chat.turns[0].parts == WORK


def test_chosen_and_rejected_are_siblings():
    record = shared(
        ("human", "Tea?"), system="Be brief.", chosen={"from": "gpt", "value": "Yes."}, rejected="No."
    )
    chat = read([record]).chat
    assert (outline(chat), chat.system_prompt) == (["Tea?", " Yes.*", " No."], "Be brief.")


def test_a_bot_with_an_unknown_name_is_the_assistant():
    assert [turn.role for turn in read([shared(("bard", "Hi"), ("human", "Hi"))]).chat.turns] == [
        "assistant",
        "user",
    ]


def test_an_id_that_unrelated_files_share_does_not_join_them():
    records = {
        f"{n}.json": [shared(("human", "Who?"), ("gpt", name), id="identity_0")]
        for n, name in enumerate("ABA")
    }
    one, other, same = read_files(records).found
    assert one.chat.id == same.chat.id != other.chat.id
    assert not one.joins_by_turn


def test_a_new_column_in_a_dataset_does_not_change_its_ids():
    assert read([{"messages": TEA, "score": 1}]).chat.id == read([{"messages": TEA}]).chat.id


@pytest.mark.parametrize(("name", "joins"), [(uuid, True), (str, False)])
def test_only_unique_message_ids_join_files(name, joins):
    [found] = read([{**message, "id": name(n)} for n, message in enumerate(TEA)]).found
    assert (found.joins_by_turn, found.chat.turns[1].id) == (joins, name(1))


def test_listed_images_go_where_their_placeholders_were():
    record = {"messages": said("Hi", "Hello", "<image>Who?"), "images": ["pictures/1.png"]}
    reading = read_files({"set.zip": zipped({"set/data.json": [record], "set/pictures/1.png": PNG})})
    text, image = reading.chat.turns[2].parts
    assert (text, reading.files.data(image)) == (Text(text="Who?"), PNG)


def test_a_path_or_url_is_never_opened(tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(PNG)
    addresses = [str(secret), secret.as_uri(), f"../../../../..{secret}"]
    parts = [{"type": "image_url", "image_url": {"url": address}} for address in addresses]
    reading = read({"messages": said([{"type": "text", "text": "Look"}, *parts]), "images": addresses})
    [turn] = reading.chat.turns
    assert (files_of(turn.parts), reading.files.stored, len(turn.notices)) == ([], {}, 6)


def test_an_unknown_speaker_is_remarked_on():
    chat = read(
        {"conversations": [{"from": "human", "value": "Tea?"}, {"from": "bard", "value": "Yes."}]}
    ).chat
    assert chat.findings.remarks == ["Its unknown speaker “bard” was taken for the model."]
