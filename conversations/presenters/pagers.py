"""Where a turn stands among its siblings."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Pager:
    turn_id: UUID
    number: int
    count: int
    previous_id: UUID | None
    next_id: UUID | None
    is_within: bool
    """It is that of a later piece, so the reply's start is the same in each version."""


def pagers_of(pieces: Sequence[tuple[UUID, list[UUID]]]) -> list[Pager]:
    """Takes each piece with its siblings. Only one that has any gets a pager."""
    pagers = []
    for index, (turn_id, siblings) in enumerate(pieces):
        if len(siblings) > 1:
            number, padded = siblings.index(turn_id) + 1, [None, *siblings, None]
            previous_id, next_id = padded[number - 1], padded[number + 1]
            pagers.append(Pager(turn_id, number, len(siblings), previous_id, next_id, is_within=index > 0))
    return pagers
