"""Which pieces of a reply a page shows as one: all, unless only some of them would be sent."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar
from uuid import UUID

from conversations.core.reply import Whole, continues
from conversations.core.seams import join_cut, open_fence
from conversations.core.vocabulary import NEVER_SENT
from conversations.models import Turn
from conversations.presenters.parts import Block, ProseBlock, blocks_of_whole
from conversations.queries.paths import Step

OnPath = TypeVar("OnPath", Step, Turn)


def is_shown_with(parent: OnPath, turn: OnPath) -> bool:
    return continues(parent, turn) and _is_sent(parent) == _is_sent(turn)


def shown_with_last(whole: Whole[Turn]) -> Whole[Turn]:
    pieces, start = whole.pieces, len(whole.pieces) - 1
    while start and is_shown_with(pieces[start - 1], pieces[start]):
        start -= 1
    return Whole(pieces[start:])


def shown_under(path: Sequence[Step], depth: int) -> UUID:
    """Pieces that are shown as one go under the id of the last."""
    while depth + 1 < len(path) and is_shown_with(path[depth], path[depth + 1]):
        depth += 1
    return path[depth].id


def earlier_pieces(path: Sequence[Step], depth: int) -> list[UUID]:
    start = depth
    while start and continues(path[start - 1], path[start]):
        start -= 1
    return [step.id for step in path[start:depth]]


def blocks_shown(whole: Whole[Turn], file_route: str = "file") -> list[Block]:
    """A piece that is shown apart still starts in the code block that it carries on."""
    shown = shown_with_last(whole)
    blocks, above = blocks_of_whole(shown, file_route), whole.pieces[: -len(shown.pieces)]
    if above and whole.last.is_finished and (fence := open_fence(Whole(above).text)):
        texts = (block for block in blocks if isinstance(block, ProseBlock) and block.type == "text")
        if first := next(texts, None):
            first.text = join_cut(f"{fence.marks}{fence.language}\n", first.text, is_whole=False)
    return blocks


def count_splits(path: Sequence[Step]) -> int:
    return sum(continues(parent, step) and not is_shown_with(parent, step) for parent, step in pairwise(path))


def _is_sent(turn: Step | Turn) -> bool:
    return not turn.left_out and turn.status not in NEVER_SENT
