"""Reads a .ppt's words by slide. anydoc gives them with nothing between one slide and the next."""

from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple

from conversations.formats.facts import NEEDS_PASSWORD, Fault
from conversations.formats.office.marks import slide_label

# The kinds of record, from [MS-PPT].
_NOTES_ATOM, _PERSIST_ATOM, _SHOW_INFO, _SLIDE_LIST = 0x03F1, 0x03F3, 0x03F9, 0x0FF0
_ENCODINGS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}
_SLIDES, _NOTES = 0, 2
_ENCRYPTED = 0xF3D1C4DF


class _Record(NamedTuple):
    kind: int
    instance: int
    is_container: bool
    body: memoryview


def slides_text(stream: bytes, current_user: bytes) -> str:
    token, last_edit = unpack_from("<II", current_user, 12)
    if token == _ENCRYPTED:
        raise Fault(NEEDS_PASSWORD)
    objects, deck = _live_objects(memoryview(stream), last_edit)
    notes = {
        unpack_from("<I", atom.body)[0]: _words(records)
        for _, records in _pages(deck, _NOTES, objects)
        for atom in records
        if atom.kind == _NOTES_ATOM
    }
    slides = []
    for number, (slide_id, records) in enumerate(_pages(deck, _SLIDES, objects), start=1):
        is_hidden = any(each.kind == _SHOW_INFO and each.body[10] & 4 for each in records)
        spoken = notes.get(slide_id) and f"[Speaker notes] {notes[slide_id]}"
        slides.append(
            "\n".join(filter(None, [f"[{slide_label(number, is_hidden)}]", _words(records), spoken]))
        )
    return "\n\n".join(slides)


def _records(data: memoryview) -> Iterator[_Record]:
    while len(data) >= 8:
        options, kind, length = unpack_from("<HHI", data)
        yield _Record(kind, options >> 4, options & 15 == 15, data[8 : 8 + length])
        data = data[8 + length :]


def _atoms(data: memoryview) -> Iterator[_Record]:
    for record in _records(data):
        yield from _atoms(record.body) if record.is_container else [record]


def _live_objects(stream: memoryview, edit: int) -> tuple[dict[int, memoryview], memoryview]:
    """Each save can add to the stream, which then also holds old slides. The last save's directory wins."""
    objects: dict[int, memoryview] = {}
    [deck_id] = unpack_from("<I", stream, edit + 24)
    while edit:
        earlier, start = unpack_from("<II", stream, edit + 16)
        directory = next(_records(stream[start:])).body
        numbers = iter(unpack_from(f"<{len(directory) // 4}I", directory))
        for entry in numbers:
            for index in range(entry >> 20):
                objects.setdefault((entry & 0xFFFFF) + index, next(_records(stream[next(numbers) :])).body)
        edit = earlier if earlier < edit else 0
    return objects, objects[deck_id]


def _pages(
    deck: memoryview, instance: int, objects: dict[int, memoryview]
) -> list[tuple[int, list[_Record]]]:
    """Each page's id and atoms. Its title and outline can be in the list, and the rest is in its object."""
    pages: list[tuple[int, int, list[_Record]]] = []
    for listed in _records(deck):
        for record in _records(listed.body) if listed[:2] == (_SLIDE_LIST, instance) else []:
            if record.kind == _PERSIST_ATOM:
                object_id, page_id = unpack_from("<I8xI", record.body)
                pages.append((object_id, page_id, []))
            else:
                pages[-1][2].append(record)
    return [(page_id, [*outline, *_atoms(objects[object_id])]) for object_id, page_id, outline in pages]


def _words(records: list[_Record]) -> str:
    texts = (str(each.body, _ENCODINGS[each.kind], "replace") for each in records if each.kind in _ENCODINGS)
    # A lone asterisk stands for a field, such as the slide's number.
    return "\n".join(line for text in texts if text.strip("* ") for line in text.splitlines())
