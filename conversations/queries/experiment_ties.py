"""What ties a conversation's branches to its experiments."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.db.prepared import prepared
from conversations.models import Cell, Conversation, Experiment, Turn, Variant
from conversations.queries.experiments import Listed, experiments_of
from conversations.queries.paths import path_to


@dataclass(frozen=True)
class Tie:
    experiment: Listed
    variant: Variant | None
    """The column that the path runs through. Without one, the path is where the prompts came from."""
    is_at_end: bool
    """Nothing has been asked on the path since."""


def listed_in(conversation: Conversation) -> list[Listed]:
    """Every page and live frame asks, and most have none."""
    return experiments_of(conversation) if _any_in(conversation.id) else []


def ties_of(end: Turn, experiments: list[Listed]) -> list[Tie]:
    """The path's deepest column, and the latest experiment that was started from it."""
    if not experiments:
        return []
    by_id, path = {each.id: each for each in experiments}, path_to(end.id)
    last_asked = path.exclude(role="assistant").values_list("depth", flat=True).last() or 0
    cells = Cell.objects.filter(reply__in=path, variant__experiment__in=list(by_id))
    ties = [
        Tie(by_id[cell.variant.experiment_id], cell.variant, cell.reply.depth >= last_asked)
        for cell in cells.select_related("variant", "reply").order_by("-reply__depth")[:1]
    ]
    sources = dict(Experiment.objects.filter(pk__in=list(by_id)).values_list("id", "source_id"))
    depths = dict(path.filter(pk__in=[*filter(None, sources.values())]).values_list("id", "depth"))
    started = [(each, depths[key]) for each in experiments if (key := sources.get(each.id)) and key in depths]
    return ties + [Tie(each, None, depth >= last_asked) for each, depth in started[:1]]


@prepared
def _any_in(conversation_id: UUID) -> QuerySet[Experiment, Any]:
    return Experiment.objects.filter(conversation=conversation_id).values_list("pk")[:1]
