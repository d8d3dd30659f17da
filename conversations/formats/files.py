"""Finds out what an uploaded file is."""

import re

from conversations.formats.facts import FileFacts, unreadable
from conversations.formats.media import recognise_media
from conversations.formats.plain_text import read_text
from conversations.formats.reading_process import read_in_child
from conversations.formats.texts import has_structure

__all__ = ["FileFacts", "examine"]

_START = rb"(\xef\xbb\xbf)?\s{0,1000}"
_SIGNATURES = {
    "image": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,12}[\x00-\x08\x80-\xff]|RIFF....WEBP"
        rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0|II[*+]\0|MM\0[*+]"
        rb"|\0\0..ftyp(avi[fs]|m[is]f1(.{4}){1,6}avif)",
        re.DOTALL,
    ),
    "heic": re.compile(rb"\0\0..ftyp(hei[cx]|mif1(.{4}){1,6}hei[cx])", re.DOTALL),
    "pdf": re.compile(_START + rb"%PDF-\d"),
    "zip": re.compile(rb"PK\x03\x04|PK\x05\x06"),
    "ole": re.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    "rtf": re.compile(_START + rb"\{\\rtf"),
}
# Decoding this much takes a few milliseconds, and starting a process takes a hundred.
_SHORT_TEXT_BYTES = 64_000


def examine(data: bytes) -> FileFacts:
    """Blocks, so call it in a thread. Only the bytes count, since names are often wrong."""
    if not data:
        return unreadable("This file is empty.")
    for reader, signature in _SIGNATURES.items():
        if signature.match(data):
            return read_in_child(reader, data)
    if media := recognise_media(data):
        return media
    if len(data) > _SHORT_TEXT_BYTES:
        return read_in_child("text", data)
    facts = read_text(data)
    return read_in_child("text", data) if has_structure(facts.text) else facts
