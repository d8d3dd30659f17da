"""Finds out what an uploaded file is."""

import re

from conversations.formats.facts import FileFacts, unreadable
from conversations.formats.media import recognise_media
from conversations.formats.plain_text import read_text
from conversations.formats.reading_process import read_in_child

__all__ = ["FileFacts", "examine"]

_SIGNATURES = {
    "image": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,12}[\x00-\x08\x80-\xff]|RIFF....WEBP"
        rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0|II[*+]\0|MM\0[*+]"
        rb"|\0\0..ftyp(avi[fs]|m[is]f1(.{4}){1,6}avif)",
        re.DOTALL,
    ),
    "heic": re.compile(rb"\0\0..ftyp(hei[cx]|mif1(.{4}){1,6}hei[cx])", re.DOTALL),
    "pdf": re.compile(rb"(\xef\xbb\xbf)?\s{0,1000}%PDF-\d"),
    "word": re.compile(rb"PK\x03\x04"),
}
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def examine(data: bytes) -> FileFacts:
    """Blocks, so call it in a thread. Only the bytes count, since names are often wrong."""
    if not data:
        return unreadable("This file is empty.")
    for reader, signature in _SIGNATURES.items():
        if signature.match(data):
            return read_in_child(reader, data)
    if data.startswith(_OLE_SIGNATURE):
        return unreadable("This looks like an Office file in an old format, or one with a password.")
    return recognise_media(data) or read_text(data) or unreadable("This is not a supported kind of file.")
