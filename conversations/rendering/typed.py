"""What a person typed is never read as markdown. Only a closed fence of backticks makes a block of code."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from conversations.rendering.blocks import Block
from conversations.rendering.code_blocks import code_block
from conversations.rendering.direction import with_direction
from conversations.rendering.fences import Fence, inner_closers
from conversations.rendering.highlighting import MAX_HIGHLIGHTED_PER_DOCUMENT
from conversations.rendering.line_groups import with_line_groups
from conversations.rendering.sanitiser import safe_html


@dataclass(frozen=True, slots=True)
class Code:
    source: str
    info: str


def typed_pieces(text: str) -> Iterator[str | Code]:
    lines = text.replace("\r\n", "\n").split("\n")
    examples = dict(inner_closers(lines))
    opener, opened_at, taken = None, 0, 0
    for number, fence in enumerate(map(Fence.on, lines)):
        if fence is None or fence.prefix.strip() or fence.marks[0] != "`" or number in examples:
            continue
        if opener is None:
            opener, opened_at = fence, number
        elif not fence.info and fence.could_close(opener):
            if words := "\n".join(lines[taken:opened_at]).strip("\n"):
                yield words
            source = "".join(
                f"{line.removeprefix(opener.prefix)}\n" for line in lines[opened_at + 1 : number]
            )
            yield Code(source, opener.info)
            opener, taken = None, number + 1
    if words := "\n".join(lines[taken:]).strip("\n"):
        yield words


def render_typed(text: str) -> str:
    """Safe HTML to put in a `.turn__typed` container, which keeps white space."""
    is_highlighted = len(text) <= MAX_HIGHLIGHTED_PER_DOCUMENT
    blocks = (
        with_direction(Block("div", escape(piece, quote=False)))
        if isinstance(piece, str)
        else code_block(piece.source, piece.info, is_highlighted=is_highlighted)
        for piece in typed_pieces(text)
    )
    return safe_html(with_line_groups(blocks))
