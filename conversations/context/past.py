"""A path's turns as a model should read them: each reply whole, and each pinned turn set apart.

Requests are rebuilt with this module, so a change to what it produces needs a new `HISTORY_VERSION`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from conversations.core.parts import Part, Text
from conversations.core.reply import Whole, wholes_of
from conversations.core.vocabulary import SENT_TO_MODELS, Role, Status

ANSWERED = "(That was an earlier message, which is pinned. The answer to it is not shown.)"
ASKED = "(The earlier message that the next reply answered is not shown.)"


@dataclass(frozen=True)
class PastTurn:
    role: str
    status: str
    parts: Sequence[Part]
    finish_reason: str = ""
    depth: int = 0


def sent_wholes(turns: Iterable[PastTurn]) -> Iterator[Whole[PastTurn]]:
    """Two replies do not become one because what lay between them is left out."""
    sent = (turn for turn in turns if turn.status in SENT_TO_MODELS)
    for _, run in groupby(enumerate(sent), key=lambda pair: pair[1].depth - pair[0]):
        yield from wholes_of(turn for _, turn in run)


def as_read(turns: Iterable[PastTurn], cut: int) -> list[PastTurn]:
    """The turns above `cut` are pinned ones. Each would otherwise run into whatever is sent next."""
    read: list[PastTurn] = []
    for whole in sent_wholes(turns):
        if read and read[-1].depth < cut and read[-1].depth + 1 < whole.first.depth:
            if read[-1].role != Role.ASSISTANT:
                read.append(_stand_in(Role.ASSISTANT, ANSWERED))
            if whole.first.role == Role.ASSISTANT:
                read.append(_stand_in(Role.USER, ASKED))
        read += (replace(piece, parts=parts) for piece, parts in whole.mended)
    return read


def _stand_in(role: Role, text: str) -> PastTurn:
    return PastTurn(role, Status.COMPLETE, [Text(text=text)])
