"""Gathers the blocks between <details> and </details>, whose lines `shielding` has set apart."""

import re
from collections.abc import Iterator
from dataclasses import replace

from conversations.rendering.shielding import OWN_BLOCK
from conversations.rendering.syntax import Node

_MOST_LEVELS = 4
_TAG = re.compile(r"(<details(?: open)?>|</details>$|</?summary>)")


def with_details(blocks: list[Node], source: str) -> list[Node | str]:
    boxes = [Node("root")]
    for child in blocks:
        if child.tag == "h1" and source.startswith(OWN_BLOCK, child.start):
            _read_line(child, boxes)
        else:
            boxes[-1].children.append(child)
            last = child.children[-1] if child.tag == "p" and child.children else None
            if len(boxes) > 1 and isinstance(last, str) and last.endswith("</details>"):
                child.children[-1] = last.removesuffix("</details>")
                _close(boxes.pop(), child)
    for unclosed in boxes[1:]:
        # The rest of the reply must not be folded away by a tag that never ended.
        unclosed.attributes["open"] = ""
    return boxes[0].children


def _read_line(line: Node, boxes: list[Node]) -> None:
    text: Node | None = None
    for index, piece in enumerate(_pieces(line)):
        box = boxes[-1]
        if piece in ("<details>", "<details open>") and index == 0 and len(boxes) <= _MOST_LEVELS:
            attributes = {"open": ""} if piece == "<details open>" else {}
            boxes.append(replace(line, tag="details", attributes=attributes, children=[]))
            box.children.append(boxes[-1])
        elif piece == "</details>" and len(boxes) > 1:
            _close(boxes.pop(), line)
        elif piece == "<summary>" and len(boxes) > 1 and not box.elements:
            text = Node("summary", line=line.line, last_line=line.line, marks=("<summary>", "</summary>"))
            box.children.append(text)
        elif piece == "</summary>" and text and text.tag == "summary":
            text = None
        elif text:
            text.children.append(piece)
        elif isinstance(piece, Node) or piece.strip():
            text = Node("p", {}, [piece], line.line, line.line)
            box.children.append(text)


def _close(box: Node, last: Node) -> None:
    box.last_line, box.end = last.last_line, last.end


def _pieces(line: Node) -> Iterator[Node | str]:
    for index, child in enumerate(line.children):
        if isinstance(child, Node):
            yield child
        else:
            # The first character is the rest of the mark.
            yield from filter(None, _TAG.split(child if index else child[1:]))
