"""Reads a PowerPoint deck, slide by slide, with its speaker notes and comments."""

from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from conversations.formats.facts import FileFacts, document
from conversations.formats.office.marks import as_markdown, comment, keep_indents, label, marked, slide_label
from conversations.formats.office.package import Package, attribute, words_in

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.presentation"

_DECK = "ppt/presentation.xml"


def read_slides(archive: ZipFile, data: bytes) -> FileFacts:
    package = Package(archive)
    parts = package.linked(_DECK, "slide")
    for number, entry in enumerate(package.xml(_DECK).iterfind("{*}sldIdLst/{*}sldId"), start=1):
        name = parts[attribute(entry, "id") or ""]
        slide = package.xml(name)
        _mark_scripts(slide)
        keep_indents(slide)
        shapes = slide.find("{*}cSld/{*}spTree")
        shapes.insert(0, _shape(slide, label(slide_label(number, slide.get("show") in ("0", "false")))))
        shapes.extend(_shape(slide, each) for each in _comments(package, name))
        for notes in map(package.xml, package.linked(name, "notesSlide").values()):
            _mark_scripts(notes)
            _label_notes(notes)
    return document(MEDIA_TYPE, as_markdown(package.saved(), "pptx"), package.notice)


def _mark_scripts(root: Any) -> None:
    for properties in root.iterfind(".//{*}r/{*}rPr[@baseline]"):
        height, text = float(properties.get("baseline").rstrip("%")), properties.getparent().find("{*}t")
        if height and text is not None:
            text.text = marked(text.text or "", "superscript" if height > 0 else "subscript")


def _label_notes(notes: Any) -> None:
    for shape in notes.iter("{*}sp"):
        if shape.find(".//{*}ph[@type='body']") is not None and words_in(shape):
            first = next(shape.iter("{*}t"))
            first.text = f"{label('Speaker notes')} {first.text or ''}"


def _comments(package: Package, slide: str) -> Iterator[str]:
    """PowerPoint 365 writes paragraphs, and earlier versions one text."""
    for name in package.linked(slide, "comments").values():
        for each in package.xml(name).iter("{*}cm"):
            yield comment(None, each.findtext("{*}text") or words_in(each))


def _shape(slide: Any, text: str) -> Any:
    from lxml import etree

    own = etree.QName(slide).namespace
    drawing = own.replace("presentationml", "drawingml")
    shape = inner = etree.Element(f"{{{own}}}sp")
    for namespace, name in [(own, "txBody"), (drawing, "p"), (drawing, "r"), (drawing, "t")]:
        inner = etree.SubElement(inner, f"{{{namespace}}}{name}")
    inner.text = text
    return shape
