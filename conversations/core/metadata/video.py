"""A video says where it was taken, in its tags or in a track. Both are blanked in place, so offsets hold."""

from collections.abc import Iterator

from conversations.core.metadata.boxes import Box, Fields, bodies_in, boxes_in
from conversations.core.metadata.pieces import Allowance, Unstrippable

_KEPT_IN = {
    b"": (b"ftyp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"styp"),
    b"moov": (b"mvhd", b"trak", b"mvex", b"iods"),
    b"trak": (b"tkhd", b"mdia", b"edts", b"tref", b"tapt"),
}
# Picture, sound and timecode. Action cameras record their route as a data track, and drones as subtitles.
_KEPT_TRACKS = (b"vide", b"soun", b"tmcd")
# A dashcam's index of the positions that it puts between the frames, outside any track.
_ROUTE_INDEX = b"gps "


def strip_video(data: bytes) -> bytes:
    kept, allowance, seen, dropped = bytearray(data), Allowance(data), set(), []

    def blank_within(parent: bytes, start: int, end: int) -> None:
        for each in boxes_in(data, allowance, start, end):
            seen.add(each.name)
            media = _media_to_drop(data, each, allowance) if each.name == b"trak" else None
            if media:
                dropped.append(media)
            if media or each.name not in _KEPT_IN[parent]:
                kept[each.start + 4 : each.start + 8] = b"free"
                kept[each.body_start : each.end] = bytes(each.end - each.body_start)
            elif each.name in _KEPT_IN:
                blank_within(each.name, each.body_start, each.end)
            start = each.end
        kept[start:end] = bytes(end - start)

    blank_within(b"", 0, len(data))
    # In a file of fragments, a track's own table does not list its samples.
    if not {b"moov", b"mdat"} <= seen or _ROUTE_INDEX in seen or (dropped and b"moof" in seen):
        raise Unstrippable
    for media in dropped:
        for start, length in _chunks_of(media, allowance):
            kept[start : start + length] = bytes(len(allowance.read(start, length)))
    return bytes(kept)


def _media_to_drop(data: bytes, track: Box, allowance: Allowance) -> dict[bytes, bytes] | None:
    boxes = dict(bodies_in(data[track.body_start : track.end], allowance))
    media = dict(bodies_in(boxes.get(b"mdia", b""), allowance))
    return media if b"hdlr" in media and media[b"hdlr"][8:12] not in _KEPT_TRACKS else None


def _chunks_of(media: dict[bytes, bytes], allowance: Allowance) -> Iterator[tuple[int, int]]:
    """The start and the length of each run of the track's samples."""
    table = dict(bodies_in(dict(bodies_in(media[b"minf"], allowance))[b"stbl"], allowance))
    runs, sizes = Fields(table[b"stsc"], allowance), Fields(table[b"stsz"], allowance)
    starts = Fields(table.get(b"co64") or table[b"stco"], allowance)
    # From which chunk on each holds how many samples.
    counts = dict((runs.take(4), runs.take(4), runs.take(4))[:2] for _ in range(runs.take(4)))
    same_size, _sample_count, count = sizes.take(4), sizes.take(4), 0
    for number in range(1, starts.take(4) + 1):
        count = counts.get(number, count)
        length = same_size * count or sum(sizes.take(4) for _ in range(count))
        yield starts.take(8 if b"co64" in table else 4), length
