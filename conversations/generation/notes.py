"""Drafts the note that brings other branches back. Nothing is stored until the user adds it."""

from collections.abc import Callable, Sequence
from uuid import UUID

from conversations.context.budget import budget_for, summary_allowance
from conversations.context.summaries import NOTE_INSTRUCTION, as_plain_text
from conversations.core.errors import Invalid
from conversations.core.options import Options
from conversations.core.reply import Whole
from conversations.core.unsent import abandoned_depths
from conversations.db.connections import in_database
from conversations.generation.summariser import Summariser
from conversations.models import Turn, UsageRecord, User
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.files import StoredFiles
from conversations.queries.paths import model_below, steps_to
from conversations.queries.replies import whole_around, whole_through
from conversations.queries.requests import past_turns
from conversations.queries.tangents import Tangent, tangents_of
from conversations.rendering.citations import with_sources

# For a model whose window is not known.
_ASSUMED_BUDGET = 32_000


async def summarise_branches(user: User, parent_id: UUID, source_ids: Sequence[UUID], model: str = "") -> str:
    """One paragraph for each branch, which the model reads from where it parts from the parent's path."""
    summariser, branches = await in_database(_prepare, user, parent_id, source_ids, model)
    return "\n\n".join([await summariser.sum_up(branch) for branch in branches])


def quote_turns(
    user: User,
    parent_id: UUID,
    turn_ids: Sequence[UUID],
    whole_of: Callable[[Turn], Whole[Turn]] = whole_around,
) -> str:
    turns = access.turns_in(access.own_turn(user, parent_id).conversation, turn_ids)
    above = {piece.id for turn in turns for piece in whole_through(turn).pieces[:-1]}
    wholes = (whole_of(turn) for turn in turns if turn.id not in above)
    said = (each for each in wholes if each.text.strip())
    quoted = [f"**{each.first.role.capitalize()}**\n\n{with_sources(each.parts)}" for each in said]
    if not quoted:
        raise Invalid("Choose at least one turn that has text.")
    return "\n\n".join(quoted)


def _as_sent(tangent: Tangent) -> str:
    turns = tangent.turns.filter(left_out=False).exclude(depth__in=abandoned_depths(steps_to(tangent.end.id)))
    return as_plain_text(past_turns(turns), StoredFiles())


def _prepare(
    user: User, parent_id: UUID, source_ids: Sequence[UUID], model: str
) -> tuple[Summariser, list[str]]:
    parent = access.own_turn(user, parent_id)
    branches = [_as_sent(tangent) for tangent in tangents_of(parent, source_ids)]
    if not all(branches):
        raise Invalid("One of those branches has no finished text to summarise.")
    target = Catalogue(user).target(model or model_below(parent))
    budget = budget_for(target.capabilities, Options()) or _ASSUMED_BUDGET
    summariser = Summariser(
        target, summary_allowance(budget), NOTE_INSTRUCTION, UsageRecord.Purpose.NOTE, user.pk, parent, budget
    )
    return summariser, branches
