"""Parses markdown with comrak. Its binding returns only HTML, so the tree is read back from that."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache
from html import unescape
from itertools import accumulate

import comrak

MAX_DEPTH = 32
MAX_TABLE_CELLS = 100_000
MAX_UNCLOSED_FORMULAS = 200

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    {"p", "blockquote", "ul", "ol", "li", "pre", "table", "hr", "details", "summary", *HEADINGS}
)

# comrak escapes every "<", ">" and quote that is not its own, so its output is regular.
_TOKEN = re.compile(r'<(/?)(\w+)(?: data-sourcepos="([^"]*)")?([^>]*)>|([^<]+)')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_NESTING_TAGS = frozenset({"blockquote", "div", "ul", "ol", "em", "strong", "del", "sub"})
# Decoding its start again for each node would be quadratic.
_LONG_LINE = 2_000
_ESCAPED_CHARACTER = re.compile(r"\\(.)")

_PARSE_OPTIONS = comrak.ParseOptions()
_PARSE_OPTIONS.escaped_char_spans = True
_RENDER_OPTIONS = comrak.RenderOptions()
_RENDER_OPTIONS.escape = _RENDER_OPTIONS.escaped_char_spans = True
_RENDER_OPTIONS.full_info_string = _RENDER_OPTIONS.hardbreaks = _RENDER_OPTIONS.sourcepos = True
# With `escape`, this only stops comrak from blanking addresses. The sanitiser decides about those.
_RENDER_OPTIONS.unsafe_ = True


@dataclass(slots=True)
class Node:
    """Besides HTML's tags, there are `math`, which holds LaTeX, and `escaped`, for one character."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node | str"] = field(default_factory=list)
    line: int = 0
    last_line: int = 0
    start: int = 0
    end: int = 0
    """Its offsets in the markdown. Both are zero for a node that comrak did not place."""
    marks: tuple[str, str] = ("", "")
    """For such a node, what was written before and after its content."""

    @property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)


def is_block(item: Node | str) -> bool:
    return isinstance(item, Node) and item.tag in BLOCK_TAGS


def parse(markdown: str) -> Node:
    extensions = _extensions(
        tables=_most_table_cells(markdown) <= MAX_TABLE_CELLS,
        latex_delimiters=_unclosed_formulas(markdown) <= MAX_UNCLOSED_FORMULAS,
    )
    html = comrak.render_markdown(markdown, extensions, _PARSE_OPTIONS, _RENDER_OPTIONS)
    return _read_tree(html, _Positions(markdown))


@cache
def _extensions(*, tables: bool, latex_delimiters: bool) -> comrak.ExtensionOptions:
    options = comrak.ExtensionOptions()
    options.autolink = options.strikethrough = options.tasklist = options.math_dollars = True
    options.cjk_friendly_emphasis = options.alerts = True
    # Only so that single tildes can be told from double ones.
    options.subscript = True
    options.table = tables
    options.math_latex = latex_delimiters
    return options


def _most_table_cells(markdown: str) -> int:
    """Short rows are padded to the header's width, so 12 kB of text can ask for four million cells."""
    stretches = (stretch.split("\n") for stretch in markdown.split("\n\n") if "|" in stretch)
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in stretches)


def _unclosed_formulas(markdown: str) -> int:
    """comrak searches the rest of the paragraph for each one's closer, which is quadratic."""
    escaped = "".join(_ESCAPED_CHARACTER.findall(markdown))
    return len(re.findall(r"\((?=[^()]*\()|\[(?=[^\[\]]*\[)", escaped))


class _Positions:
    """Turns comrak's lines and byte columns into offsets."""

    def __init__(self, markdown: str) -> None:
        self._lines = markdown.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._byte_ends: dict[int, list[int]] = {}

    def place(self, node: Node, position: str) -> None:
        line, column, last_line, last_column = map(int, position.replace("-", ":").split(":"))
        node.line, node.last_line = line - 1, last_line - 1
        node.start, node.end = self._offset(line - 1, column - 1), self._offset(last_line - 1, last_column)

    def _offset(self, line: int, byte: int) -> int:
        if line >= len(self._lines):
            return self._starts[-1] - 1
        text = self._lines[line]
        if text.isascii() or byte <= 0:
            return self._starts[line] + min(byte, len(text))
        if len(text) < _LONG_LINE:
            return self._starts[line] + len(text.encode()[:byte].decode(errors="ignore"))
        if line not in self._byte_ends:
            self._byte_ends[line] = list(accumulate(map(len, map(str.encode, text))))
        return self._starts[line] + bisect_right(self._byte_ends[line], byte)


def _read_tree(html: str, positions: _Positions) -> Node:
    root = Node("root")
    # An element that is nested too deeply is left out: its parent stands in for it, and gets its content.
    open_nodes = [root]
    for closing, tag, position, attributes, text in _TOKEN.findall(html):
        parent = open_nodes[-1]
        if text:
            parent.children.append(unescape(text))
        elif closing:
            open_nodes.pop()
        elif (tag in _NESTING_TAGS and len(open_nodes) > MAX_DEPTH) or (
            tag == "li" and parent.tag not in ("ul", "ol")
        ):
            open_nodes.append(parent)
        else:
            node = _node(tag, attributes) if attributes.strip(" /") else Node(tag, {}, [])
            if position := position or node.attributes.pop("data-sourcepos", ""):
                positions.place(node, position)
            else:
                node.line = node.last_line = parent.line
            parent.children.append(node)
            if not attributes.endswith("/"):
                open_nodes.append(node)
    return root


def _node(tag: str, written: str) -> Node:
    attributes = {name: unescape(value) for name, value in _ATTRIBUTE.findall(written)}
    if tag == "div":
        attributes["alert"] = attributes.pop("class").rpartition("-")[2]
        return Node("blockquote", attributes)
    if tag == "span":
        return Node("math" if "data-math-style" in attributes else "escaped", attributes)
    return Node(tag, attributes)
