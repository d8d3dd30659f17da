import zlib

from conversations.core.metadata.exif import only_orientation
from conversations.core.metadata.pieces import Allowance, big

_KEPT = {
    *(b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"bKGD", b"pHYs", b"CgBI"),
    *(b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"sBIT", b"cICP", b"mDCV", b"cLLI"),  # Colour.
    *(b"acTL", b"fcTL", b"fdAT"),  # Animation.
}


def strip_png(data: bytes) -> bytes:
    kept, allowance, at, has_exif = [data[:8]], Allowance(data), 8, False
    while at < len(data) and (name := data[at + 4 : at + 8]) != b"IEND":
        allowance.step()
        end = at + 12 + big(data[at : at + 4])
        if name in _KEPT:
            kept.append(allowance.read(at, end - at))
        elif name == b"eXIf" and not has_exif:
            has_exif = True
            if orientation := only_orientation(data[at + 8 : end - 4]):
                kept.append(_chunk(name, orientation))
        at = end
    return b"".join([*kept, _chunk(b"IEND", b"")])


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4, "big") + name + body + zlib.crc32(name + body).to_bytes(4, "big")
