"""Which turns the next message goes without, because of how a reply ended."""

from collections.abc import Sequence
from typing import Protocol

from conversations.core.reply import HasRole, group_pieces
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role, Status

EMPTY_TOKENS = turn_tokens([])


class Sized(HasRole, Protocol):
    @property
    def status(self) -> str: ...
    @property
    def tokens(self) -> int: ...
    @property
    def pinned(self) -> bool: ...


def abandoned_depths(path: Sequence[Sized]) -> list[int]:
    """Each reply that was blocked, or stopped before it said anything, and its prompt unless that is pinned.

    The prompt would be joined to the next one, and be answered or blocked in its place. That of a failed
    reply is still sent: the person neither took it back nor was refused.
    """
    if not any(map(_is_abandoned, path)):
        return []
    depths: list[int] = []
    start = 0
    for pieces in group_pieces(path):
        if all(map(_is_abandoned, pieces)):
            prompt = path[start - 1] if start else None
            takes_prompt = prompt is not None and prompt.role == Role.USER and not prompt.pinned
            depths += range(start - takes_prompt, start + len(pieces))
        start += len(pieces)
    return depths


def _is_abandoned(turn: Sized) -> bool:
    return turn.status == Status.BLOCKED or (turn.status == Status.STOPPED and turn.tokens <= EMPTY_TOKENS)
