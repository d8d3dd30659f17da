"""Reads an e-book's chapters in order."""

from zipfile import ZipFile

from conversations.formats.facts import Fault, FileFacts, document
from conversations.formats.office.marks import SPANS, as_markdown
from conversations.formats.office.package import Package

_PAGES = (".xhtml", ".html", ".htm")


def read_epub(archive: ZipFile, data: bytes) -> FileFacts:
    from lxml import etree

    package = Package(archive)
    # Books without DRM list their fonts here.
    locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if any(each.get("URI", "").endswith(_PAGES) for each in locked):
        raise Fault("This book is encrypted with DRM.")
    for name in package.names:
        if name.endswith(_PAGES):
            try:
                page = package.xml(name)
            except etree.XMLSyntaxError:
                continue  # anydoc is more forgiving.
            for each in page.iter("{*}sup", "{*}sub"):
                opening, closing = tuple(SPANS["superscript" if each.tag.endswith("p") else "subscript"])
                each.text, each.tail = opening + (each.text or ""), closing + (each.tail or "")
    return document("application/epub+zip", as_markdown(package.saved(), "epub"), package.notice)
