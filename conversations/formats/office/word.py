"""Reads a Word document as Markdown, with its equations in LaTeX."""

import re
from zipfile import ZipFile

from conversations.formats.facts import FileFacts, document
from conversations.formats.office.marks import as_markdown, keep_indents, spelt_out
from conversations.formats.office.package import Package, words_in
from conversations.formats.office.word_marks import RunMarker

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_TEXT_PARTS = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")


def read_word(archive: ZipFile, data: bytes) -> FileFacts:
    package = Package(archive)
    marker = RunMarker(package.xml("word/styles.xml"), package.xml("word/comments.xml"))
    margins: dict[str, dict[str, None]] = {"header": {}, "footer": {}}
    for part in filter(None, map(_TEXT_PARTS.fullmatch, sorted(package.names))):
        root = package.xml(part[0])
        marker.mark(root)
        if part[1] in margins and (words := words_in(root)):
            margins[part[1]][f"[{part[1].capitalize()}: {spelt_out(words)}]"] = None
        elif part[1] == "document":
            keep_indents(root)
    body = as_markdown(package.saved(), "docx").strip()
    text = "\n\n".join([*margins["header"], body, *margins["footer"], *map(spelt_out, marker.unplaced)])
    return document(MEDIA_TYPE, text, package.notice)
