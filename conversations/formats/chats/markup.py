"""Turns an app's own markup in a reply into Markdown."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

from conversations.core.parts import Reasoning, Text
from conversations.core.text import counted
from conversations.formats.chats.nodes import Missing, Piece, Reworded
from conversations.formats.chats.values import Json, as_text

Change = tuple[int, int, str]
"""A start, an end, and what is shown in place of that."""

_ESCAPED = re.compile(r"([\[\]\\<>])")
_CODE = re.compile(
    r"^[ \t]*+(`{3,}+(?![^\n]*`)|~{3,}+).*?(?:\n[ \t]*+\1|\Z)|`[^`\n]++`", re.MULTILINE | re.DOTALL
)
_THOUGHTS = re.compile(r"\s*<think>(.*?)(?:</think>\s*|\Z)", re.DOTALL)


def reworded(text: str, changes: Iterable[Change]) -> Text:
    """The changes must be in order, and must not overlap."""
    shown, own_words, position = [], [], 0
    for start, end, replacement in changes:
        own_words.append(text[position:start])
        if replacement.startswith(" ") and own_words[-1].endswith(" "):
            replacement = replacement[1:]
        shown += [own_words[-1], replacement]
        position = end
    if not shown:
        return Text(text=text)
    return Reworded(text="".join([*shown, text[position:]]), own_words=(*own_words, text[position:]))


def code_in(text: str) -> Callable[[int], bool]:
    """Says whether a position is in code, where what looks like markup is only an example of it."""
    edges = [edge for code in _CODE.finditer(text) for edge in code.span()]
    return lambda position: bisect_right(edges, position) % 2 == 1


def link(title: str, url: str) -> str:
    """Empty unless it leads to a web page."""
    if not url.startswith(("https://", "http://")):
        return ""
    words = _ESCAPED.sub(r"\\\1", " ".join((title or url).split()))
    return f"[{words}]({quote(url, safe=':/?#@!$&*+,;=%')})"


def citation(pages: Iterable[Json]) -> str:
    """To follow the words that the pages support."""
    titles: dict[str, str] = {}
    for page in pages:
        titles.setdefault(as_text(page.get("url")), as_text(page.get("title"))[:200])
    links = ", ".join(filter(None, (link(title, url) for url, title in titles.items())))
    return f" ({links})" if links else ""


def left_out(counts: dict[str, int]) -> Iterator[Missing]:
    if things := ", ".join(counted(count, noun) for noun, count in counts.items() if count):
        yield Missing(f"Left out, as the export does not hold what the app showed: {things}.")


def with_thoughts_apart(text: str) -> list[Piece]:
    """Apps for local models used to store the reasoning as the model wrote it, at the start of its text."""
    if thoughts := _THOUGHTS.match(text):
        return [Reasoning(text=thoughts[1].strip()), reworded(text, [(0, thoughts.end(), "")])]
    return [Text(text=text)]
