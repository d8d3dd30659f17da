"""Regenerate with an instruction: works out what the new take is to hold."""

from conversations.actions import limits
from conversations.core.errors import Invalid
from conversations.core.reply import Whole
from conversations.core.rework import LONGEST_INSTRUCTION, NO_REWORK, Rework
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.models import Turn


def rework_of(turn: Turn, reply: Whole[Turn], instruction: str | None) -> Rework:
    """`reply` is the whole of `turn`. With None, trying a failed take again keeps its instruction."""
    if instruction is None:
        return Rework.of(turn) if turn.status in NEVER_SENT else NO_REWORK
    if not (instruction := _checked(instruction)):
        return NO_REWORK
    if turn.role != Role.ASSISTANT:
        return Rework(instruction)
    sent = [piece for piece in reply.pieces if piece.status not in NEVER_SENT]
    if sent and (text := Whole(sent).text).strip():
        return Rework(instruction, text, reply.first.id)
    # A take that came to nothing is still about the one before it.
    return Rework.of(reply.first)._replace(instruction=instruction)


def _checked(instruction: str) -> str:
    instruction = instruction.strip()
    if len(instruction) > LONGEST_INSTRUCTION:
        raise Invalid(
            f"The instruction has {len(instruction):,} characters, and the limit is {LONGEST_INSTRUCTION:,}. "
            "Shorten it, or edit the prompt."
        )
    limits.check_text(instruction, "instruction")
    return instruction
