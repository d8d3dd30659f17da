"""What a take was asked to do differently, with the reply that this was about."""

from typing import Any, NamedTuple
from uuid import UUID

LONGEST_INSTRUCTION = 2000


class Rework(NamedTuple):
    """Its fields are columns of the take's first piece."""

    instruction: str = ""
    reworked_text: str = ""
    reworked_id: UUID | None = None

    @classmethod
    def of(cls, turn: Any) -> "Rework":
        return cls(*(getattr(turn, name) for name in cls._fields))


NO_REWORK = Rework()
