"""HEIC and AVIF hold numbered items. The file is written again with only those that its picture is made of.

Orientation is a property of the picture, not EXIF. Of an animation, only its still picture is kept.
"""

import struct
from collections import defaultdict

from conversations.core.metadata.boxes import Fields, bodies_in, box
from conversations.core.metadata.pieces import Allowance, Unstrippable

_KEPT_PROPERTIES = {
    *(b"ispe", b"pasp", b"clap", b"irot", b"imir", b"iscl", b"rloc", b"auxC"),
    *(b"pixi", b"colr", b"clli", b"mdcv", b"cclv", b"amve", b"reve", b"ndwt"),
    *(b"hvcC", b"lhvC", b"av1C", b"a1op", b"a1lx", b"lsel", b"oinf", b"tols"),
}
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")
_MADE_OF, _GOES_WITH, _PREMULTIPLIED = b"dimg", b"auxl", b"prem"
_SEQUENCE_BRANDS = {b"avis": b"avif", b"msf1": b"mif1", b"hevc": b"heic", b"iso8": b"mif1"}
_IN_FILE, _IN_META = 0, 1
_PLAIN = bytes(4)
"""Version 0, and no flags."""


def strip_heif(data: bytes) -> bytes:
    return _Heif(data).stripped()


class _Heif:
    def __init__(self, data: bytes) -> None:
        self._allowance = Allowance(data)
        top = dict(self._bodies(data))
        self._brands, self._meta = top[b"ftyp"], dict(self._bodies(top[b"meta"][4:]))
        primary = self._fields(self._meta[b"pitm"])
        self._primary = primary.take(4 if primary.version else 2)
        properties = self._bodies(self._meta[b"iprp"])
        self._properties = self._bodies(dict(properties)[b"ipco"])
        self._associations: dict[int, list[int]] = {}
        for name, body in properties:
            if name == b"ipma":
                self._read_associations(self._fields(body))
        self._references = self._read_references(self._meta.get(b"iref", _PLAIN))
        self._items = self._picture_items()

    def stripped(self) -> bytes:
        brands = (self._brands[at : at + 4] for at in range(0, min(len(self._brands), 256), 4))
        file_type = box(b"ftyp", *(_SEQUENCE_BRANDS.get(brand, brand) for brand in brands))
        contents = self._read_contents(self._fields(self._meta[b"iloc"]))
        described = [self._written_types(), self._written_references(), self._written_properties()]

        def meta(first_offset: int) -> bytes:
            ends, places = {_IN_FILE: first_offset, _IN_META: 0}, []
            for item, (method, content) in contents.items():
                places.append(struct.pack(">HHHHII", item, method, 0, 1, ends[method], len(content)))
                ends[method] += len(content)
            inline = [content for method, content in contents.values() if method == _IN_META]
            return box(
                b"meta",
                _PLAIN,
                box(b"hdlr", _PLAIN, bytes(4), b"pict", bytes(13)),
                box(b"pitm", _PLAIN, struct.pack(">H", self._primary)),
                box(b"iloc", b"\1\0\0\0\x44\0", struct.pack(">H", len(places)), *places),
                *described,
                box(b"idat", *inline) if inline else b"",
            )

        pixels = box(b"mdat", *(content for method, content in contents.values() if method == _IN_FILE))
        return file_type + meta(len(file_type) + len(meta(0)) + 8) + pixels

    def _picture_items(self) -> set[int]:
        """The main picture, its tiles and its transparency."""
        needs: dict[int, list[int]] = defaultdict(list)
        for name, source, targets in self._references:
            if name == _MADE_OF:
                needs[source] += targets
            elif name == _GOES_WITH and self._is_alpha(source):
                for target in targets:
                    needs[target].append(source)
        items, waiting = set(), [self._primary]
        while waiting:
            items.add(item := waiting.pop())
            waiting += needs.pop(item, [])
        return items

    def _is_alpha(self, item: int) -> bool:
        properties = map(self._property, self._associations.get(item, []))
        return any(name == b"auxC" and body.startswith(_ALPHA, 4) for name, body in properties)

    def _property(self, association: int) -> tuple[bytes, bytes]:
        self._allowance.step()
        number = association & 0x7FFF
        return self._properties[number - 1] if number else (b"", b"")

    def _read_associations(self, fields: Fields) -> None:
        """In the wide form: the top bit of 16 says that the property is essential."""
        for _ in range(fields.take(4)):
            item = fields.take(4 if fields.version else 2)
            given = [fields.take(2 if fields.flags & 1 else 1) for _ in range(fields.take(1))]
            self._associations[item] = given if fields.flags & 1 else [n >> 7 << 15 | n & 0x7F for n in given]

    def _read_references(self, body: bytes) -> list[tuple[bytes, int, list[int]]]:
        id_size, references = 4 if body[0] else 2, []
        for name, reference in self._bodies(body[4:]):
            fields = self._fields(_PLAIN + reference)
            references.append(
                (name, fields.take(id_size), [fields.take(id_size) for _ in range(fields.take(2))])
            )
        return references

    def _read_contents(self, fields: Fields) -> dict[int, tuple[int, bytes]]:
        offset_size, length_size = divmod(fields.take(1), 16)
        base_size, index_size = divmod(fields.take(1), 16)
        id_size = 4 if fields.version == 2 else 2
        sources = {_IN_FILE: self._allowance, _IN_META: Allowance(self._meta.get(b"idat", b""))}
        contents = {}
        for _ in range(fields.take(id_size)):
            item, method = fields.take(id_size), fields.take(2 if fields.version else 0) & 15
            fields.take(2)
            base, extents = fields.take(base_size), []
            for _ in range(fields.take(2)):
                fields.take(index_size if fields.version else 0)
                extents.append((base + fields.take(offset_size), fields.take(length_size)))
            if item in self._items:
                # A length of 0 means "to the end of the file", with whatever else lies there.
                if not all(length for _, length in extents):
                    raise Unstrippable
                contents[item] = method, b"".join(sources[method].read(*extent) for extent in extents)
        return contents

    def _written_types(self) -> bytes:
        listing, entries = self._meta[b"iinf"], []
        for _, body in self._bodies(listing[8 if listing[0] else 6 :]):
            fields = self._fields(body)
            item, protection, kind = (
                fields.take(4 if fields.version == 3 else 2),
                fields.take(2),
                fields.take(4),
            )
            if item in self._items:
                # With no name.
                entries.append(
                    box(b"infe", struct.pack(">IHHIx", 2 << 24 | fields.flags, item, protection, kind))
                )
        return box(b"iinf", _PLAIN, struct.pack(">H", len(entries)), *entries)

    def _written_references(self) -> bytes:
        written = []
        for name, source, targets in self._references:
            kept = [target for target in targets if target in self._items]
            if name in (_MADE_OF, _GOES_WITH, _PREMULTIPLIED) and source in self._items and kept:
                written.append(box(name, struct.pack(f">HH{len(kept)}H", source, len(kept), *kept)))
        return box(b"iref", _PLAIN, *written) if written else b""

    def _written_properties(self) -> bytes:
        numbers: dict[int, int] = {}
        entries = []
        for item in sorted(self._items & self._associations.keys()):
            kept = [
                each & 0x8000 | numbers.setdefault(each & 0x7FFF, len(numbers) + 1)
                for each in self._associations[item]
                if self._property(each)[0] in _KEPT_PROPERTIES
            ]
            entries.append(struct.pack(f">HB{len(kept)}H", item, len(kept), *kept))
        container = box(b"ipco", *(box(*self._property(number)) for number in numbers))
        return box(b"iprp", container, box(b"ipma", struct.pack(">II", 1, len(entries)), *entries))

    def _bodies(self, data: bytes) -> list[tuple[bytes, bytes]]:
        return bodies_in(data, self._allowance)

    def _fields(self, body: bytes) -> Fields:
        return Fields(body, self._allowance)
