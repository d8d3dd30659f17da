"""A node among the text that it was parsed from, for the rules that judge whether it was meant."""

import re
import unicodedata
from dataclasses import dataclass

from conversations.rendering.shielding import literal, unshield
from conversations.rendering.syntax import Node

Edit = tuple[int, str]
"""The offset of a character, and what comrak should get in its place."""

_REACH = 120
_WORD_START = re.compile(r"[\s$]|\\[()\[\]]")
_PATH = re.compile(r"(?:\b[A-Za-z]:|%\w+%|^[\"'(]?[.~]{1,2})$|\\(?:[^\W_]|\.)|[A-Za-z]:\\")
_PATH_WITH_SPACES = re.compile(r"\b[A-Za-z]:\\(?:(?:\S+ ){1,3}\S*[\w)]|\S*[\])])$")


@dataclass(frozen=True, slots=True)
class Place:
    """A node, with the rest of its line on either side."""

    node: Node
    source: str

    @property
    def written(self) -> str:
        return self.source[self.node.start : self.node.end]

    @property
    def before(self) -> str:
        return unshield(self.source[max(self.node.start - _REACH, 0) : self.node.start]).rpartition("\n")[2]

    @property
    def after(self) -> str:
        return unshield(self.source[self.node.end : self.node.end + _REACH]).partition("\n")[0]

    @property
    def line_above(self) -> str:
        end = max(self.source.rfind("\n", 0, self.node.start), 0)
        return unshield(self.source[self.source.rfind("\n", 0, end) + 1 : end][:_REACH])

    @property
    def line_below(self) -> str:
        return unshield(self.source[self.node.end : self.node.end + _REACH]).partition("\n")[2]

    def as_written(self, opening: int, closing: int = 0) -> list[Edit]:
        start, end = self.node.start, self.node.end
        offsets = (*range(start, start + opening), *range(end - closing, end))
        return [(offset, literal(self.source[offset])) for offset in offsets]


def is_unspaced(character: str) -> bool:
    """In Chinese, Japanese, Korean and Thai, marked words touch their neighbours."""
    return unicodedata.east_asian_width(character) in "WF" or "\u0e00" <= character <= "\u0eff"


def is_operand(character: str, others: str = "") -> bool:
    return bool(character) and (character in others or (character.isalnum() and not is_unspaced(character)))


def is_in_path(before: str) -> bool:
    return bool(_PATH.search(_WORD_START.split(before)[-1]) or _PATH_WITH_SPACES.search(before))
