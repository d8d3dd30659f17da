"""A phone's video says where it was taken, too. Such boxes are blanked in place, so that offsets hold."""

from conversations.core.metadata.boxes import boxes_in
from conversations.core.metadata.pieces import Allowance, Unstrippable

_KEPT_IN = {
    b"": (b"ftyp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"styp"),
    b"moov": (b"mvhd", b"trak", b"mvex", b"iods"),
    b"trak": (b"tkhd", b"mdia", b"edts", b"tref", b"tapt"),
}


def strip_video(data: bytes) -> bytes:
    kept, allowance, seen = bytearray(data), Allowance(data), set()

    def blank_within(parent: bytes, start: int, end: int) -> None:
        for each in boxes_in(data, allowance, start, end):
            seen.add(each.name)
            if each.name not in _KEPT_IN[parent]:
                kept[each.start + 4 : each.start + 8] = b"free"
                kept[each.body_start : each.end] = bytes(each.end - each.body_start)
            elif each.name in _KEPT_IN:
                blank_within(each.name, each.body_start, each.end)
            start = each.end
        kept[start:end] = bytes(end - start)

    blank_within(b"", 0, len(data))
    if not {b"moov", b"mdat"} <= seen:
        raise Unstrippable
    return bytes(kept)
