"""A document that is a zip of XML parts, some of which are changed before it is converted."""

import posixpath
import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from conversations.formats.facts import TOO_LARGE, Fault

_MOST_XML_BYTES = 150_000_000
_MEDIA = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf|svm|mp[34]|m4[av]|mov|wav|wmv|avi)", re.I)
_THUMBNAIL = re.compile(r"docProps/|Thumbnails/")
_EMBEDDED = re.compile(r"\w+/embeddings/oleObject|Object \d+|xl/charts/")


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.names = dict.fromkeys(archive.namelist())
        self._trees: dict[str, Any] = {}

    def xml(self, name: str) -> Any:
        """Changes to it are saved. A missing part is an empty one."""
        from lxml import etree

        if name not in self.names:
            return etree.Element("missing")
        if name not in self._trees:
            self._trees[name] = etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False))
        return self._trees[name]

    def read(self, name: str) -> bytes:
        if self.archive.getinfo(name).file_size > _MOST_XML_BYTES:
            raise Fault(TOO_LARGE)
        return self.archive.read(name)

    def linked(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office part refers to, by the reference's id."""
        folder, base = posixpath.split(name)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            for link in self.xml(posixpath.join(folder, "_rels", f"{base}.rels"))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def saved(self) -> bytes:
        """A copy with the changes, and with its pictures emptied."""
        from lxml import etree

        if sum(self.archive.getinfo(name).file_size for name in self.names) > 4 * _MOST_XML_BYTES:
            raise Fault(TOO_LARGE)
        output = BytesIO()
        with ZipFile(output, "w") as copy:
            for name in self.names:
                if name in self._trees:
                    copy.writestr(name, etree.tostring(self._trees.pop(name), encoding="utf-8"))
                else:
                    copy.writestr(name, b"" if _MEDIA.fullmatch(name) else self.read(name))
        return output.getvalue()

    @property
    def notice(self) -> str:
        names = [name for name in self.names if not _THUMBNAIL.match(name)]
        lost = ["pictures"] * any(map(_MEDIA.fullmatch, names))
        lost += ["embedded objects"] * any(map(_EMBEDDED.match, names))
        return f"Its {' and '.join(lost)} were left out." if lost else ""


def attribute(element: Any, name: str) -> str | None:
    """In whichever namespace, since Office's strict and usual files differ in that."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if key.endswith(f"}}{name}")), None)


def words_in(element: Any) -> str:
    """Of an Office element's paragraphs, on one line."""
    paragraphs = ("".join(text.text or "" for text in each.iter("{*}t")) for each in element.iter("{*}p"))
    return " ".join(filter(None, paragraphs)).strip()
