"""Finds, in comrak's tree, the markup that the writer did not plainly mean.

Where it could be either, the characters stay: a stray asterisk is a blemish, and "234" for "2*3*4" is wrong.
Each rule looks only at a node and the text beside it, so that it decides the same while a reply streams.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

from conversations.rendering import signs
from conversations.rendering.addresses import EMBEDDED_PICTURE, FOLLOWABLE
from conversations.rendering.dollars import misread_formula
from conversations.rendering.emphasis import misread_emphasis
from conversations.rendering.shielding import LINK_END, literal
from conversations.rendering.surroundings import Edit, Place, is_in_path, is_operand, is_unspaced
from conversations.rendering.syntax import Node

_ESCAPED_ON_PURPOSE = "*_`$#[]<>~&%"
_CONTRACTION = re.compile(r"`(?:[stdm]|re|ll|ve)[.,!?]? ")
_STARTS_A_BLOCK = re.compile(r"[ \t>]*(?:[-+*] +)?(?:[0-9]+\\[.)]|\\[-+=])")
# A letter follows a slash, a dot or a hash, as it does not in "[0,1](2.5)".
_FILE = re.compile(r"(?:sandbox:)?(?=[\w%-]*+[/#.][0-9./#%-]*+\w)[\w./#%-]++")


def misreadings(parent: Node, source: str, block: Node | None = None) -> Iterator[Edit]:
    for node in parent.children:
        if isinstance(node, str):
            continue
        if node.tag in _RULES:
            openers, rule = _RULES[node.tag]
            if source.startswith(openers, node.start):
                yield from rule(Place(node, source))
            elif block and node.tag in _LOSES_CHARACTERS:
                # comrak lost its place, as it does after a link's definition, so nothing can be judged.
                yield from every_delimiter(source, block.start, block.end)
                return
        yield from misreadings(node, source, node if node.tag in _HOLDS_INLINES else block)


def every_delimiter(source: str, start: int, end: int) -> Iterator[Edit]:
    for found in re.compile(r"[*_~$\\]").finditer(source, start, end):
        yield found.start(), literal(found[0])


def _escape(place: Place) -> list[Edit]:
    before, written, after = place.before, place.written, place.after
    if _STARTS_A_BLOCK.fullmatch(before + written) or (written == "\\!" and after.startswith("[")):
        return []
    is_path = is_in_path(before) or re.match(r"[^\s$]*\\[^\W_]", after)
    is_shrug = before.endswith("\N{MACRON}")
    return [] if written[-1] in _ESCAPED_ON_PURPOSE and not (is_path or is_shrug) else place.as_written(2)


def _code(place: Place) -> list[Edit]:
    """Some keyboards make a backtick the easiest apostrophe."""
    is_apostrophe = place.before[-1:].isalpha() and _CONTRACTION.match(place.written)
    return place.as_written(1) if is_apostrophe else []


def _line_break(place: Place) -> list[Edit]:
    """A shell's continuation, or a folder."""
    return place.as_written(1) if place.before.endswith(" ") or is_in_path(place.before) else []


def _link(place: Place) -> list[Edit]:
    node, written = place.node, place.written
    url = node.attributes.get("href") or node.attributes.get("src", "")
    if node.tag == "img" and EMBEDDED_PICTURE.match(url):
        return []
    if FOLLOWABLE.match(url):
        return [] if written[0] in "[!<" else list(_ends_of_bare_link(node.start, written))
    is_file = _FILE.fullmatch(url) and "title" not in node.attributes
    if is_file and written[0] != "<" and not is_operand(place.before[-1:], ")]"):
        return []
    return place.as_written(2 if node.tag == "img" else 1) if written[0] in "[!<" else []


def _ends_of_bare_link(start: int, written: str) -> Iterator[Edit]:
    """comrak ends it only at a space. A path can hold any letters, but a host does not change its script."""
    host = re.match(r"(?:https?://)?[!-.0-~]*[A-Za-z0-9]", written)
    for index, character in enumerate(written):
        is_stop = unicodedata.category(character)[0] == "P" and character not in "\u2013\u2019\u30fb"
        ends_host = host and index == host.end() and is_unspaced(character)
        if not character.isascii() and (is_stop or ends_host):
            yield start + index, LINK_END + character


_RULES: dict[str, tuple[tuple[str, ...], Callable[[Place], list[Edit]]]] = {
    "em": (("*", "_"), misread_emphasis),
    "strong": (("**", "__"), misread_emphasis),
    "del": (("~~",), misread_emphasis),
    "sub": (("~",), lambda place: place.as_written(1, 1)),
    "math": (("$", "\\(", "\\["), misread_formula),
    "code": (("`",), _code),
    "escaped": (("\\",), _escape),
    "br": (("\\",), _line_break),
    "a": (("[", "<", "h", "w", "f"), _link),
    "img": (("![",), _link),
    "blockquote": ((">",), signs.misread_quotation),
    "ul": (("+", "-"), signs.misread_list),
    "li": (("+", "-", "*"), signs.misread_item),
    "h1": (("",), signs.misread_heading),
    "h2": (("",), signs.misread_heading),
    "tr": (("",), signs.misread_row),
}
_LOSES_CHARACTERS = frozenset({"em", "strong", "del", "sub", "math", "escaped"})
_HOLDS_INLINES = frozenset({"p", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"})
