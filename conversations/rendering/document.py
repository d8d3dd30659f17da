"""What a model's markdown means. The page, previews, quotes and exports all start from this tree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from conversations.rendering.details import with_details
from conversations.rendering.inline_tags import with_inline_tags
from conversations.rendering.misreadings import every_delimiter, misreadings
from conversations.rendering.shielding import ESCAPED_PIPE, shield, unshield
from conversations.rendering.surroundings import Edit
from conversations.rendering.syntax import Node, is_block, parse

# Hiding one pair of marks can let two others meet.
_CAREFUL_PASSES = 3
_NUMBER = re.compile("[0-9]{1,9}")


@dataclass(frozen=True, slots=True)
class Document:
    source: str
    """The shielded markdown, which the nodes' offsets are in. Their text is shielded too."""
    root: Node


def read(markdown: str) -> Document:
    """The markdown must have been normalised. A block holds either blocks or inline content, never both."""
    source = shield(markdown)
    root = parse(source)
    for attempt in range(_CAREFUL_PASSES + 1):
        edits = dict(misreadings(root, source))
        if not edits:
            break
        if attempt == _CAREFUL_PASSES:
            edits |= _all_on_their_lines(source, edits)
        source = _edited(source, edits.items())
        root = parse(source)
    _complete(root, source)
    return Document(source, root)


def _all_on_their_lines(source: str, offsets: Iterable[int]) -> dict[int, str]:
    edits: dict[int, str] = {}
    end = -1
    for offset in sorted(offsets):
        if offset > end:
            end = (source.find("\n", offset) + 1 or len(source) + 1) - 1
            edits.update(every_delimiter(source, source.rfind("\n", 0, offset) + 1, end))
    return edits


def _edited(source: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for offset, replacement in sorted(edits):
        pieces += [source[position:offset], replacement]
        position = offset + 1
    return "".join(pieces) + source[position:]


def _complete(node: Node, source: str, *, in_cell: bool = False) -> None:
    match node.tag:
        case "pre":
            if unshield(node.elements[0].attributes.get("class", "")) == "language-math":
                formula = replace(node, tag="math", attributes={"data-math-style": "display"})
                node.tag, node.children = "p", [formula]
            return
        case "code" | "math":
            # In a cell a bar has to be escaped, but a pair of them in a formula is a norm.
            if in_cell and (node.tag == "code" or node.text.count(ESCAPED_PIPE) % 2):
                node.children = [node.text.replace(ESCAPED_PIPE, "|")]
            return
        case "root" | "blockquote" | "li":
            node.children = with_details(_in_blocks(node), source)
        case "ol":
            _number_items(node, source)
        case "tr":
            _keep_surplus_cells(node, source)
    inner = node.elements
    if in_cell and ESCAPED_PIPE in node.text:
        node.children = [
            child.replace(ESCAPED_PIPE, "|") if isinstance(child, str) else child for child in node.children
        ]
    node.children = with_inline_tags(node)
    for child in inner:
        if child.children:
            _complete(child, source, in_cell=in_cell or node.tag == "tr")


def _in_blocks(parent: Node) -> list[Node]:
    """An item's text is always in a paragraph, so that a blank line further down changes no earlier item."""
    match parent.children:
        case [Node(tag="input") as checkbox, " \n", Node(tag="p") as paragraph, *rest]:
            # In a list with blank lines, comrak puts a task's checkbox before the paragraph.
            paragraph.children[:0] = [checkbox, " "]
            parent.children = [paragraph, *rest]
    blocks: list[Node] = []
    for are_blocks, group in groupby(parent.children, key=is_block):
        content = list(group)
        if are_blocks:
            blocks += (item for item in content if isinstance(item, Node))
        elif any(item != "\n" for item in content):
            blocks.append(Node("p", {}, content, blocks[-1].last_line + 1 if blocks else parent.line))
    for block in blocks if parent.tag == "li" else ():
        block.attributes["in-item"] = ""
    return blocks


def _number_items(items: Node, source: str) -> None:
    """A countdown keeps its numbers. A list whose items all have the first one is numbered for its writer."""
    first = int(items.attributes.get("start", "1"))
    for item in items.elements:
        if (number := _NUMBER.match(source, item.start)) and int(number[0]) != first:
            item.attributes["value"] = str(int(number[0]))


def _keep_surplus_cells(row: Node, source: str) -> None:
    """comrak drops the cells that the header has no column for."""
    last = row.elements[-1]
    if surplus := source[last.end : row.end].rstrip().removesuffix("|").rstrip():
        last.children.append(" " * (source[last.end - 1] == " ") + surplus)
        last.end = row.end
