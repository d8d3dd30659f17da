"""What a reply is: the assistant's turns that follow one another on a path. Each Continue adds a piece."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Generic, Protocol, TypeVar

from conversations.core.parts import Part, Reasoning, Text, text_of
from conversations.core.seams import join_cut
from conversations.core.vocabulary import CUT_SHORT, Role, Status


class HasRole(Protocol):
    @property
    def role(self) -> str: ...


class Piece(HasRole, Protocol):
    @property
    def status(self) -> str: ...
    @property
    def finish_reason(self) -> str: ...
    @property
    def parts(self) -> Sequence[Part]: ...


T = TypeVar("T", bound=Piece)
R = TypeVar("R", bound=HasRole)


@dataclass(frozen=True)
class Whole(Generic[T]):
    """A reply with all its pieces. Any other turn is a whole of one piece."""

    pieces: Sequence[T]

    @property
    def first(self) -> T:
        return self.pieces[0]

    @property
    def last(self) -> T:
        return self.pieces[-1]

    @cached_property
    def parts_by_piece(self) -> list[list[Part]]:
        """A text that crosses a seam is one part, in the later piece, after that piece's first reasoning."""
        mended = [list(self.first.parts)]
        for earlier, piece in zip(self.pieces, self.pieces[1:], strict=False):
            cut = mended[-1][-1] if mended[-1] else None
            if isinstance(cut, Text):
                mended[-1].pop()
                mended.append(_carry_on(cut.text, earlier, piece))
            else:
                mended.append(list(piece.parts))
        return mended

    @property
    def parts(self) -> list[Part]:
        return list(chain.from_iterable(self.parts_by_piece))

    @property
    def text(self) -> str:
        return text_of(self.parts)


def wholes_of(path: Iterable[T]) -> list[Whole[T]]:
    return [Whole(pieces) for pieces in group_pieces(path)]


def group_pieces(path: Iterable[R]) -> list[list[R]]:
    """Each turn of `path` must be the child of the one before it."""
    groups: list[list[R]] = []
    for turn in path:
        if groups and continues(groups[-1][-1], turn):
            groups[-1].append(turn)
        else:
            groups.append([turn])
    return groups


def continues(parent: HasRole, turn: HasRole) -> bool:
    return parent.role == turn.role == Role.ASSISTANT


def ends_early(piece: Piece) -> bool:
    return piece.status != Status.COMPLETE or piece.finish_reason in CUT_SHORT


def join_texts(before: str, earlier: Piece, after: str, *, is_whole: bool) -> str:
    """`before` is the text with which `earlier` ends. One that came to its own end ends a paragraph."""
    if ends_early(earlier):
        return join_cut(before, after, is_whole=is_whole)
    return "\n\n".join(filter(None, [before, after]))


def _carry_on(before: str, earlier: Piece, piece: Piece) -> list[Part]:
    parts = list(piece.parts)
    thoughts = list(takewhile(lambda part: isinstance(part, Reasoning), parts))
    rest = parts[len(thoughts) :]
    after = ""
    if rest and isinstance(opening := rest[0], Text):
        after, rest = opening.text, rest[1:]
    return [*thoughts, Text(text=join_texts(before, earlier, after, is_whole=not ends_early(piece))), *rest]
