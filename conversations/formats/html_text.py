"""The words of an email's HTML, in one pass. Reshaping it as a tree takes too long for a large one."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "pre", "tr", "li", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSHOWN = {"title", "script", "style"}
# Without these, a price or a power would change.
_KEPT = {"sup", "sub", "s", "del"}


def shown_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    lines = (line.rstrip() for line in "".join(reader.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._open: set[str] = set()
        self._address = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.add(tag)
        if tag == "a":
            self._address = dict(attrs).get("href") or ""
        elif tag in _KEPT:
            self.pieces.append(f"<{tag}>")
        elif tag == "br" or (tag in _BLOCKS and self.pieces[-1] != "\n"):
            self.pieces.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        if tag == "a" and self._address.startswith("http") and self._address != self.pieces[-1]:
            self.pieces.append(f" <{self._address}>")
        elif tag in _KEPT:
            self.pieces.append(f"</{tag}>")
        elif tag in ("td", "th"):
            self.pieces.append("\t")
        elif tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if "pre" not in self._open:
            data = re.sub(r"\s+", " ", data.lstrip() if self.pieces[-1] in ("\n", "\t") else data)
        if data and self._open.isdisjoint(_UNSHOWN):
            self.pieces.append(data)
