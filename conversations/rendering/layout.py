"""Lays markdown out as blocks.

Whatever can grow long is divided into small elements, so that a stream can append to it: a paragraph into
runs, code into lines. A list item's text is always in a paragraph, so that a blank line further down the
list changes no earlier item.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import accumulate, groupby

from conversations.rendering.blocks import Block
from conversations.rendering.highlighting import highlight_lines
from conversations.rendering.inlines import inline_html
from conversations.rendering.maths import typeset
from conversations.rendering.shielding import CUT_MARK, IN_FORMULA, shield, unshield
from conversations.rendering.syntax import Node, parse

logger = logging.getLogger(__name__)

MAX_HIGHLIGHTED_PER_DOCUMENT = 150_000

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_TAGS = frozenset({"p", "blockquote", "ul", "ol", "li", "pre", "table", "hr", *_HEADINGS})
_COPY_BUTTON = '<button type="button" class="code__copy" data-copy-code>Copy</button>'
# So that the keyboard can scroll it sideways.
_SCROLLS = ' tabindex="0"'
_INDENT = re.compile(r"[ \t>]*")
_FENCE = re.compile("```|~~~")


def lay_out(markdown: str) -> Block:
    """Returns a root that holds the document's blocks. The markdown must have been normalised."""
    try:
        return _Layout(markdown).document()
    except Exception:
        # A stored turn never changes, so one that raised would break its page for good.
        logger.exception("Markdown could not be laid out, and is shown as plain text")
        return Block("div", (Block("p", escape(markdown).replace("\n", "<br>"), ' dir="auto"'),))


class _Layout:
    def __init__(self, markdown: str) -> None:
        shielded = shield(markdown)
        self._markdown = markdown
        self._root = parse(shielded)
        self._shielded_lines = shielded.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
        self._highlighting_left = MAX_HIGHLIGHTED_PER_DOCUMENT

    def document(self) -> Block:
        # Only the outermost blocks: dir="auto" ignores the text of descendants that have a dir of their own.
        blocks = (
            replace(block, attributes=f'{block.attributes} dir="auto"') for block in self._blocks(self._root)
        )
        return Block("div", tuple(blocks))

    def _start(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts) - 1)]

    def _blocks(self, parent: Node) -> Iterator[Block]:
        line = parent.line
        for are_blocks, group in groupby(_with_checkbox_in_text(parent), key=_is_block):
            content = list(group)
            nodes = [item for item in content if isinstance(item, Node)]
            if are_blocks:
                yield from map(self._block, nodes)
                line = nodes[-1].end[0] + 1
            elif nodes or any(item != "\n" for item in content):
                yield self._paragraph(content, line)

    def _block(self, node: Node) -> Block:
        start = self._start(node.line)
        match node.tag:
            case "p":
                return self._paragraph(node.children, node.line)
            case "pre":
                return self._code(node)
            case "table":
                sections = tuple(
                    Block(section.tag, tuple(map(self._row, section.elements))) for section in node.elements
                )
                return Block("div", (Block("table", sections),), f' class="prose__table"{_SCROLLS}', start)
            case "blockquote" | "ul" | "ol" | "li":
                number = f' start="{node.attributes["start"]}"' if "start" in node.attributes else ""
                return Block(node.tag, tuple(self._blocks(node)), number, start)
            case _:
                return Block(node.tag, inline_html(node.children), start=start)

    def _paragraph(self, content: Sequence[Node | str], line: int) -> Block:
        runs = tuple(
            Block("span", html, start=start)
            for start, run in self._runs(content, self._start(line))
            if (html := inline_html(run).strip("\n"))
        )
        return Block("p", runs, start=self._start(line))

    def _runs(self, content: Sequence[Node | str], start: int) -> Iterator[tuple[int, list[Node | str]]]:
        """Divides after each line and at each cut mark, but not in a formula that has yet to close."""
        run: list[Node | str] = []
        for item in content:
            if isinstance(item, str):
                text, *cuts = CUT_MARK.split(item)
                run.append(text)
                for offset, text in zip(cuts[::2], cuts[1::2], strict=True):
                    yield start, run
                    start, run = int(offset), [text]
                continue
            run.append(item)
            if item.tag == "br" and IN_FORMULA not in self._shielded_line(item.line + 1):
                yield start, run
                start, run = self._after_indent(item.line + 1), []
        yield start, run

    def _shielded_line(self, line: int) -> str:
        return self._shielded_lines[line] if line < len(self._shielded_lines) else ""

    def _after_indent(self, line: int) -> int:
        indent = _INDENT.match(self._markdown, self._start(line))
        return indent.end() if indent else self._start(line)

    def _row(self, row: Node) -> Block:
        cells = row.elements
        # comrak drops the cells that the header has no column for.
        line, column = cells[-1].end
        if surplus := self._shielded_line(line).encode()[column:].decode(errors="ignore").strip("| \t"):
            cells[-1].children.append(f" | {surplus}")
        return Block("tr", "".join(map(_cell, cells)), start=self._start(row.line))

    def _code(self, pre: Node) -> Block:
        [code] = pre.elements
        source, start = unshield(code.text), self._start(pre.line)
        language = unshield(code.attributes.get("class", "")).removeprefix("language-")
        if language == "math":
            return Block("p", (Block("span", typeset(source, display=True)),), start=start)

        self._highlighting_left -= len(source)
        first_line = pre.line + 1 if _FENCE.search(self._shielded_line(pre.line)) else pre.line
        lines = tuple(
            Block("span", html, start=self._start(line))
            for line, html in enumerate(
                highlight_lines(source, language if self._highlighting_left >= 0 else ""), first_line
            )
        )
        label = escape(unshield(f"{language} {code.attributes.get('data-meta', '')}").strip())
        header = Block("div", f"<span>{label}</span>{_COPY_BUTTON}", ' class="code__header"')
        return Block("div", (header, Block("pre", (Block("code", lines),), _SCROLLS)), ' class="code"', start)


def _is_block(item: Node | str) -> bool:
    return isinstance(item, Node) and item.tag in _BLOCK_TAGS


def _with_checkbox_in_text(parent: Node) -> list[Node | str]:
    """In a list with blank lines, comrak puts a task's checkbox before the paragraph instead of in it."""
    match parent.children:
        case [Node(tag="input") as checkbox, " \n", Node(tag="p") as paragraph, *rest]:
            return [Node("p", paragraph.attributes, [checkbox, " ", *paragraph.children]), *rest]
        case _:
            return parent.children


def _cell(cell: Node) -> str:
    alignment = f' align="{cell.attributes["align"]}"' if "align" in cell.attributes else ""
    # A cell cannot hold a newline, so models break its lines with <br>.
    content = [piece for item in cell.children for piece in _split_at_breaks(item)]
    return f"<{cell.tag}{alignment}>{inline_html(content)}</{cell.tag}>"


def _split_at_breaks(item: Node | str) -> list[Node | str]:
    if isinstance(item, Node):
        return [item]
    return [Node("br") if index % 2 else text for index, text in enumerate(re.split("(<br ?/?>)", item))]
