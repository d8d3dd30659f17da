"""The rendered document, as a tree that is cheap to compare."""

from collections.abc import Iterable
from dataclasses import dataclass, field

# So that the keyboard can scroll it sideways.
SCROLLS = ' tabindex="0"'


@dataclass(frozen=True, slots=True)
class Block:
    """An element that holds either other blocks and nothing else, or finished inner HTML."""

    tag: str
    content: "tuple[Block, ...] | str"
    attributes: str = ""
    start: int = field(default=0, compare=False)
    """Where in the markdown it begins."""

    @property
    def children(self) -> "tuple[Block, ...]":
        return () if isinstance(self.content, str) else self.content

    def holding(self, children: "Iterable[Block]") -> "Block":
        return Block(self.tag, tuple(children), self.attributes, self.start)

    def is_same_container(self, other: "Block") -> bool:
        return (
            isinstance(self.content, tuple)
            and isinstance(other.content, tuple)
            and (self.tag, self.attributes) == (other.tag, other.attributes)
        )


def unsanitised_html(blocks: Iterable[Block]) -> str:
    return "".join(map(_html, blocks))


def _html(block: Block) -> str:
    if block.tag == "hr":
        return "<hr>"
    inner = block.content if isinstance(block.content, str) else unsanitised_html(block.content)
    return f"<{block.tag}{block.attributes}>{inner}</{block.tag}>"
