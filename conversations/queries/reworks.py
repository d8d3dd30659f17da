"""Finds the instruction that holds for a piece of a reply."""

from conversations.core.rework import NO_REWORK, Rework
from conversations.models import Turn
from conversations.queries.replies import pieces_to


def rework_for(reply: Turn, is_continuation: bool) -> tuple[Rework, int]:
    """With the depth of the piece that holds it."""
    holder: Turn | None = reply
    if is_continuation and reply.parent_id and not reply.instruction:
        holder = pieces_to(reply.parent_id).exclude(instruction="").last()
    return (Rework.of(holder), holder.depth) if holder else (NO_REWORK, reply.depth)
