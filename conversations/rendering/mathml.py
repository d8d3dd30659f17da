"""Rewrites latex2mathml's MathML 3 as MathML Core, the part that every browser draws.

latex2mathml's own serialiser unescapes text, so that markup in a formula would become real.
"""

import re
import unicodedata
from html import escape, unescape
from xml.etree.ElementTree import Element

MAX_DEPTH = 80

_CHILD_COUNTS = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_SCRIPTED = ("msub", "msup", "msubsup")
_LIMIT_WORDS = frozenset({"lim", "max", "min", "sup", "inf"})
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]{1,6};")
_ESCAPED_IN_TEXT = re.compile(r"\\([%$&#_{}])")
_MISREAD = re.compile(r"\\[A-Za-z]|^&$")
_NOT = "\N{BIG SOLIDUS}"


class BadFormula(ValueError):
    pass


def core_mathml(math: Element) -> str:
    for element in math.iter():
        element.text = _CHARACTER_REFERENCE.sub(lambda reference: unescape(reference[0]), element.text or "")
    for element in list(math.iter()):
        # Only this module may give classes, not \class.
        element.attrib.pop("class", None)
        _check(element)
        _style_text(element)
        _adapt(element, display=math.get("display") == "block")
    if math.get("display") == "block":
        math.set("tabindex", "0")
    return _serialise(math, depth=0)


def _check(element: Element) -> None:
    if len(element) != _CHILD_COUNTS.get(element.tag, len(element)):
        raise BadFormula(f"{element.tag} lacks an argument")
    if element.tag == "mi" and _MISREAD.search(element.text or ""):
        raise BadFormula("unknown command or environment")


def _style_text(element: Element) -> None:
    """Core has no bold or script variants: they are characters of their own."""
    text = element.text or ""
    if element.tag == "mtext":
        text = _ESCAPED_IN_TEXT.sub(r"\1", text)
    variant = element.get("mathvariant", "normal")
    if variant != "normal" and element.tag != "mtext":
        text = "".join(_in_variant(character, variant) for character in text)
    element.text = text


def _in_variant(character: str, variant: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # The commonest letters were encoded first, under shorter names.
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character


def _adapt(element: Element, *, display: bool) -> None:
    if element.tag == "menclose":
        element.tag = "mrow"
        is_struck = "strike" in element.get("notation", "")
        element.set("class", "prose__cancelled" if is_struck else "prose__boxed")
    elif element.tag == "msub" and display and element[0].text in _LIMIT_WORDS:
        element.tag = "munder"
    elif element.tag == "mover" and element[1].text == "\N{HORIZONTAL BAR}":
        # Fonts seldom have a bar that stretches.
        element.tag = "mrow"
        element.set("class", "prose__overlined")
        del element[1]
    elif element.text == "|" and element.get("stretchy") == "false":
        # Browsers would space the bars of "|x|" like an operator.
        element.attrib.update(lspace="0", rspace="0")
    elif element.tag in ("mrow", "mstyle", "mtd"):
        _negate(element)
        _group_matrices_with_brackets(element)
        _space_function_names(element)
        _stack_lines(element)


def _negate(row: Element) -> None:
    r"""For "\not", few fonts have the slash that latex2mathml lays over the next sign."""
    for index in reversed(range(len(row) - 1)):
        slash, sign = row[index], row[index + 1]
        if slash.tag != "mpadded" or slash.findtext("mtext") != _NOT:
            continue
        negated = unicodedata.normalize("NFC", f"{sign.text}\N{COMBINING LONG SOLIDUS OVERLAY}")
        if sign.text and len(negated) == 1:
            sign.text = negated
        else:
            sign = _element("mrow", [sign])
            sign.set("class", "prose__cancelled")
        row[index : index + 2] = [sign]


def _group_matrices_with_brackets(row: Element) -> None:
    """A bracket stretches to the tallest thing in its row, which may be another matrix."""
    for index in reversed(range(len(row) - 2)):
        trio = row[index : index + 3]
        if [child.tag for child in trio] == ["mo", "mtable", "mo"] and (trio[0].text or "-") in "([{|\u2016":
            row[index : index + 3] = [_element("mrow", trio)]


def _space_function_names(row: Element) -> None:
    """Otherwise "sin x" is drawn as "sinx"."""
    for index in reversed(range(1, len(row))):
        pair = row[index - 1], row[index]
        if any(map(_is_function_name, pair)) and all(child.tag not in ("mo", "mspace") for child in pair):
            row.insert(index, Element("mspace", width="0.167em"))


def _is_function_name(element: Element) -> bool:
    base = element[0] if element.tag in _SCRIPTED and len(element) else element
    return base.tag == "mi" and len(base.text or "") > 1


def _stack_lines(row: Element) -> None:
    """Core has no line breaks, so the lines become a table's rows."""
    lines: list[list[Element]] = [[]]
    for child in row:
        if child.get("linebreak") == "newline":
            lines.append([])
        else:
            lines[-1].append(child)
    if len(lines) > 1:
        table = _element("mtable", [_element("mtr", [_element("mtd", line)]) for line in lines])
        table.set("displaystyle", "true")
        row[:] = [table]


def _element(tag: str, children: list[Element]) -> Element:
    element = Element(tag)
    element.extend(children)
    return element


def _serialise(element: Element, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise BadFormula("nested too deeply")
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items())
    children = "".join(_serialise(child, depth + 1) for child in element)
    return f"<{element.tag}{attributes}>{escape(element.text or '')}{children}</{element.tag}>"
