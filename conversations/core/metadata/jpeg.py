import re

from conversations.core.metadata import exif
from conversations.core.metadata.pieces import Allowance, Unstrippable, big

_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")
_START, _END, _SCAN, _TEMPORARY = 0xD8, 0xD9, 0xDA, 0x01
_JFIF, _EXIF, _PROFILE, _ADOBE = 0xE0, 0xE1, 0xE2, 0xEE
# Frames, scans, and the tables that they use.
_CODING = {*range(0xC0, 0xD0), *range(0xDA, 0xE0)}


def strip_jpeg(data: bytes) -> bytes:
    """It ends at the first picture's end. After that, phones put more pictures, or a video."""
    kept, allowance, at, has_exif = [b"\xff\xd8"], Allowance(data), 2, False
    while (found := _MARKER.search(data, at)) and (marker := found[0][1]) != _END:
        allowance.step()
        if marker == _START:
            raise Unstrippable
        at = found.end()
        if marker == _TEMPORARY:
            continue
        end = at + max(big(data[at : at + 2]), 2)
        if marker in _CODING:
            if marker == _SCAN:
                following = _MARKER.search(data, end)
                end = following.start() if following else len(data)
            kept.append(data[found.start() : end])
        else:
            body = data[at + 2 : end]
            if marker == _EXIF and body.startswith(exif.PREFIX):
                orientation, has_exif = b"" if has_exif else exif.only_orientation(body), True
                body = orientation and exif.PREFIX + orientation
            else:
                body = _for_colour(marker, body)
            if body:
                kept.append(found[0] + (len(body) + 2).to_bytes(2, "big") + body)
        at = end
    return b"".join([*kept, b"\xff\xd9"])


def _for_colour(marker: int, body: bytes) -> bytes:
    if marker == _JFIF and body.startswith(b"JFIF\0"):
        return body[:12] + b"\0\0"  # The size of its thumbnail.
    if marker == _ADOBE and body.startswith(b"Adobe"):
        return body[:12]
    return body if marker == _PROFILE and body.startswith(b"ICC_PROFILE\0") else b""
