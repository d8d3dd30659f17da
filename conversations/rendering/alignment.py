"""Maps a passage between the words that the page shows and the markdown that they came from.

White space is not counted in what is shown, since it depends on how the text was laid out.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from html import unescape

from conversations.rendering.document import read
from conversations.rendering.inlines import inline_html
from conversations.rendering.shielding import MARK, normalise, unshield, written_for
from conversations.rendering.syntax import BLOCK_TAGS, Node

_TAG = re.compile("<[^>]*>")
_ENTITY = re.compile(r"(?:\s|&nbsp;)*(&#?\w{1,32};)?")
_BEFORE_CONTENT = {
    "li": re.compile(r"[0-9]*[-+*.)]"),
    "pre": re.compile(r"(?:```|~~~).*"),
}
_MOST_SKIPPED = 1_000


@dataclass(frozen=True, slots=True)
class _Extent:
    """An element's characters in what is shown, and in the markdown."""

    shown: range
    written: range
    is_indivisible: bool


def squeezed(text: str) -> str:
    return "".join(text.split())


class Alignment:
    def __init__(self, markdown: str) -> None:
        document = read(normalise(markdown))
        self.markdown = unshield(document.source)
        self._mark_ends, self._shifts = [0], [0]
        self._kept_as_written: set[int] = set()
        for mark in MARK.finditer(document.source):
            if mark["code"]:
                self._kept_as_written.add(mark.start() - self._shifts[-1])
            self._mark_ends.append(mark.end())
            self._shifts.append(self._shifts[-1] + len(mark[0]) - len(written_for(mark)))
        self._characters: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._extents: list[_Extent] = []
        self._cursor = 0
        for block in document.root.elements:
            self._follow(block)
        self.shown = "".join(self._characters)

    def whole(self, shown: range) -> range:
        """Widened so that it leaves no formula, row or emphasis half open."""
        start, stop = shown.start, shown.stop
        for extent in self._extents:
            inside = extent.shown
            is_crossed = (start in inside) != (stop - 1 in inside)
            if extent.is_indivisible and is_crossed:
                start, stop = min(start, inside.start), max(stop, inside.stop)
        # The characters of a formula all have the same source.
        return range(
            bisect_left(self._starts, self._starts[start]), bisect_right(self._starts, self._starts[stop - 1])
        )

    def source_of(self, shown: range) -> str:
        start, end = self._starts[shown.start], self._ends[shown.stop - 1]
        for extent in self._extents:
            if extent.shown.start == shown.start and extent.shown.stop < shown.stop:
                start = min(start, extent.written.start)
            if extent.shown.stop == shown.stop and extent.shown.start > shown.start:
                end = max(end, extent.written.stop)
        for extent in self._extents:
            if extent.shown == shown and "\n" in self.markdown[start:end]:
                start, end = min(start, extent.written.start), max(end, extent.written.stop)
        source = self.markdown[start:end].strip()
        indent = self.markdown[self.markdown.rfind("\n", 0, start) + 1 : start]
        return indent + source if "\n" in source and not indent.strip(" \t>") else source

    def start_of(self, shown: int) -> int:
        """Where this character is written, with the marks that open whatever it is the first of."""
        opened = (extent.written.start for extent in self._extents if extent.shown.start == shown)
        return min([self._starts[shown], *opened])

    def shown_within(self, start: int, end: int) -> range:
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def _offset(self, shielded: int) -> int:
        return shielded - self._shifts[bisect_right(self._mark_ends, shielded) - 1]

    def _follow(self, node: Node, in_code: bool = False) -> None:
        first, (opener, closer) = len(self._starts), map(unshield, node.marks)
        start = max(self._offset(node.start), self._cursor) if node.end else self._find(opener)
        end = self._offset(node.end) if node.end else start + len(opener)
        if node.tag in ("math", "img", "escaped") or "footnote" in node.attributes:
            self._add(_shown(node), start, max(start, end))
        else:
            opening = node.tag in _BEFORE_CONTENT and _BEFORE_CONTENT[node.tag].match(self.markdown, start)
            self._cursor = opening.end() if opening else start + len(opener)
            children = node.children
            if "alert" in node.attributes:
                title, *children = node.children
                self._add(_shown(title), start, self._find("\n"))
            for child in children:
                if isinstance(child, Node):
                    self._follow(child, node.tag == "pre")
                else:
                    self._follow_text(unshield(child), in_code or node.tag == "code")
            if node.tag == "a":
                # An address that cannot be followed is shown after its label.
                self._add(_shown(node)[len(self._starts) - first :], self._cursor, max(self._cursor, end))
            end = end if node.end else self._find(closer) + len(closer)
        self._cursor = end = max(self._cursor, end)
        if len(self._starts) > first and not in_code and node.tag not in ("thead", "tbody"):
            is_indivisible = node.tag not in (*BLOCK_TAGS, "td", "th")
            self._extents.append(_Extent(range(first, len(self._starts)), range(start, end), is_indivisible))

    def _follow_text(self, text: str, in_code: bool) -> None:
        for character in squeezed(text):
            entity = None if in_code else _ENTITY.match(self.markdown, self._cursor)
            is_decoded = entity and entity[1] and entity.start(1) not in self._kept_as_written
            if entity and is_decoded and unescape(entity[1]) == character:
                self._add(character, *entity.span(1))
            elif self.markdown.startswith(character, start := self._find(character)):
                self._add(character, start, start + 1)
            else:
                self._add(character, start, start)

    def _find(self, text: str) -> int:
        """Where it next is, or else the cursor."""
        return max(self.markdown.find(text, self._cursor, self._cursor + _MOST_SKIPPED), self._cursor)

    def _add(self, characters: str, start: int, end: int) -> None:
        self._characters += characters
        self._starts += [start] * len(characters)
        self._ends += [end] * len(characters)
        self._cursor = end


def _shown(node: Node | str) -> str:
    return squeezed(unescape(_TAG.sub("", inline_html([node]))))
