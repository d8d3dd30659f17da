"""What a reply is: the assistant's turns that follow one another on a path. Each Continue adds a piece."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Generic, Protocol, TypeVar

from conversations.core.citations import citations_in, moved
from conversations.core.parts import Citation, File, Part, Reasoning, Text, files_of, own_files_of, text_of
from conversations.core.seams import join_cut
from conversations.core.tree import shared_length
from conversations.core.vocabulary import (
    BROKE_OFF,
    CUT_BY_A_PERSON,
    CUT_SHORT,
    CYCLE_LIMIT,
    Redaction,
    Role,
    Status,
)

_ENDINGS = {
    "length": "The model reached its output limit.",
    CYCLE_LIMIT: "This reply reached its limit of model calls (COPPICE_MAX_CYCLES).",
    BROKE_OFF: "This reply broke off.",
    **dict.fromkeys(CUT_BY_A_PERSON, "This reply was cut here."),
    Status.STOPPED: "Stopped.",
    Status.FAILED: "This reply failed.",
    Status.BLOCKED: "The provider blocked this reply.",
}


# These are strings. When mypy checks the bound in `Whole[Turn]`, it sees only a model's field objects.
class HasRole(Protocol):
    @property
    def role(self) -> Any: ...


class Piece(HasRole, Protocol):
    @property
    def status(self) -> Any: ...
    @property
    def finish_reason(self) -> Any: ...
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
    def mended(self) -> list[tuple[T, list[Part]]]:
        """Each piece with its parts. A text that crosses a seam is one part, in the later piece."""
        mended = [list(self.first.parts)]
        for earlier, piece in zip(self.pieces, self.pieces[1:], strict=False):
            above, cut = split_off_last_text(mended[-1])
            cited, mended[-1] = citations_in(mended[-1][len(above) :], between=""), above
            mended.append(_carry_on(cut, cited, earlier, piece) if cut else list(piece.parts))
        return list(zip(self.pieces, mended, strict=True))

    @property
    def parts(self) -> list[Part]:
        return [part for _, parts in self.mended for part in parts]

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def files(self) -> list[File]:
        return files_of(self.parts)

    @property
    def own_files(self) -> list[File]:
        return own_files_of(self.parts)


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
    return bool(parent.role == turn.role == Role.ASSISTANT)


def ends_early(piece: Piece) -> bool:
    return piece.status != Status.COMPLETE or piece.finish_reason in CUT_SHORT


def ending_of(piece: Piece) -> str:
    """What every reader is told of a reply that ended early. Empty for any other."""
    return _ENDINGS.get(piece.finish_reason if piece.status == Status.COMPLETE else piece.status, "")


def redaction_of(redactions: Iterable[str]) -> str:
    """That of a reply whose pieces have these."""
    kinds = set(redactions)
    return kinds.pop() if len(kinds) == 1 else Redaction.WORDS


def join_texts(before: str, earlier: Piece, after: str, *, is_whole: bool) -> str:
    """`before` is the text with which `earlier` ends. One that came to its own end ends a paragraph."""
    if ends_early(earlier):
        return join_cut(before, after, is_whole=is_whole)
    return "\n\n".join(filter(None, [before, after]))


def split_off_last_text(parts: Sequence[Part]) -> tuple[list[Part], str]:
    """The parts above the text in which these end, and that text. It is empty if they end otherwise."""
    last = list(takewhile(_is_text_or_empty, reversed(parts)))[::-1]
    text = _run_together(last)
    return list(parts[: -len(last)] if text else parts), text


def _carry_on(before: str, cited: list[Citation], earlier: Piece, piece: Piece) -> list[Part]:
    """The piece's first reasoning goes above the joined text, which no signature vouches for."""
    parts = list(piece.parts)
    thoughts = list(takewhile(lambda part: isinstance(part, Reasoning) or _is_empty(part), parts))
    opening = list(takewhile(_is_text_or_empty, parts[len(thoughts) :]))
    text = join_texts(before, earlier, _run_together(opening), is_whole=not ends_early(piece))
    unsigned = (part.model_copy(update={"provider_data": None}) for part in thoughts if not _is_empty(part))
    # Each piece numbers its sources afresh.
    seam = shared_length([before, text])
    cited = cited + moved(citations_in([*thoughts, *opening], between=""), seam)
    return [*unsigned, Text(text=text, citations=cited or None), *parts[len(thoughts) + len(opening) :]]


def _is_empty(part: Part) -> bool:
    """Such a part only holds a provider's signature."""
    return isinstance(part, Text | Reasoning) and not part.text


def _is_text_or_empty(part: Part) -> bool:
    return isinstance(part, Text) or _is_empty(part)


def _run_together(parts: Sequence[Part]) -> str:
    return "".join(part.text for part in parts if isinstance(part, Text))
