"""Tells formulas from prices, variables and escaped brackets."""

import re

from conversations.rendering.shielding import unshield
from conversations.rendering.surroundings import Edit, Place, is_in_path, is_operand, is_unspaced

_TEX = re.compile(r"[\\^]|_[{0-9]|(?<![A-Za-z]{2})_")
_RELATION = re.compile(r"[=+<>*]")
_WORD = re.compile(r"(?<!\S)(?!(?:sin|cos|tan|log|ln|exp|mod|d[a-z])\b)[^\W\d_]{2,}(?![\w(])")
_UNFINISHED = re.compile(r"(?<![\\^_])[-+*/=,.:;_(\[{<>&\"'@]$")
_SUFFIX = re.compile(r"(?:s|st|nd|rd|th)\b")
# It starts as no formula does, holds another sign or code, or ends as a hidden share on Windows.
_NEVER_A_FORMULA = re.compile(r"""^[),;:/"'*]|^\.(?![0-9])|(?<!\\)\$|`|\s\\\\\w+\\\w+$""")
_TWO_AMOUNTS = re.compile(r"[0-9][0-9.]*(?:\+|[kKM][,;]?)? [0-9]")
# In a regular expression, escaped brackets are a group, or the brackets themselves.
_IN_A_PATTERN = re.compile(r"""\b(?:sed|grep|awk) (?:-\w+ )*(?:'[^']*|"[^"]*)$""")
_CHARACTER_CLASS = re.compile(r"(?<!\\)\\[dws][{+*?]")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_REST_OF_RANGE = re.compile(r"[-/][0-9.,]+\$")


def misread_formula(place: Place) -> list[Edit]:
    latex, before, after = unshield(place.node.text), place.before, place.after
    is_display = place.node.attributes["data-math-style"] == "display"
    has_signs = bool(_TEX.search(latex) or _RELATION.search(latex))
    is_among_words = bool(before.strip(" \t>-*") or after.strip())
    if place.written[0] == "\\":
        if is_in_path(before) or _IN_A_PATTERN.search(before) or _CHARACTER_CLASS.search(latex):
            return place.as_written(2, 2)
        if is_display and is_among_words and not has_signs and (latex.isdigit() or _WORD.search(latex)):
            # Brackets that were escaped, as in "\[1\]".
            return [(place.node.start, ""), (place.node.end - 2, ""), *place.as_written(2, 2)[1::2]]
        return []
    if is_display:
        is_prose = not has_signs and (_WORD.search(latex) or not any(map(str.isalnum, latex)))
        is_price = before.endswith("$") or after.startswith("$") or latex.startswith((")", ",", "*"))
        return place.as_written(2, 2) if is_among_words and (is_prose or is_price) else []
    return [] if _is_inline_formula(latex, before[-1:], after) else place.as_written(1, 1)


def _is_inline_formula(latex: str, before: str, after: str) -> bool:
    if "$" in (before, after[:1]) or _NEVER_A_FORMULA.search(latex):
        return False
    if _UNFINISHED.search(latex.rstrip("'")) and (is_operand(after[:1], "_{(*") or latex[0].isdigit()):
        return False
    if _TEX.search(latex):
        return not latex.endswith("\\")
    if is_operand(before) or (is_operand(after[:1], "_{") and not _SUFFIX.match(after)):
        return False
    if (ends := _RANGE.fullmatch(latex)) and int(ends[1]) < int(ends[2]):
        return False
    has_words = (latex[0].isdigit() and _WORD.search(latex)) or any(map(is_unspaced, latex))
    is_prose = has_words and not _RELATION.search(latex)
    return not (is_prose or _TWO_AMOUNTS.match(latex) or _REST_OF_RANGE.match(after))
