"""Reads LibreOffice's texts and slides."""

from typing import Any
from zipfile import ZipFile

from conversations.formats.facts import NEEDS_PASSWORD, Fault, FileFacts, document, unreadable
from conversations.formats.office.marks import (
    SPACE,
    SPANS,
    TAB,
    as_markdown,
    comment,
    label,
    slide_label,
    tick_box,
)
from conversations.formats.office.package import Package, attribute
from conversations.formats.office.sheets import read_sheets

_PREFIX = "application/vnd.oasis.opendocument."
_WIDEST_INDENT = 200
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_PRESENTATION = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}"
_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"


def read_open_document(archive: ZipFile, data: bytes) -> FileFacts:
    package = Package(archive)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Fault(NEEDS_PASSWORD)
    kind = package.read("mimetype").decode().strip().removeprefix(_PREFIX).removesuffix("-template")
    if kind == "spreadsheet":
        return read_sheets(archive, data)
    if kind not in ("text", "presentation"):
        return unreadable("This OpenDocument file is not a text, a spreadsheet or a presentation.")
    content, shared = package.xml("content.xml"), package.xml("styles.xml")
    styles = {attribute(each, "name"): each for root in (shared, content) for each in root.iter("{*}style")}
    for each in list(content.iter(_TEXT + "span", _TEXT + "p")):
        _mark_span(each, styles.get(attribute(each, "style-name")))
    for each in list(content.iter("{*}annotation", "{*}fieldmark")):
        _spell_out(each)
    for each in list(content.iter(_TEXT + "s", _TEXT + "tab")):
        count = min(int(attribute(each, "c") or 1), _WIDEST_INDENT)
        each.tag, each.text = _TEXT + "span", TAB if each.tag == _TEXT + "tab" else SPACE * count
    for number, page in enumerate(content.iter(_DRAW + "page"), start=1):
        _mark_slide(number, page, styles.get(attribute(page, "style-name")))
    headers, footers = (_margins(shared, name) if kind == "text" else [] for name in ("header", "footer"))
    body = as_markdown(package.saved(), "odt" if kind == "text" else "odp").strip()
    return document(_PREFIX + kind, "\n\n".join([*headers, body, *footers]), package.notice)


def _setting(style: Any, group: str, name: str) -> str:
    return "" if style is None else attribute(style.find(f"{{*}}{group}-properties"), name) or ""


def _mark_span(element: Any, style: Any) -> None:
    height = _setting(style, "text", "text-position").partition(" ")[0]
    spans = ["hidden"] if _setting(style, "text", "display") == "none" else []
    if height.strip("0.%"):
        spans.insert(0, "subscript" if height.startswith(("sub", "-")) else "superscript")
    for span in spans if _words(element) else []:
        opening, closing = tuple(SPANS[span])
        element.text = opening + (element.text or "")
        element.append(element.makeelement(_TEXT + "span"))
        element[-1].text = closing


def _spell_out(element: Any) -> None:
    if element.tag.endswith("annotation"):
        text = comment(element.findtext("{*}creator"), _words(*element.iter(_TEXT + "p")))
    else:
        text = _form_value(element)
    element.clear(keep_tail=True)
    element.tag, element.text = _TEXT + "span", text
    if (parent := element.getparent()).tag == _DRAW + "page":
        parent.replace(element, _frame(parent, text))


def _form_value(field: Any) -> str:
    settings = [(attribute(each, "name"), attribute(each, "value")) for each in field]
    if (attribute(field, "type") or "").endswith("CHECKBOX"):
        return tick_box(("Checkbox_Checked", "true") in settings)
    entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
    chosen = int(dict(settings).get("Dropdown_Selected") or -1)
    return label(f"Chosen: {entries[chosen]}") if chosen in range(len(entries)) else ""


def _mark_slide(number: int, page: Any, style: Any) -> None:
    is_hidden = _setting(style, "drawing-page", "visibility") == "hidden"
    page.insert(0, _frame(page, label(slide_label(number, is_hidden))))
    # anydoc puts titles first.
    page[0].set(_PRESENTATION + "class", "title")
    for frame in page.findall("{*}notes/{*}frame"):
        if attribute(frame, "class") == "page-number":
            frame.getparent().remove(frame)
        elif _words(frame) and (first := frame.find(f".//{_TEXT}p")) is not None:
            first.text = f"{label('Speaker notes')} {first.text or ''}"


def _frame(page: Any, text: str) -> Any:
    from lxml import etree

    frame = page.makeelement(_DRAW + "frame")
    etree.SubElement(etree.SubElement(frame, _DRAW + "text-box"), _TEXT + "p").text = text
    return frame


def _margins(styles: Any, name: str) -> list[str]:
    margins = styles.iter(*(f"{{*}}{name}{pages}" for pages in ("", "-left", "-first")))
    texts = dict.fromkeys(_words(*margin.iter(_TEXT + "p")) for margin in margins)
    return [f"[{name.capitalize()}: {text}]" for text in texts if text]


def _words(*paragraphs: Any) -> str:
    return " ".join("".join(each.itertext()) for each in paragraphs).strip()
