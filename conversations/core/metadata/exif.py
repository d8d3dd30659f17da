"""Of all that EXIF holds, a picture needs only to be told which way is up."""

import struct
from contextlib import suppress

PREFIX = b"Exif\0\0"
_ORIENTATION, _SHORT = 0x0112, 3


def only_orientation(exif: bytes) -> bytes:
    """A new block with that one tag, or nothing for a picture that is stored upright."""
    exif = exif.removeprefix(PREFIX)
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for index in range(count):
            entry = directory + 2 + 12 * index
            tag, kind = struct.unpack_from(f"{order}HH", exif, entry)
            (value,) = struct.unpack_from(order + ("H" if kind == _SHORT else "I"), exif, entry + 8)
            if tag == _ORIENTATION and 2 <= value <= 8:
                return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, _ORIENTATION, _SHORT, 1, value, 0, 0)
    return b""
