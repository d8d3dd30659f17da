"""Turns a reply's "[1]" into a link in its markdown, which shows the same characters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice

from conversations.core.citations import citation_of, for_later_texts, link_to, sources_of
from conversations.core.parts import Citation, Part, Text, text_of
from conversations.core.seams import open_fence
from conversations.rendering.document import read
from conversations.rendering.portable import escaped
from conversations.rendering.shielding import normalise
from conversations.rendering.syntax import Node
from conversations.rendering.workers import run_anywhere

# Each link repeats an address, so the markdown could otherwise grow a thousandfold.
_MOST_MARKS = 1000
_MARK = re.compile(r"(?<!\\)(!?)\[([0-9]{1,3}(?:, ?[0-9]{1,3}){0,9})\]")
_NUMBER = re.compile("[0-9]+")
_DEFINED = re.compile(r"^ {0,3}\[([0-9]{1,3})\]: *<?https?:", re.MULTILINE)
_PROBE = re.compile(r"\[cited([0-9]{1,4})mark\]")
_NOT_PROSE = ("pre", "code", "math", "a", "img")


def with_sources(parts: Sequence[Part]) -> str:
    """A reply's text for use elsewhere: with its links, and the list of its sources."""
    text = text_of(list(with_links(parts)))
    if not (listed := source_list(parts)):
        return text
    fence = open_fence(text)
    return f"{text.rstrip()}\n{fence.marks}\n\n{listed}" if fence else f"{text.rstrip()}\n\n{listed}".lstrip()


def with_links(parts: Sequence[Part]) -> Iterator[Part]:
    earlier: list[Citation] = []
    for part in parts:
        if isinstance(part, Text):
            yield Text(text=linked(part.text, [*earlier, *(part.citations or ())]))
            earlier += for_later_texts(part)
        else:
            yield part


def source_list(parts: Sequence[Part]) -> str:
    items = [
        f"- {each.mark}{' ' * bool(each.mark)}[{escaped(each.title or each.site)}]({link_to(each)})"
        for each in sources_of(parts)
    ]
    return "\n".join(["Sources:\n", *items]) if items else ""


def linked(markdown: str, citations: Sequence[Citation]) -> str:
    numbered = [each for each in citations if each.number is not None]
    if not (numbered and _MARK.search(markdown)):
        return markdown
    return run_anywhere(partial(_linked, markdown, numbered), [markdown], otherwise=lambda: markdown)


def _linked(markdown: str, citations: Sequence[Citation]) -> str:
    coming = sorted(citations, key=lambda each: each.start)[::-1]
    # A link that the model defined itself already works.
    defined = set(map(int, _DEFINED.findall(markdown)))
    addresses: dict[int | None, str] = {}

    def link(number: str, label: str) -> str:
        return f"[{label}]({addresses[int(number)]})"

    pieces, position = [], 0
    for mark in _marks_in_prose(markdown):
        while coming and coming[-1].start <= mark.start():
            if (source := citation_of(coming.pop())) and source.number not in defined:
                addresses[source.number] = link_to(source)
        if all(int(number) in addresses for number in _NUMBER.findall(mark[2])):
            if mark[2].isdigit():
                links = link(mark[2], f"[{mark[2]}]")
            else:
                links = f"[{_NUMBER.sub(lambda number: link(number[0], number[0]), mark[2])}]"
            # After "!", a link would be a picture.
            pieces += [markdown[position : mark.start()], mark[1] and "\\!", links]
            position = mark.end()
    return "".join(pieces) + markdown[position:]


def _marks_in_prose(markdown: str) -> list[re.Match[str]]:
    """Only the parser knows what is code, so each mark is numbered in a copy, and looked for in its tree."""
    numbers = count()
    probed = _MARK.sub(lambda mark: f"{mark[1]}[cited{next(numbers)}mark]", markdown, _MOST_MARKS)
    found = set(map(int, _PROBE.findall("".join(_prose(read(normalise(probed)).root)))))
    marks = islice(_MARK.finditer(markdown), _MOST_MARKS)
    return [mark for index, mark in enumerate(marks) if index in found]


def _prose(node: Node) -> Iterator[str]:
    for child in node.children:
        if isinstance(child, str):
            yield child
        elif child.tag not in _NOT_PROSE:
            yield from _prose(child)
