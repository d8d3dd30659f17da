"""A reply's output as it grows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from conversations.core.parts import Part, Reasoning, Text, files_of

Piece = tuple[str, str]
"""A part's type and some of its text. For a part that does not stream, the text is all of its JSON."""

STREAMED = ("text", "reasoning")


@dataclass
class Transcript:
    """Positions count characters across all parts, so any reader can say where it is."""

    pieces: list[Piece] = field(default_factory=list)
    length: int = 0

    def append(self, part_type: str, text: str) -> None:
        if part_type in STREAMED and self.pieces and self.pieces[-1][0] == part_type:
            self.pieces[-1] = (part_type, self.pieces[-1][1] + text)
        else:
            self.pieces.append((part_type, text))
        self.length += len(text)

    def recast_as_reasoning(self) -> None:
        """The last piece. No position moves."""
        self.pieces[-1] = ("reasoning", self.pieces[-1][1])

    def since(self, position: int) -> list[Piece]:
        return skip_characters(self.pieces, position)


def pieces_of(parts: Sequence[Part]) -> list[Piece]:
    return [
        (part.type, part.text if isinstance(part, Text | Reasoning) else _json_of(part)) for part in parts
    ]


def _json_of(part: Part) -> str:
    return part.model_dump_json(exclude={"provider_data", *([] if files_of([part]) else ["files"])})


def skip_characters(pieces: Iterable[Piece], count: int) -> list[Piece]:
    remaining: list[Piece] = []
    for part_type, text in pieces:
        if count < len(text):
            remaining.append((part_type, text[count:]))
        count = max(0, count - len(text))
    return remaining


@dataclass
class Cursor:
    """How much of a reply one reader has had. Frames may be lost, repeated or overlapping."""

    position: int = 0

    def advance(self, offset: int, pieces: Iterable[Piece]) -> list[Piece] | None:
        """The new output among pieces that start at `offset`, or None if some before them is missing."""
        if offset > self.position:
            return None
        new = skip_characters(pieces, self.position - offset)
        self.position += sum(len(text) for _, text in new)
        return new
