"""The cases of the HTML standard's "Interpreting an event stream", and of its web platform tests."""

import pytest

from conversations.providers import chunks
from conversations.providers.chunks import DONE, TOO_LARGE, UNREADABLE, ChunkParser
from conversations.providers.sse import EventParser

BOM = b"\xef\xbb\xbf"
CASES = {
    "lines of data": (b"data: oak\ndata: +2\ndata: 10\n\n", [b"oak\n+2\n10"]),
    "a comment, ids": (
        b": hi\n\ndata: one\nid: 1\n\ndata:two\nid\n\ndata:  three\n\n",
        [b"one", b"two", b" three"],
    ),
    "empty data": (b"data\n\ndata\ndata\n\ndata:", [b"", b"\n"]),
    "one space goes": (b"data:test\n\ndata: test\n\ndata:\ttest\n\n", [b"test", b"test", b"\ttest"]),
    "each line end": (b"data:a\r\ndata\ndata:b\r\n\r", [b"a\n\nb"]),
    "CR alone": (b"data:a\r\rdata:b\r\r", [b"a", b"b"]),
    "LF then CR is two": (b"data:a\n\rdata:b\n\n", [b"a", b"b"]),
    "only the first mark goes": (BOM + b"data:1\n\n" + BOM + b"data:2\n\ndata:3\n\n", [b"1", b"3"]),
    "two marks": (BOM * 2 + b"data:1\n\ndata:2\n\n", [b"2"]),
    "unknown fields": (b"data:a\n data\ndata\nx:y\njust\n:c\ndata:b\n\n", [b"a\n\nb"]),
    "exact names": (
        b"data:\0\ndata:  2\rData:1\ndata\0:2\ndata:1\r\0data:4\nda-ta:3\r\n\r\n",
        [b"\0\n 2\n1"],
    ),
    "colons in data": (b"data::a: b\n\n", [b":a: b"]),
    "retry": (b"retry: 10\n\nretry: x\ndata: a\n\n", [b"a"]),
    "no other line ends": (
        "data:a\u2028\x85\x0b\x0c\x1cb\n\n".encode(),
        ["a\u2028\x85\x0b\x0c\x1cb".encode()],
    ),
    "an unfinished event": (b"data:a\n\ndata:b\n", [b"a"]),
}


def splits_of(whole):
    yield [bytes([byte]) for byte in whole]
    yield from ([whole[:at], whole[at:]] for at in range(len(whole) + 1))


def fed(parser, pieces):
    return [each for piece in pieces for each in parser.feed(piece)]


@pytest.mark.parametrize(("stream", "data"), CASES.values(), ids=CASES)
def test_the_standards_cases_however_they_are_split(stream, data):
    for pieces in splits_of(stream):
        assert fed(EventParser(), pieces) == [(b"", each) for each in data]


def test_a_name_holds_for_one_event():
    stream = b"event: a\ndata: 1\n\ndata: 2\n\nevent: lost\n\ndata: 3\n\ndata: 4\nevent: b\nevent: c\n\n"
    assert EventParser().feed(stream) == [(b"a", b"1"), (b"", b"2"), (b"", b"3"), (b"c", b"4")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BOM + b'data: {"a":\rdata: 1}\r\rdata: [DONE]\r\r', [{"a": 1}, DONE]),
        (b'data: null\n\ndata: ping\n\ndata:\n\nevent: ping\ndata: {x\n\ndata: {"a": 1}', [{"a": 1}]),
        (b'data: {"a": 1}\ndata: {"a": 2}\n', [{"a": 1}, {"a": 2}]),
        (b'data: {"a"\n\ndata: {"a"', [UNREADABLE]),
        (BOM + b'\n\n{\n\n"a": 1}', [{"a": 1}]),
        (b'{"a": ', []),
    ],
)
def test_chunks_are_the_same_however_they_are_split(body, expected):
    for pieces in splits_of(body):
        parser = ChunkParser()
        assert fed(parser, pieces) + parser.finish() == expected


@pytest.mark.parametrize(("start", "more"), [(b"data: ", b"x"), (b"data: {\n", b"data: x\n"), (b"{", b" ")])
def test_an_event_with_no_end_is_refused(monkeypatch, start, more):
    monkeypatch.setattr(chunks, "LONGEST_EVENT_BYTES", 100)
    assert TOO_LARGE in fed(ChunkParser(), [start, *[more] * 101])


def test_keep_alives_do_not_add_up_to_a_long_event(monkeypatch):
    monkeypatch.setattr(chunks, "LONGEST_EVENT_BYTES", 100)
    assert fed(ChunkParser(), [b": still here\n\n"] * 100) == []
