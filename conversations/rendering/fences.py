"""Follows code fences line by line, where markdown's own rule is not what the writer meant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

_FENCE = re.compile(r"((?>[ \t>]|[-+*][ \t]|[0-9]{1,9}[.)][ \t])*+)(`{3,}+(?=[^`]*$)|~{3,})(.*)")
_MARKDOWN = ("markdown", "md", "mdx")


@dataclass(frozen=True, slots=True)
class Fence:
    prefix: str
    marks: str
    info: str

    @classmethod
    def on(cls, line: str) -> Self | None:
        match = _FENCE.fullmatch(line)
        return cls(match[1], match[2], match[3].strip()) if match else None

    def could_close(self, opener: "Fence") -> bool:
        is_in_line = not self.prefix.strip(" \t>") and len(self.prefix) < len(opener.prefix) + 4
        is_as_deep = self.prefix.count(">") == opener.prefix.count(">")
        return self.marks.startswith(opener.marks) and is_in_line and is_as_deep


def is_markdown(info: str) -> bool:
    return info.lower().partition(" ")[0] in _MARKDOWN


def inner_closers(lines: Iterable[str]) -> Iterator[tuple[int, Fence]]:
    """In a block of markdown, a fence that names a language opens an example, and the next ends only that."""
    outer, depth = None, 0
    for number, fence in enumerate(map(Fence.on, lines)):
        if fence is None:
            continue
        if outer is None:
            outer = fence
        elif fence.could_close(outer):
            if fence.info:
                depth += is_markdown(outer.info)
            elif depth and fence.marks == outer.marks:
                depth -= 1
                yield number, fence
            else:
                outer, depth = None, 0
