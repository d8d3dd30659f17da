"""What a take with an instruction is sent, between its prompt and its own words.

Requests are rebuilt with this module, so a change to what it produces needs a new `HISTORY_VERSION`.
"""

from collections.abc import Sequence

from conversations.context.past import PastTurn
from conversations.core.parts import Text
from conversations.core.rework import Rework
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role, Status

WRITE_AGAIN = (
    "Write that reply again, as the instruction below says. Give only the new reply, as if it were your "
    "first, and do not mention the change."
)
FOLLOW = "In your reply, follow this instruction."


def turns_for(rework: Rework) -> list[PastTurn]:
    if not rework.instruction:
        return []
    if not rework.reworked_text.strip():
        return [_saying(Role.USER, f"{FOLLOW}\n\n{rework.instruction}")]
    return [
        _saying(Role.ASSISTANT, rework.reworked_text),
        _saying(Role.USER, f"{WRITE_AGAIN}\n\n{rework.instruction}"),
    ]


def tokens_for(rework: Rework) -> int:
    return sum(turn_tokens(turn.parts) for turn in turns_for(rework))


def with_rework(turns: Sequence[PastTurn], rework: Rework, depth: int) -> list[PastTurn]:
    """`depth` is that of the take's first piece."""
    start = next((index for index, turn in enumerate(turns) if turn.depth >= depth), len(turns))
    return [*turns[:start], *turns_for(rework), *turns[start:]]


def _saying(role: Role, text: str) -> PastTurn:
    return PastTurn(role, Status.COMPLETE, [Text(text=text)])
