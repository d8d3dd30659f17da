"""Tells the marks of lists, quotations, headings and tables from signs such as plus, minus and more than."""

import re

from conversations.rendering.shielding import literal, unshield
from conversations.rendering.surroundings import Edit, Place

_AMOUNT = re.compile(r"[$€£¥]?[0-9][0-9.,]* ?%? ?(?:=|$)")
_TERMS_ABOVE = re.compile(r"^ *[$€£¥]?[0-9][0-9.,]* *\n(?: *[-+*] +[$€£¥]?[0-9][0-9.,]* *\n)* *\Z", re.M)
_OPENS_AN_ITEM = re.compile(r" *(?:[-+*]|[0-9]+[.)]) +")
_SPACED_SIGN = re.compile(r"[-+>] +[$€£¥]?[0-9]")
_SCHEDULE = re.compile(r"\*(?: [*0-9][*0-9/,-]*){4} ")
_MORE_THAN = re.compile(r"^>(?=[0-9=€£¥]|\$(?!\$)|>> )", re.M)
_COMPARED = re.compile(r"^ *[<\u2264\u2265]=? ?[$€£¥]?[0-9]", re.M)
_THRESHOLD = re.compile(r"> (?![12][0-9]{3}:)[$€£¥]?[0-9][0-9.,]* ?[\w%°/]{0,8} ?(?:: |= |\u2192|-> )")
_UNDERLINED_SUM = re.compile(r"(?:[^\w\n]|[0-9x])*[0-9](?:[^\w\n]|[0-9x])*|[-+*\u00d7\u2212] *[$€£¥]?[0-9].*")
_UNSPACED_BAR = re.compile(r"(?<=[^\s|])\|++(?=[^\s|])")


def misread_quotation(place: Place) -> list[Edit]:
    """More than, or Python's prompt."""
    if _signs_an_item(place) or _is_threshold(place):
        return place.as_written(1)
    return [(place.node.start + sign.start(), literal(">")) for sign in _MORE_THAN.finditer(place.written)]


def misread_item(place: Place) -> list[Edit]:
    """A line of a sum, of a crontab, or of a legend, as in "* = required"."""
    line, start = place.written.partition("\n")[0], place.node.start
    if schedule := _SCHEDULE.match(line):
        return [(start + index, literal("*")) for index, each in enumerate(schedule[0]) if each == "*"]
    if _signs_an_item(place) or line[1:].startswith(" = "):
        return place.as_written(1)
    is_in_sum = line[0] == "+" or _TERMS_ABOVE.search(unshield(place.source[max(start - 200, 0) : start]))
    return place.as_written(1) if is_in_sum and _AMOUNT.match(line[1:].strip()) else []


def misread_list(place: Place) -> list[Edit]:
    """Gains and losses, pros and cons, or a diff. As bullets, both signs would look the same."""
    sign, indent = place.source[place.node.start], place.before
    opposite = indent + ("- " if sign == "+" else "+ ")
    is_gain = sign == "+" and not indent and _SPACED_SIGN.match(place.source, place.node.start)
    if is_gain or place.line_above.startswith(opposite) or place.line_below.startswith(opposite):
        return [(item.start, literal(sign)) for item in place.node.elements]
    return []


def misread_heading(place: Place) -> list[Edit]:
    """As in "# of users", an equals sign on a line of its own, or the line under a sum."""
    *lines, underline = place.written.split("\n")
    if lines and (underline == "=" or _UNDERLINED_SUM.fullmatch(unshield(lines[-1]).strip())):
        offset = place.node.end - len(underline.lstrip(" \t>"))
        return [(offset, literal(place.source[offset]))]
    return place.as_written(place.written.startswith("# of "))


def misread_row(place: Place) -> list[Edit]:
    """Bars inside a cell, as in "a|b", are known when they are just those that the header has no room for."""
    surplus = place.source[place.node.elements[-1].end : place.node.end].rstrip().removesuffix("|")
    if not surplus:
        return []
    bars = [index for run in _UNSPACED_BAR.finditer(place.written) for index in range(*run.span())]
    return [(place.node.start + bar, literal("|")) for bar in bars] if len(bars) == surplus.count("|") else []


def _is_threshold(place: Place) -> bool:
    written = unshield(place.written[:200])
    is_compared = _COMPARED.match(place.line_above) or _COMPARED.search(written)
    return bool(_THRESHOLD.match(written) or (is_compared and _SPACED_SIGN.match(written)))


def _signs_an_item(place: Place) -> bool:
    return bool(_OPENS_AN_ITEM.fullmatch(place.before) and _SPACED_SIGN.match(place.source, place.node.start))
