"""What holds for every format."""

import gzip
import json
import random
import tracemalloc

import pytest

from conversations.core.errors import TooLarge
from conversations.formats.chats import records
from conversations.formats.chats.json_text import storable_pieces
from conversations.formats.chats.reading import Input, read_chats
from tests.formats.chats.exports import chatgpt, frame_id, gpt_node, said, tea, xs_store
from tests.formats.chats.support import PNG, Files, encoded, lines, outline, read, read_files, zipped

each_format = pytest.mark.parametrize("name", tea())
DEPTH = 10_000


@each_format
def test_how_a_file_was_saved_makes_no_difference(name):
    record = tea("Thé?")[name]
    clean = read([record]).chat
    assert outline(clean) == ["Thé?", " Yes.*"]
    pretty = json.dumps([record], indent=2, ensure_ascii=False, sort_keys=True).encode()
    for contents in (
        {"a.json": record},
        {"renamed.txt": b"\xef\xbb\xbf\r\n" + pretty.replace(b"\n", b"\r\n\r\n")},
        {"a.jsonl": b"\n" + encoded(record) + b"\r\n \r\n"},
        {"a.gz": gzip.compress(pretty)},
        {"no-suffix": zipped({"folder/a.json": pretty, "__MACOSX/folder/._a.json": b"\0\5"})},
        {"outer.zip": zipped({"inner.zip": zipped({"a.json": pretty})})},
    ):
        assert read_files(contents).chat == clean


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.json": data})])
def test_utf_16_with_a_bom_reads_as_utf_8_does(encoding, pack):
    # Long enough to come in several pieces, of which some end between the halves of a pair.
    text = "".join(json.dumps(each, ensure_ascii=False) + "\r\n" for each in tea("é🌳" * 20_000).values())
    clean, saved = read(text.encode()), read(pack(f"\ufeff{text}".encode(encoding)))
    assert (len(saved.chats), saved.skipped) == (len(tea()), [])
    assert saved.chats == clean.chats


@each_format
def test_nul_and_lone_surrogates_are_replaced(name):
    chat = read([tea("a\0b\ud83dc\ude00\U0001f600\\u0000")[name]]).chat
    assert outline(chat)[0] == "a\ufffdb\ufffdc\ufffd\U0001f600\\u0000"


def test_escapes_survive_a_cut_at_any_byte():
    written = json.dumps("\\\0\U0001f600\\ud83d\ud83d\\\\\ud83d\U0001f600\\u0000\n").encode()
    expected = "\\\ufffd\U0001f600\\ud83d\ufffd\\\\\ufffd\U0001f600\\u0000\n"
    for size in range(1, len(written)):
        pieces = (written[start : start + size] for start in range(0, len(written), size))
        assert json.loads(b"".join(storable_pieces(pieces))) == expected


def test_formats_can_be_mixed_in_one_file():
    reading = read(lines(*tea().values()))
    assert list(map(outline, reading.chats)) == [["Tea?", " Yes.*"]] * len(tea())
    assert [found.chat.id for found in reading.found if found.is_native] == [tea()["coppice"]["id"]]


def test_joined_files_may_each_have_a_bom():
    reading = read(lines(*(b"\xef\xbb\xbf" + encoded({"messages": said(text)}) for text in "AB")))
    assert (list(map(outline, reading.chats)), reading.skipped) == ([["A*"], ["B*"]], [])


def test_a_short_id_does_not_join_unrelated_conversations():
    one, other = read([{**tea(question)["chatgpt"], "id": "1"} for question in ("Tea?", "Coffee?")]).chats
    assert one.id != other.id


@pytest.mark.parametrize(
    "damaged",
    [b'{"messages": [{"ro', b"Oops", b'{"a": 1}', b'{"messages": [{"role": "user", "content": "\xe9"}]}'],
)
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_damaged_line_is_named_and_the_others_are_read(damaged, position):
    good = [{"messages": said(text)} for text in "AB"]
    reading = read(lines(*good[:position], damaged, *good[position:]))
    assert list(map(outline, reading.chats)) == [["A*"], ["B*"]]
    assert [each.place for each in reading.skipped] == [f"chats.json, line {position + 1}"]


def test_a_file_that_was_cut_short_gives_what_came_before():
    reading = read(encoded([chatgpt(), chatgpt(number=2)])[:-20])
    [skipped] = reading.skipped
    assert len(reading.chats) == 1
    assert "cut short after record 1" in skipped.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "no conversations"),
        ([], "no conversations"),
        ({"format": "coppice", "version": 1, "conversations": []}, "no conversations"),
        ({"format": "coppice", "version": 3, "conversations": [{"new": 1}]}, "version 3"),
        ({"name": "package"}, "not a chat export"),
        (list(range(1000)), "not a chat export"),
        (b"name,age\nAda,36\n", "not JSON"),
        ("name,age\nAda,36\n".encode("utf-16"), "not JSON"),
        (json.dumps(said("Tea?")).encode("utf-16")[:-9], "cut short"),
        (b'[{"role": "user", "content": "Th\xe9?"}]', "is not UTF-8"),
        (b'[{"role": "user", "content": "\xed\xa0\x80"}]', "is not UTF-8"),
        (b'[{"role": "user",}]', "is not valid JSON."),
        (b"[" + b"9" * 5000 + b", 1]", "is not valid JSON."),
        (b"[" + b"9" * 5000, "cut short"),
        (b"<html></html>", "web page"),
        (PNG, "PNG"),
        (zipped({}), "empty"),
        (zipped({"a.json": [chatgpt()]})[:-30], "damaged or cut short"),
        (zipped({f"{n}.txt": b"Hello" for n in range(50)}), "50 files in it are not chat exports"),
        (gzip.compress(encoded([chatgpt()]))[:30], "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_export_gets_one_message_naming_the_cause(content, cause):
    reading = read(content)
    [skipped] = reading.skipped
    assert cause in skipped.reason
    assert reading.chats == []


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda data: zipped({"a.json": data}),
        lambda data: zipped({"a.zip": zipped({"a.json": data})}),
    ],
)
def test_the_limit_is_on_unpacked_bytes(pack):
    data = encoded([chatgpt()]) + b" " * 500_000
    assert read(pack(data), most_bytes=len(data)).chat
    with pytest.raises(TooLarge, match="COPPICE_MAX_IMPORT_BYTES"):
        read(pack(data), most_bytes=len(data) - 1)


def test_one_oversized_record_is_stepped_over(monkeypatch):
    monkeypatch.setattr(records, "MOST_RECORD_BYTES", 200_000)
    reading = read([{"messages": said(*["x" * 1000] * 500)}, {"messages": said("Small")}])
    assert list(map(outline, reading.chats)) == [["Small*"]]
    assert ["too large" in each.reason for each in reading.skipped] == [True]


@pytest.mark.parametrize("wrap", [list, lambda messages: {"messages": messages}], ids=["list", "object"])
def test_a_conversation_far_past_the_limit_on_turns_gets_one_message(wrap):
    reading = read([wrap(said(*"x" * 10_001))], most_turns=100)
    refusal = "It has 10,001 messages. A conversation holds at most 100 turns (COPPICE_MAX_TURNS)."
    assert (len(reading.chats), [each.reason for each in reading.skipped]) == (0, [refusal])


def test_a_long_list_of_something_else_is_not_taken_for_messages():
    [skipped] = read({"readings": list(range(10_001))}, most_turns=100).skipped
    assert "not a chat export" in skipped.reason


def test_memory_stays_flat_while_progress_rises(tmp_path):
    (path := tmp_path / "big.json").write_bytes(encoded([tea("x" * 100_000)["chatgpt"]] * 400))
    progress = []
    tracemalloc.start()
    try:
        outcomes = read_chats(
            [Input("big.json", path)], Files(), most_bytes=10**9, most_turns=2, on_progress=progress.append
        )
        count = sum(1 for _ in outcomes)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 400
    assert peak < path.stat().st_size / 3
    assert progress == sorted(progress)
    assert (len(progress) > 100, progress[-1]) == (True, 1)


def nested(message, key):
    """`json.dumps` would recurse."""
    opened = (encoded(message(n)).removesuffix(b"}") + b', "%s": [' % key for n in range(DEPTH))
    return b"".join(opened) + b"]}" * DEPTH


@pytest.mark.parametrize(
    "contents",
    [
        lambda: {"a": [chatgpt({str(n): gpt_node(str(n - 1), "user", "x") for n in reversed(range(DEPTH))})]},
        lambda: {"a": nested(lambda n: {"message_id": n, "role": "prompter", "text": "x"}, b"replies")},
        lambda: {
            "a": b'{"conversationId": "c", "messages": [%s]}'
            % nested(lambda n: {"messageId": n, "isCreatedByUser": True, "text": "x"}, b"children")
        },
        lambda: xs_store(*(("x", {"continues": frame_id(n)}) for n in range(DEPTH))),
    ],
    ids=["chatgpt", "oasst", "librechat", "xs"],
)
def test_a_very_deep_tree(contents):
    turns = read_files(contents()).chat.turns
    assert len(turns) == DEPTH
    assert [turn.parent for turn in turns[1:]] == [turn.id for turn in turns[:-1]]


def holders_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from holders_in(value[key])


@each_format
def test_a_value_of_the_wrong_type_never_costs_the_next_record(name):
    chance = random.Random(name)
    for _ in range(60):
        record = json.loads(encoded(tea()[name]))
        holder, key = chance.choice(list(holders_in(record)))
        holder[key] = chance.choice(
            [None, True, -1, 10**30, 1.5, "", "q", [], [[]], [None], {}, {"type": []}]
        )
        assert ["Next*"] in map(outline, read([record, {"messages": said("Next")}]).chats)
