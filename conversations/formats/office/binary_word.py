"""anydoc reads a .doc's tracked deletions as ordinary text, so "ten" changed to "twenty" is "tentwenty"."""

from collections.abc import Iterator
from struct import unpack_from
from typing import Any

from conversations.formats.facts import NEEDS_PASSWORD, Fault

# The names and offsets are those of [MS-DOC].
_DELETED, _STRUCK, _STRUCK_TWICE = b"\x00\x08", b"\x37\x08", b"\x53\x2a"
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_PAGE = 512
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC0, 0x100, 0x200


def strike_deleted_text(storage: Any) -> None:
    """Makes each sprmCFRMarkDel and sprmCFDStrike a sprmCFStrike."""
    document = storage.openstream("WordDocument").read()
    version, flags = unpack_from("<H6xH", document, 2)
    if flags & _ENCRYPTED:
        raise Fault(NEEDS_PASSWORD)
    if version < _WORD_97:
        raise Fault("This document is from Word 95 or earlier. Save it as .docx.")
    table = storage.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
    changed = bytearray(document)
    for start in _character_properties(document, table):
        place, end = start + 1, start + 1 + document[start]
        while place + 2 < end:
            if document[place : place + 2] in (_DELETED, _STRUCK_TWICE) and document[place + 2]:
                changed[place : place + 2] = _STRUCK
            place += 2 + (_OPERAND_BYTES[document[place + 1] >> 5] or 1 + document[place + 2])
    storage.write_stream("WordDocument", bytes(changed))


def _character_properties(document: bytes, table: bytes) -> Iterator[int]:
    """Where each Chpx starts, by way of the PlcBteChpx and its pages."""
    start, length = unpack_from("<II", document, 0xFA)
    count = max(0, length - 4) // 8
    for number in unpack_from(f"<{count}I", table, start + 4 * (count + 1)):
        page = (number & 0x3FFFFF) * _PAGE
        runs = document[page + _PAGE - 1]
        offsets = unpack_from(f"{runs}B", document, page + 4 * (runs + 1))
        yield from (page + 2 * offset for offset in offsets if offset)
