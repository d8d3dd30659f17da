"""A notice is shown under the reply where it starts to apply. What was sent lists each reply's in full."""

from collections.abc import Sequence
from uuid import UUID

from conversations.core.vocabulary import Role
from conversations.models import Turn
from conversations.queries.paths import Step


def new_notices(turns: Sequence[Turn], path: Sequence[Step]) -> dict[UUID, list[str]]:
    """For turns on the path, those that the reply before, from the same model, did not have."""
    leads = {turn.id: _back_to_last_reply(path, turn.depth) for turn in turns if turn.notices}
    earlier = Turn.objects.in_bulk([turn_id for lead in leads.values() for turn_id in lead]) if leads else {}
    return {
        turn.id: _new_in(turn, [earlier[each] for each in leads[turn.id] if each in earlier])
        for turn in turns
        if turn.notices
    }


def _back_to_last_reply(path: Sequence[Step], depth: int) -> list[UUID]:
    start = next((above for above in reversed(range(depth)) if path[above].role == Role.ASSISTANT), depth)
    return [step.id for step in path[start:depth]]


def _new_in(reply: Turn, lead: Sequence[Turn]) -> list[str]:
    said = lead[0].notices if lead and lead[0].model == reply.model else []
    # Pasted images share one name, so the same words can be about a new file.
    names = tuple(file.name for turn in lead[1:] for file in turn.files)
    return [notice for notice in reply.notices if notice not in said or notice.startswith(names)]
