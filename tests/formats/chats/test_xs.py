import pytest

from conversations.core.errors import TooLarge
from conversations.core.parts import Text, ToolCall, ToolResult
from conversations.formats.chats.chat import ChatLabel, ChatSource
from tests.formats.chats.exports import frame_id, xs_store
from tests.formats.chats.support import outline, read_files, zipped

BLOCKS = {"content_type": "application/json"}
TEA = [
    ("Tea?", {"role": "user", "head": "tea"}),
    ("Yes.", {"role": "assistant", "continues": frame_id(1)}),
    ("Green?", {"continues": [frame_id(1).upper()], "head": "tea"}),
]


@pytest.mark.parametrize(
    "contents",
    [xs_store(*TEA), xs_store(*TEA, folder="store/"), {"a.zip": zipped(xs_store(*TEA, folder="a/b/"))}],
)
def test_a_folder_or_its_zip_gives_the_tree_times_and_bookmarks(contents):
    chat = read_files(contents).chat
    assert outline(chat) == ["Tea?", " Yes.", " Green?*"]
    assert chat.labels == [ChatLabel(tip=frame_id(3), name="tea")]
    assert round(chat.created_at.timestamp() * 1000) == int(frame_id(1), 36) >> 80


def test_further_parents_become_sources_and_unlinked_frames_stay_apart():
    store = xs_store(
        *TEA[:2],
        ("Coffee?", {"continues": []}),
        ("No.", {"role": "assistant", "continues": frame_id(3)}),
        ("Unrelated", {}),
        ("Compare.", {"continues": [frame_id(2), frame_id(4)]}),
    )
    merged, unrelated = read_files(store).chats
    assert outline(merged) == ["Tea?", " Yes.", "  Compare.*", "Coffee?", " No."]
    assert merged.turns[-1].sources == [ChatSource(turn=frame_id(4), turn_count=2)]
    assert outline(unrelated) == ["Unrelated*"]


def test_results_that_the_user_sent_belong_to_the_reply():
    store = xs_store(
        ([{"type": "tool_use", "name": "add", "input": {}}], {"role": "assistant", **BLOCKS}),
        ([{"type": "tool_result", "name": "add", "content": "2"}], {"continues": frame_id(1), **BLOCKS}),
        ("Two.", {"role": "assistant", "continues": frame_id(2)}),
    )
    [reply] = read_files(store).chat.turns
    assert reply.parts == [
        ToolCall(id="call_1", name="add", arguments="{}"),
        ToolResult(call_id="call_1", text="2"),
        Text(text="Two."),
    ]


def test_a_document_is_a_file_even_if_it_is_a_chat_in_json():
    data = b'[{"role": "user", "content": "Hi"}]'
    reading = read_files(xs_store((data, {"type": "document", "document_name": "a.json", **BLOCKS})))
    [file] = reading.chat.turns[0].parts
    assert (file.name, reading.files.data(file)) == ("a.json", data)


def test_frames_without_their_content_are_explained():
    reading = read_files({"frames.jsonl": xs_store(*TEA)["frames.jsonl"]})
    assert (reading.chats, ["cas folder" in each.reason for each in reading.skipped]) == ([], [True])


def test_one_missing_content_keeps_its_place():
    store = {name: data for name, data in xs_store(*TEA).items() if data != b"Tea?"}
    assert outline(read_files(store).chat) == [
        "[Its content is missing or damaged in the export's cas folder.]",
        " Yes.",
        " Green?*",
    ]


def test_a_store_without_turns_is_explained():
    [skipped] = read_files(xs_store()).skipped
    assert "chat.turn" in skipped.reason


def test_content_counts_towards_the_limit_each_time_it_is_named():
    assert read_files(xs_store(*[("x" * 10_000, {})] * 2), most_bytes=100_000).chats
    with pytest.raises(TooLarge, match="COPPICE_MAX_IMPORT_BYTES"):
        read_files(xs_store(*[("x" * 10_000, {})] * 20), most_bytes=100_000)
