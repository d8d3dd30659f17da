"""Writes markdown that any renderer shows as the page does, and that cannot reach beyond its own end."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby
from urllib.parse import quote

from conversations.core.text import fenced
from conversations.rendering.addresses import EMBEDDED_PICTURE
from conversations.rendering.document import read
from conversations.rendering.layout import code_of
from conversations.rendering.shielding import normalise, unshield, unshield_url
from conversations.rendering.syntax import HEADINGS, Node
from conversations.rendering.typed import Code, typed_pieces

_BREAK = "  \n"
_MARKS = re.compile(
    r"[`*\[\]<|~$]|\\(?![^\W_])|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<!\S)#(?=#*(?:\s|$))|!$"
)
_OPENS_A_BLOCK = re.compile(r"^(?=[>=]|[-+](?:\s|$)|[-:][-: ]*$)|^[0-9]+(?=[.)](?:\s|$))", re.MULTILINE)
# A renderer would take a backslash in a bare address for part of it.
_ADDRESS_WITH_ESCAPE = re.compile(r"\b(?:www(?=\.)|(?:https?|ftp)(?=:))(?=\S{0,2000}\\)")
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_AROUND = {"em": "*", "strong": "**", "del": "~~"}


def escaped(text: str) -> str:
    """For within a line."""
    return _ADDRESS_WITH_ESCAPE.sub(r"\g<0>\\", _MARKS.sub(r"\\\g<0>", text))


def portable_typed(text: str) -> str:
    return "\n\n".join(
        _fenced(piece.source, piece.info) if isinstance(piece, Code) else _typed_words(piece)
        for piece in typed_pieces(normalise(text))
    )


def portable_reply(markdown: str, heading_level: int) -> str:
    """Its headings go below one of that level."""
    document = read(normalise(markdown))
    return _Writer(document.source, heading_level).blocks(document.root.elements)


def _typed_words(text: str) -> str:
    lines = "\n".join(escaped(line.rstrip()) for line in text.split("\n"))
    indented = _INDENT.sub(lambda indent: "&nbsp;" * len(indent[0].expandtabs(4)), _as_text(lines))
    return re.sub(r"(?<=.)\n(?=.)", _BREAK, indented)


def _as_text(lines: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", lines)


def _fenced(source: str, info: str) -> str:
    return fenced(source.removesuffix("\n")).replace("\n", info.replace("`", "'") + "\n", 1)


def _prefixed(text: str, first: str, others: str) -> str:
    head, *rest = text.split("\n")
    return "\n".join([first + head, *(others + line if line else others.rstrip() for line in rest)])


class _Writer:
    def __init__(self, source: str, heading_level: int) -> None:
        self._source, self._heading_level = source, heading_level

    def blocks(self, nodes: Sequence[Node]) -> str:
        return "\n\n".join(map(self._block, nodes))

    def _block(self, node: Node) -> str:
        match node.tag:
            case "pre":
                return _fenced(*code_of(node))
            case "blockquote":
                return _prefixed(self._quoted(node), "> ", "> ")
            case "ul" | "ol":
                return self._list(node)
            case "table":
                return _table(node)
            case "hr":
                return "***"
            case "details":
                opener = "<details open>" if "open" in node.attributes else "<details>"
                return f"{opener}\n\n{self.blocks(node.elements)}\n\n</details>"
            case "summary" if node.elements:
                # Only blank lines let markdown work inside HTML.
                return f"<summary>\n\n{_as_text(_inline(node).strip())}\n\n</summary>"
            case "summary":
                return f"<summary>{escape(unshield(node.text), quote=False)}</summary>"
            case heading if heading in HEADINGS:
                level = min(int(heading[1]) + self._heading_level, len(HEADINGS))
                return f"{'#' * level} {_inline(node).replace(_BREAK, ' ')}"
            case _:
                return _as_text(_inline(node).strip())

    def _quoted(self, node: Node) -> str:
        if "alert" not in node.attributes:
            return self.blocks(node.elements)
        kind, (title, *blocks) = node.attributes["alert"], node.elements
        own_title = "" if title.text == kind.title() else f" {_inline(title)}"
        return f"[!{kind.upper()}]{own_title}\n{self.blocks(blocks)}"

    def _list(self, items: Node) -> str:
        # Only their marks keep two neighbouring lists apart.
        mark = self._source[items.start : items.start + 11].lstrip("0123456789")[:1]
        mark = mark if mark in tuple("-+*.)") else "." if items.tag == "ol" else "-"
        written, number = [], int(items.attributes.get("start", "1"))
        for item in items.elements:
            number = int(item.attributes.get("value", number))
            marker = f"{number}{mark} " if items.tag == "ol" else f"{mark} "
            written.append(_prefixed(self.blocks(item.elements), marker, " " * len(marker)))
            number += 1
        return "\n".join(written)


def _table(table: Node) -> str:
    header, *rows = (row.elements for section in table.elements for row in section.elements)
    rules = {"left": ":--", "center": ":-:", "right": "--:"}
    lines = [[_inline(cell, in_cell=True) for cell in row] for row in (header, *rows)]
    lines.insert(1, [rules.get(cell.attributes.get("align", ""), "---") for cell in header])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _inline(parent: Node, *, in_cell: bool = False) -> str:
    pieces = []
    for is_text, group in groupby(
        parent.children, lambda child: isinstance(child, str) or child.tag == "escaped"
    ):
        children = list(group)
        if is_text:
            pieces.append(escaped(unshield(Node("", {}, children).text).replace("\n", "")))
        else:
            pieces += (_element(child, in_cell) for child in children if isinstance(child, Node))
    return "".join(pieces)


def _element(node: Node, in_cell: bool) -> str:
    match node.tag:
        case "br":
            return "<br>" if in_cell else _BREAK
        case "input":
            return "[x]" if "checked" in node.attributes else "[ ]"
        case "code":
            code = unshield(node.text)
            ticks = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
            space = " " if "`" in code or (code.strip() and code[0] == code[-1] == " ") else ""
            return ticks + space + (code.replace("|", r"\|") if in_cell else code) + space + ticks
        case "math":
            return _formula(node, in_cell)
        case "a":
            return f"[{_inline(node, in_cell=in_cell)}]{_destination(node, 'href')}"
        case "img":
            # The page does not fetch a picture from elsewhere, and nor should whatever opens the export.
            description = escaped(unshield(node.attributes["alt"]))
            is_embedded = EMBEDDED_PICTURE.match(node.attributes["src"])
            label = f"![{description}]" if is_embedded else f"[Image{description and ': '}{description}]"
            return label + _destination(node, "src")
    inside = _inline(node, in_cell=in_cell)
    return (
        f"{mark}{inside}{mark}" if (mark := _AROUND.get(node.tag)) else f"<{node.tag}>{inside}</{node.tag}>"
    )


def _formula(node: Node, in_cell: bool) -> str:
    # On one line, it can start no list. With a space after "<", it holds no tag for a renderer without maths.
    latex = " ".join(
        unshield(node.text).replace("<", "< ").replace("$", r"\$").replace(r"\\$", r"\$").split()
    )
    if in_cell:
        latex = latex.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")
    dollars = "$$" if node.attributes["data-math-style"] == "display" else "$"
    return dollars + latex + dollars


def _destination(node: Node, attribute: str) -> str:
    url = quote(unshield_url(node.attributes[attribute]), safe="%/:?#@!$&'*+,;=~")
    title = escaped(" ".join(unshield(node.attributes.get("title", "")).split())).replace('"', r"\"")
    return f'({url} "{title}")' if title else f"({url})"
