from collections.abc import Iterator

from conversations.core.metadata.exif import only_orientation
from conversations.core.metadata.pieces import Allowance, little

_PIXELS = (b"VP8 ", b"VP8L", b"ALPH")
_HAS_EXIF, _HAS_XMP = 0x08, 0x04
_FRAME_HEADER = 16


def strip_webp(data: bytes) -> bytes:
    allowance = Allowance(data)
    chunks = list(_chunks(data[12 : 8 + little(data[4:8])], allowance))
    # Only the extended form can have EXIF.
    exif = next((body for name, body in chunks if name == b"EXIF" and chunks[0][0] == b"VP8X"), b"")
    orientation = only_orientation(exif)
    kept = [b"WEBP"]
    for name, body in chunks:
        if name == b"VP8X":
            flags = body[0] & ~(_HAS_EXIF | _HAS_XMP) | (_HAS_EXIF if orientation else 0)
            kept.append(_chunk(name, bytes([flags]) + body[1:10]))
        elif name == b"ANMF":
            pixels = (
                _chunk(*each) for each in _chunks(body[_FRAME_HEADER:], allowance) if each[0] in _PIXELS
            )
            kept.append(_chunk(name, body[:_FRAME_HEADER] + b"".join(pixels)))
        elif name in (*_PIXELS, b"ANIM", b"ICCP"):
            kept.append(_chunk(name, body))
    if orientation:
        kept.append(_chunk(b"EXIF", orientation))
    return _chunk(b"RIFF", b"".join(kept))


def _chunks(data: bytes, allowance: Allowance) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at + 8 <= len(data):
        allowance.step()
        size = little(data[at + 4 : at + 8])
        yield data[at : at + 4], data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4, "little") + body + b"\0" * (len(body) % 2)
