"""A BMP has no tags, but it can have a gap, a trailer, and a profile's path on its author's disk."""

import struct

from conversations.core.metadata.pieces import Allowance, Unstrippable, little

_OLDEST_HEADER, _USUAL_HEADER, _NEWEST_HEADER = 12, 40, 124
_RUN_LENGTHS, _UNCOMPRESSED = (1, 2), (0, 3, 6)
_MASK_BYTES = {3: 12, 6: 16}


def strip_bmp(data: bytes) -> bytes:
    allowance, header_size = Allowance(data), little(data[14:18])
    header = bytearray(allowance.read(14, header_size))
    if header_size == _OLDEST_HEADER:
        width, height, _, bits = struct.unpack_from("<4H", header, 4)
        compression = size = colours = 0
    else:
        width, height, _, bits, compression, size, _, _, colours = struct.unpack_from("<IiHHIIiiI", header, 4)
    if compression in _UNCOMPRESSED:
        size = (width * bits + 31) // 32 * 4 * abs(height)
    elif compression not in _RUN_LENGTHS or not size:
        raise Unstrippable
    table_size = (colours or 2**bits) * (3 if header_size == _OLDEST_HEADER else 4) if bits <= 8 else 0
    table_size += _MASK_BYTES.get(compression, 0) if header_size == _USUAL_HEADER else 0
    table = allowance.read(14 + header_size, table_size)
    start = 14 + header_size + table_size
    given_start = max(little(data[10:14]), start)
    pixels, profile = data[given_start : given_start + size], b""
    if header_size == _NEWEST_HEADER:
        if header[56:60] == b"DEBM":
            profile = allowance.read(14 + little(data[126:130]), little(data[130:134]))
        elif header[56:60] == b"KNIL":
            header[56:60] = b"BGRs"
        struct.pack_into("<II", header, 112, start - 14 + len(pixels) if profile else 0, len(profile))
    total = start + len(pixels) + len(profile)
    return b"".join([b"BM", struct.pack("<III", total, 0, start), header, table, pixels, profile])
