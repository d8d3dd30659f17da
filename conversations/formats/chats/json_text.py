"""Readies JSON for its parser: in UTF-8, and with no escape that stands for what no database can store."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

# ijson's parser turns half of a surrogate pair into "?", into another character, or into an error.
# Escaped backslashes and whole pairs are matched only to step over them.
_ESCAPE = re.compile(
    rb"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<unstorable>ud[89a-f][0-9a-f]{2}|u0000))",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(rb"(?:\\ud[89ab][0-9a-f]{2})?(?:\\(?:u[0-9a-f]{0,3})?)?\Z", re.IGNORECASE)
_LONGEST_UNFINISHED = len(r"\ud83d\ude0")


def in_utf8(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Without its byte-order mark. PowerShell and Notepad write UTF-16 behind one."""
    from bs4.dammit import EncodingDetector

    head, encoding = EncodingDetector.strip_byte_order_mark(next(pieces, b""))
    pieces = chain([head], pieces)
    if encoding is None or encoding == "utf-8":
        return pieces
    return map(str.encode, codecs.iterdecode(pieces, encoding, "replace"))


def storable_escapes(text: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape["unstorable"] else escape[0], text)


def storable_pieces(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        text = held + piece
        end = _end_of_whole_escapes(text)
        held = text[end:]
        yield storable_escapes(text[:end])
    yield storable_escapes(held)


def _end_of_whole_escapes(text: bytes) -> int:
    unfinished = _UNFINISHED.search(text, max(0, len(text) - _LONGEST_UNFINISHED))
    end = unfinished.start() if unfinished else len(text)
    # After an odd number of backslashes, the cut would be inside an escaped one.
    return end - (end - len(text[:end].rstrip(b"\\"))) % 2
