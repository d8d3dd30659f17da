"""Hides from comrak the things it would misread or drop, and puts them back afterwards.

Every change inserts or substitutes a Unicode noncharacter, and is undone wherever it lands. So nothing here
needs to know whether it is inside a code block, and lines keep their numbers.
"""

import re
from collections import Counter
from urllib.parse import quote, unquote

RUN_LENGTH = 160

NOT_A_BLOCK = "\ufdd0"
IN_FORMULA = "\ufdd1"
_PIPE = "\ufdd2"
_CUT = "\ufdd3"

CUT_MARK = re.compile(f"{_CUT}([0-9]{{1,9}}){_CUT} ?")
"""A place where a long line may be divided into runs. It holds its own offset in the markdown."""

_UNUSABLE = re.compile("[\x00\ud800-\udfff\ufdd0-\ufdd3]")
_MARKS = re.compile(f"{CUT_MARK.pattern}|[{NOT_A_BLOCK}{IN_FORMULA}{_CUT}]")
_QUOTED_MARK = re.compile("|".join(map(quote, (NOT_A_BLOCK, IN_FORMULA, _PIPE, _CUT))))

_LONG_LINE = re.compile(rf"^.{{{RUN_LENGTH},}}", re.MULTILINE)
# After a word or a CJK clause, but not before a link's title or inside its label.
_CUT_POINT = re.compile(
    r"""(?:[\w.,] (?=[^\s"'(#])|[\u3001\u3002\uff01\uff0c\uff1b\uff1f](?=\w))(?![^\[\]]{0,80}\])"""
)

# A group before `*+` is atomic, or Python before 3.11.5 would keep part of its last, failed repeat.
_LINE_START = r"^(?>[ \t>]|[-+*][ \t]|[0-9]{1,9}[.)][ \t])*+"
_HTML_BLOCK = re.compile(rf"{_LINE_START}(?=<[A-Za-z/!?])(?!<[^\s<>:@]+[:@][^\s<>]+>)", re.MULTILINE)
_DEFINITION = re.compile(
    rf"{_LINE_START}(?=\[(?P<label>[^\[\]]{{1,999}})\]:(?P<url>[ \t]*<?(?:https?|mailto):)?)", re.MULTILINE
)
_LABEL = re.compile(r"\[([^\[\]]+)\]")

_TABLE_ROW = re.compile(r"^[ \t>]*\|.*[`$].*", re.MULTILINE)
_CODE_OR_FORMULA = re.compile(r"`[^`]+`|(?<![\w$])\$(?!\|?[\s$])[^$]+(?<!\s)(?<!\s\|)\$(?![0-9])")
_BARE_PIPE = re.compile(r"(?<!\\)\|")

# Stops at another delimiter, a blank line or a fence.
_FORMULA_BODY = r"(?>(?!\$\$|(?<!\\)\\[\[\]]|\n[ \t>]*(?:\n|```|~~~))[\s\S])*+"
_OPENER = r"(?:\$\$|\\\[)"
_CLOSER = r"(?:\$\$|\\\])"
_DISPLAY_FORMULA = re.compile(
    rf"{_LINE_START}{_OPENER}(?:{_FORMULA_BODY}{_CLOSER}|[ \t]*(?=\n){_FORMULA_BODY}\Z)"
    # After other words, "$$" may be a restaurant's price, so the closer has to start its line.
    rf"|\$\$[^$\n]+\$\$| {_OPENER}[ \t]*(?=\n){_FORMULA_BODY}(?<=\s)(?<!\S ){_CLOSER}",
    re.MULTILINE,
)


def normalise(text: str) -> str:
    return _UNUSABLE.sub("\N{REPLACEMENT CHARACTER}", text).replace("\r\n", "\n").replace("\r", "\n")


def shield(text: str) -> str:
    text = _LONG_LINE.sub(_mark_cuts, text)
    if "$$" in text or "\\[" in text:
        text = _DISPLAY_FORMULA.sub(_hold_formula_together, text)
    if "<" in text:
        # A raw HTML block would swallow the markdown after it, up to the next blank line.
        text = _HTML_BLOCK.sub(rf"\g<0>{NOT_A_BLOCK}", text)
    if "]:" in text:
        text = _show_idle_definitions(text)
    if "|" in text:
        text = _TABLE_ROW.sub(lambda row: _CODE_OR_FORMULA.sub(_hide_pipes, row[0]), text)
    return text


def unshield(text: str) -> str:
    return text if text.isascii() else _MARKS.sub("", text).replace(_PIPE, "|")


def unshield_url(url: str) -> str:
    """comrak has percent-encoded the marks along with the rest."""
    return unshield(_QUOTED_MARK.sub(lambda mark: unquote(mark[0]), url))


def _mark_cuts(match: re.Match[str]) -> str:
    line, pieces, position = match[0], [], 0
    while point := _CUT_POINT.search(line, position + RUN_LENGTH):
        # With a space on both sides, the mark changes neither emphasis nor a bare URL next to it.
        space = " " if point[0].endswith(" ") else ""
        pieces.append(f"{line[position : point.end()]}{_CUT}{match.start() + point.end()}{_CUT}{space}")
        position = point.end()
    return "".join(pieces) + line[position:]


def _hold_formula_together(match: re.Match[str]) -> str:
    """Keeps a formula's lines, such as "- b" and "=", from starting lists and headings."""
    if "\n" not in match[0]:
        return match[0]
    first_line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.end()]
    indent = r"[ \t>]*+" if first_line.lstrip().startswith(">") else r"[ \t]*+"
    return re.sub(rf"\n{indent}(?=.)", rf"\g<0>{IN_FORMULA}", match[0])


def _show_idle_definitions(text: str) -> str:
    """A line such as "[1]: Smith" defines a link, and would vanish even though no link comes of it."""
    mentions = Counter(label.casefold() for label in _LABEL.findall(text))

    def show_if_idle(match: re.Match[str]) -> str:
        makes_a_link = match["url"] and mentions[match["label"].casefold()] > 1
        return match[0] if makes_a_link else match[0] + NOT_A_BLOCK

    return _DEFINITION.sub(show_if_idle, text)


def _hide_pipes(match: re.Match[str]) -> str:
    return _BARE_PIPE.sub(_PIPE, match[0])
