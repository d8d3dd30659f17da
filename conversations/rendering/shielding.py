"""Hides from comrak the things it would misread or drop, and puts them back afterwards.

Every change inserts or substitutes a Unicode noncharacter, and is undone wherever it lands. So nothing here
needs to know whether it is inside a code block, and lines keep their numbers. Only what decides the blocks is
found here, since comrak's tree shows no trace of it afterwards. `misreadings` finds the rest in the tree.
"""

import re
from collections import Counter
from urllib.parse import quote, unquote

from conversations.rendering.fences import inner_closers

RUN_LENGTH = 160

NOT_A_BLOCK = "\ufdd0"
IN_FORMULA = "\ufdd1"
_PIPE = "\ufdd2"
_CUT = "\ufdd3"
_LITERAL = "\ufdd4"
_ADDED = "\ufdd5"
ESCAPED_PIPE = "\ufdd6"

LINK_END = f"<{_ADDED}"
OWN_BLOCK = f"# {_ADDED}"
"""Makes a heading of a line, which then ends any paragraph, list or table above it."""
_FORMULA_EDGE = f"$${_ADDED}"

CUT_MARK = re.compile(f"{_CUT}([0-9]{{1,9}}){_CUT} ?")
"""A place where a long line may be divided into runs. It holds its own offset in the markdown."""
MARK = re.compile(
    rf"{CUT_MARK.pattern}|/{_LITERAL}(?P<code>[2-7][0-9a-f]){_LITERAL}/|(?:<|# |\$\$){_ADDED}|[\ufdd0-\ufdd6]"
)
_STANDS_FOR = {_PIPE: "|", ESCAPED_PIPE: "\\|"}

_UNUSABLE = re.compile("[\x00\ud800-\udfff\ufdd0-\ufdd6]")
_QUOTED_MARK = re.compile(f"(?:%3C(?={quote(_ADDED)}))|%EF%B7%9[0-6]")

_LONG_LINE = re.compile(rf"^.{{{RUN_LENGTH},}}", re.MULTILINE)
# After a word or a CJK clause, but not before a link's title or inside its label.
_CUT_POINT = re.compile(
    r"""(?:[\w.,] (?=[^\s"'(#])|[\u3001\u3002\uff01\uff0c\uff1b\uff1f](?=\w))(?![^\[\]]{0,80}\])"""
)

# A group before `*+` is atomic, or Python before 3.11.5 would keep part of its last, failed repeat.
_LINE_START = r"^(?>[ \t>]|[-+*][ \t]|[0-9]{1,9}[.)][ \t])*+"
_HTML_BLOCK = re.compile(
    rf"{_LINE_START}(?=<[A-Za-z/!?])(?!<[^\s<>:@]+[:@][^\s<>]+>)"
    r"(?=(?P<details><(?:/details|details(?: open)?)>[ \t]*(?:$|<summary>)|<summary>.*</summary>)?)",
    re.MULTILINE,
)
_DEFINITION = re.compile(
    rf"{_LINE_START}(?=\[(?P<label>[^\[\]]{{1,999}})\]:(?P<url>[ \t]*<?(?:https?|mailto):)?)", re.MULTILINE
)
_LABEL = re.compile(r"\[([^\[\]]+)\]")

# One for a character of ASCII, which needs none, or for a space that stands where a word would.
# A link's address is passed over, and so is a bar, which a table's cell cannot hold in another way.
_QUOTED_ENTITY = re.compile(
    r"\]\([^\s()\]]*+|(?P<entity>&)(?=(?:lt|gt|amp|quot|apos|#0?(?:3[489]|6[02])|#x(?:2[267]|3[cCeE]));"
    r"|(?<=[\w,:] &)nbsp;(?: \w|[.,]|$)|(?<![^\n]&)nbsp; [a-z])"
)

_CODE_OR_FORMULA = re.compile(
    r"`[^`\n]+`|\\\((?>(?!\\[()]).)++\\\)|\\\[(?>(?!\\[\[\]]).)++\\\]"
    r"|(?<![\w$])(\$\$(?=[^$\n]*[\\^=])|\$)(?!\|?[\s$])[^$\n]+(?<!\s)(?<!\s\|)\1(?![0-9])"
)

# Stops at another delimiter, a blank line or a fence.
_GOES_ON = r"(?!\$\$|(?<!\\)\\[\[\]]|\n[ \t>]*(?:\n|```|~~~))[\s\S]"
_FORMULA_BODY = rf"(?>{_GOES_ON})*+"
_OPENER = r"(?:\$\$|\\\[)"
_CLOSER = r"(?:\$\$|\\\])"
_ENVIRONMENT = r"\{(?:(?:align|flalign|equation|eqnarray|gather|multline)\*?|aligned|cases|[pbv]?matrix)\}"
_DISPLAY_FORMULA = re.compile(
    rf"{_LINE_START}(?:{_OPENER}(?:{_FORMULA_BODY}{_CLOSER}|[ \t]*(?=\n){_FORMULA_BODY}\Z)"
    rf"|(?P<bare>\\begin(?P<name>{_ENVIRONMENT})(?>(?!\\(?:begin|end)(?P=name)){_GOES_ON})*+"
    r"(?:(?P<ended>\\end(?P=name))|\Z)))"
    # After other words, "$$" may be a restaurant's price, so the closer has to start its line.
    rf"|\$\$[^$\n]+\$\$| {_OPENER}[ \t]*(?=\n){_FORMULA_BODY}(?<=\s)(?<!\S ){_CLOSER}",
    re.MULTILINE,
)


def normalise(text: str) -> str:
    return _UNUSABLE.sub("\N{REPLACEMENT CHARACTER}", text).replace("\r\n", "\n").replace("\r", "\n")


def shield(text: str) -> str:
    text = _LONG_LINE.sub(_mark_cuts, text)
    if "```" in text or "~~~" in text:
        text = _hide_inner_closers(text)
    if "$$" in text or "\\" in text:
        text = _DISPLAY_FORMULA.sub(_hold_formula_together, text)
    if "<" in text:
        # A raw HTML block would swallow the markdown after it, up to the next blank line.
        text = _HTML_BLOCK.sub(lambda tag: tag[0] + (OWN_BLOCK if tag["details"] else NOT_A_BLOCK), text)
    if "]:" in text:
        text = _show_idle_definitions(text)
    if "&" in text:
        text = _QUOTED_ENTITY.sub(lambda found: literal("&") if found["entity"] else found[0], text)
    if "|" in text:
        # comrak miscounts the columns that follow an escaped bar in a cell.
        text = text.replace("\\|", ESCAPED_PIPE)
        text = _CODE_OR_FORMULA.sub(lambda span: span[0].replace("|", _PIPE), text)
    return text


def literal(character: str) -> str:
    """Stands in for ASCII punctuation. To emphasis on either side of it, it is still punctuation."""
    return f"/{_LITERAL}{ord(character):x}{_LITERAL}/"


def unshield(text: str) -> str:
    return text if text.isascii() else MARK.sub(written_for, text)


def written_for(mark: re.Match[str]) -> str:
    return chr(int(mark["code"], 16)) if mark["code"] else _STANDS_FOR.get(mark[0], "")


def unshield_url(url: str) -> str:
    """comrak has percent-encoded the marks along with the rest."""
    return unshield(_QUOTED_MARK.sub(lambda mark: unquote(mark[0]), url).replace(ESCAPED_PIPE, "|"))


def _mark_cuts(match: re.Match[str]) -> str:
    line, pieces, position = match[0], [], 0
    while point := _CUT_POINT.search(line, position + RUN_LENGTH):
        # With a space on both sides, the mark changes neither emphasis nor a bare URL next to it.
        space = " " if point[0].endswith(" ") else ""
        pieces.append(f"{line[position : point.end()]}{_CUT}{match.start() + point.end()}{_CUT}{space}")
        position = point.end()
    return "".join(pieces) + line[position:]


def _hide_inner_closers(text: str) -> str:
    lines = text.split("\n")
    for number, fence in list(inner_closers(lines)):
        lines[number] = fence.prefix + NOT_A_BLOCK + lines[number].removeprefix(fence.prefix)
    return "\n".join(lines)


def _hold_formula_together(match: re.Match[str]) -> str:
    """Keeps a formula's lines, such as "- b" and "=", from starting lists and headings."""
    formula = match[0]
    if match["ended"]:
        formula = formula.removesuffix(match["bare"]) + _FORMULA_EDGE + match["bare"] + _FORMULA_EDGE
    if "\n" not in formula:
        return formula
    first_line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.end()]
    indent = r"[ \t>]*+" if first_line.lstrip().startswith(">") else r"[ \t]*+"
    return re.sub(rf"\n{indent}(?=.)", rf"\g<0>{IN_FORMULA}", formula)


def _show_idle_definitions(text: str) -> str:
    """A line such as "[1]: Smith" defines a link, and would vanish even though no link comes of it."""
    mentions = Counter(label.casefold() for label in _LABEL.findall(text))

    def show_if_idle(match: re.Match[str]) -> str:
        label = match["label"].casefold()
        makes_a_link = match["url"] and mentions[label] > 1 and not label.startswith("^")
        return match[0] if makes_a_link else match[0] + NOT_A_BLOCK

    return _DEFINITION.sub(show_if_idle, text)
