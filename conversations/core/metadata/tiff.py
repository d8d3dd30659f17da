"""A TIFF is a web of offsets. What is kept is copied to the same place in a blank file, so that they hold."""

import struct
from collections.abc import Iterator

from conversations.core.metadata.jpeg import strip_jpeg
from conversations.core.metadata.pieces import Allowance, Unstrippable

_SUBFILE_TYPE, _COMPRESSION = 254, 259
_OLD_JPEG, _JPEG = 6, 7
# Where strips and tiles start, and how long they are.
_PIXEL_TAGS = ((273, 279), (324, 325))
_KEPT_TAGS = {
    *(254, 256, 257, 273, 274, 278, 279, 282, 283, 284, 296, 297, 322, 323, 324, 325),  # Layout.
    *(258, 259, 266, 277, 280, 281, 292, 293, 317, 338, 339, 340, 341, 347),  # Coding.
    *(262, 290, 291, 301, 318, 319, 320, 332, 529, 530, 531, 532, 34675),  # Colour.
}
_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8, 17: 8}
_NUMBER_CODES = {1: "B", 3: "H", 4: "I", 8: "H", 9: "I", 16: "Q"}


def strip_tiff(data: bytes) -> bytes:
    return _Tiff(data).stripped()


def _has_pixels(entries: dict[int, bytes]) -> bool:
    return any(starts in entries for starts, _ in _PIXEL_TAGS)


class _Tiff:
    def __init__(self, data: bytes) -> None:
        self._allowance, self._kept = Allowance(data), bytearray(len(data))
        self._order = "<" if data.startswith(b"II") else ">"
        is_big = b"+" in data[2:4]
        self._count = struct.Struct(self._order + ("Q" if is_big else "H"))
        self._offset = struct.Struct(self._order + ("Q" if is_big else "I"))
        self._entry = struct.Struct(self._order + ("HHQ8s" if is_big else "HHI4s"))

    def stripped(self) -> bytes:
        link = self._offset.size  # The header ends with the first page's offset.
        self._keep(0, link)
        for number, (at, entries) in enumerate(self._pages(link)):
            is_thumbnail = any(kind & 1 for kind in self._numbers(entries, _SUBFILE_TYPE))
            if number == 0 or (_has_pixels(entries) and not is_thumbnail):
                self._offset.pack_into(self._kept, link, at)
                link = self._keep_page(at, entries)
        return bytes(self._kept)

    def _pages(self, link: int) -> Iterator[tuple[int, dict[int, bytes]]]:
        seen = {0}
        while (at := self._read_number(self._offset, link)) not in seen:
            seen.add(at)
            first = at + self._count.size
            link = first + self._read_number(self._count, at) * self._entry.size
            entries = (
                self._allowance.read(each, self._entry.size) for each in range(first, link, self._entry.size)
            )
            yield at, {self._entry.unpack(entry)[0]: entry for entry in entries}

    def _keep_page(self, at: int, entries: dict[int, bytes]) -> int:
        """Returns the place for the next page's offset."""
        compression = self._numbers(entries, _COMPRESSION)
        # Its pixels lie inside a whole JPEG, at offsets that stripping that would move.
        if _OLD_JPEG in compression or not _has_pixels(entries):
            raise Unstrippable
        for starts, lengths in _PIXEL_TAGS:
            for start, length in zip(
                self._numbers(entries, starts), self._numbers(entries, lengths), strict=True
            ):
                pixels = self._allowance.read(start, length)
                if _JPEG in compression:
                    pixels = strip_jpeg(pixels)[:length]
                self._kept[start : start + len(pixels)] = pixels
        kept = [entry for tag, entry in entries.items() if tag in _KEPT_TAGS]
        for _, kind, count, value in map(self._entry.unpack, kept):
            if (size := _SIZES[kind] * count) > len(value):
                self._keep(self._offset.unpack(value)[0], size)
        directory = self._count.pack(len(kept)) + b"".join(kept)
        self._kept[at : at + len(directory)] = directory
        return at + len(directory)

    def _numbers(self, entries: dict[int, bytes], tag: int) -> tuple[int, ...]:
        if tag not in entries:
            return ()
        _, kind, count, value = self._entry.unpack(entries[tag])
        if (size := _SIZES[kind] * count) > len(value):
            value = self._allowance.read(self._offset.unpack(value)[0], size)
        return struct.unpack_from(f"{self._order}{count}{_NUMBER_CODES[kind]}", value)

    def _read_number(self, form: struct.Struct, at: int) -> int:
        return int(form.unpack(self._allowance.read(at, form.size))[0])

    def _keep(self, start: int, length: int) -> None:
        self._kept[start : start + length] = self._allowance.read(start, length)
