"""Finds, in comrak's tree, the markup that the writer did not plainly mean.

Where it could be either, the characters stay: a stray asterisk is a blemish, and "234" for "2*3*4" is wrong.
Each rule looks only at a node and the text beside it, so that it decides the same while a reply streams.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

from conversations.rendering.addresses import EMBEDDED_PICTURE, FOLLOWABLE
from conversations.rendering.dollars import misread_formula
from conversations.rendering.emphasis import misread_emphasis
from conversations.rendering.shielding import LINK_END, literal, unshield
from conversations.rendering.surroundings import Edit, Place, is_in_path, is_operand, is_unspaced
from conversations.rendering.syntax import Node

_ESCAPED_ON_PURPOSE = "*_`$#[]<>~&%"
_STARTS_A_BLOCK = re.compile(r"[ \t>]*(?:[-+*] +)?(?:[0-9]+\\[.)]|\\[-+=])")
_AMOUNT = re.compile(r"[$€£¥]?[0-9][0-9.,]* ?%? ?(?:=|$)")
_TERMS_ABOVE = re.compile(r"^ *[$€£¥]?[0-9][0-9.,]* *\n(?: *[-+*] +[$€£¥]?[0-9][0-9.,]* *\n)* *\Z", re.M)
_OPENS_AN_ITEM = re.compile(r" *(?:[-+*]|[0-9]+[.)]) +")
_SPACED_SIGN = re.compile(r"[-+>] [$€£¥]?[0-9]")
_SCHEDULE = re.compile(r"\*(?: [*0-9][*0-9/,-]*){4} ")
_MORE_THAN = re.compile(r"^>(?=[0-9=€£¥]|\$(?!\$)|>> )", re.M)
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
    return [] if written[-1] in _ESCAPED_ON_PURPOSE and not is_path else place.as_written(2)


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


def _quotation(place: Place) -> list[Edit]:
    """More than, or Python's prompt."""
    if _OPENS_AN_ITEM.fullmatch(place.before) and _SPACED_SIGN.match(place.written):
        return place.as_written(1)
    signs = _MORE_THAN.finditer(place.written)
    return [(place.node.start + sign.start(), literal(">")) for sign in signs]


def _item(place: Place) -> list[Edit]:
    """A line of a sum, or of a crontab."""
    line, start = place.written.partition("\n")[0], place.node.start
    if schedule := _SCHEDULE.match(line):
        return [(start + index, literal("*")) for index, each in enumerate(schedule[0]) if each == "*"]
    if _OPENS_AN_ITEM.fullmatch(place.before) and _SPACED_SIGN.match(line):
        return place.as_written(1)
    is_in_sum = line[0] == "+" or _TERMS_ABOVE.search(unshield(place.source[max(start - 200, 0) : start]))
    return place.as_written(1) if is_in_sum and _AMOUNT.match(line[1:].strip()) else []


def _heading(place: Place) -> list[Edit]:
    """As in "# of users", or an equals sign on a line of its own."""
    return place.as_written(place.written.startswith("# of "), place.written.endswith("\n="))


_RULES: dict[str, tuple[tuple[str, ...], Callable[[Place], list[Edit]]]] = {
    "em": (("*", "_"), misread_emphasis),
    "strong": (("**", "__"), misread_emphasis),
    "del": (("~~",), misread_emphasis),
    "sub": (("~",), lambda place: place.as_written(1, 1)),
    "math": (("$", "\\(", "\\["), misread_formula),
    "escaped": (("\\",), _escape),
    "br": (("\\",), _line_break),
    "a": (("[", "<", "h", "w", "f"), _link),
    "img": (("![",), _link),
    "blockquote": ((">",), _quotation),
    "li": (("+", "-", "*"), _item),
    "h1": (("",), _heading),
}
_LOSES_CHARACTERS = frozenset({"em", "strong", "del", "sub", "math", "escaped"})
_HOLDS_INLINES = frozenset({"p", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"})
