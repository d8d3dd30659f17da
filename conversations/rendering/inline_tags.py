"""What models write within a line, and comrak leaves as text: a few HTML tags, footnotes and chemistry.

comrak's own footnotes need the whole document, which a streaming reply lacks.
"""

import re
from collections.abc import Iterator

from conversations.rendering.shielding import NOT_A_BLOCK
from conversations.rendering.syntax import Node

_TAG = re.compile(r"(</?(?:sub|sup|kbd|b|strong)>|<br ?/?>)")
_NOTE_NAME = r"[^\W\d_]\w+(?:-\w{2,})*"
_SHORTHAND = re.compile(
    # A number is a footnote anywhere. A name could be a regular expression, unless it follows a word.
    rf"\[\^(?P<note>[1-9][0-9]{{0,2}}|(?:(?<=\w\w\[\^)|(?<=[.,;:!?)\]。”\"]\[\^)){_NOTE_NAME}(?=\](?!\w)))\](?![*+{{])"
    rf"|{NOT_A_BLOCK}\[\^(?P<defined>[1-9][0-9]{{0,2}}|{_NOTE_NAME})\]:"
    r"|(?P<chemistry>\\ce\{(?>[^{}]|\{[^{}]*+\})++\})"
)
_HINT = re.compile(r"[<^\\]")
_MOST_OPEN_TAGS = 2


def with_inline_tags(parent: Node) -> list[Node | str]:
    if not any(isinstance(child, str) and _HINT.search(child) for child in parent.children):
        return parent.children
    content: list[Node | str] = []
    openers: list[int] = []
    for item in _pieces(parent):
        tag = item.strip("</ >") if isinstance(item, str) and _TAG.fullmatch(item) else ""
        if tag == "br" and parent.tag in ("td", "th"):
            # A cell cannot hold a newline, so models break its lines with <br>.
            content.append(Node("br", marks=(str(item), "")))
        elif tag and item == f"</{tag}>" and openers and content[openers[-1]] == f"<{tag}>":
            start = openers.pop()
            node = Node("strong" if tag == "b" else tag, {}, content[start + 1 :], marks=(f"<{tag}>", item))
            # "The <sub> and </sub> tags" is about them.
            is_meant = node.text and node.text == node.text.strip() and not _is_nested_deeply(node)
            content[start:] = [node] if is_meant else [*content[start:], item]
        else:
            if item == f"<{tag}>" and (tag in ("sub", "sup", "kbd") or parent.tag == "summary"):
                openers = [*openers, len(content)][-_MOST_OPEN_TAGS:]
            content.append(item)
    return content


def _is_nested_deeply(node: Node) -> bool:
    return any(inner.marks[1] for child in node.elements for inner in child.elements)


def _pieces(parent: Node) -> Iterator[Node | str]:
    for child in parent.children:
        if isinstance(child, Node):
            yield child
            continue
        position = 0
        for found in _SHORTHAND.finditer(child):
            if not (found["defined"] and "in-item" in parent.attributes):
                yield from filter(None, _TAG.split(child[position : found.start()]))
                yield _shorthand(found)
                position = found.end()
        yield from filter(None, _TAG.split(child[position:]))


def _shorthand(found: re.Match[str]) -> Node:
    if found["chemistry"]:
        return Node("math", {"data-math-style": "inline"}, [found[0]], marks=(found[0], ""))
    label = f"[{found['note'] or found['defined']}]"
    role = "definition" if found["defined"] else "reference"
    return Node("sup", {"footnote": role}, [label], marks=(found[0], ""))
