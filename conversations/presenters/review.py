"""One path through a tree as a reviewer reads it, with the pruned turns that are still in the trash."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator

from conversations.models import Conversation, Flag, Turn
from conversations.presenters.turns import TurnView, pager_of
from conversations.queries.paths import chosen_leaf, ids_to, subtrees_of

TURNS_PER_PAGE = 50


@dataclass(frozen=True)
class ReviewedPath:
    end_id: UUID | None
    page: "Page[UUID]"
    rows: list[tuple[TurnView, list[Flag]]]


def reviewed_path(conversation: Conversation, through: Turn | None, page_number: int | None) -> ReviewedPath:
    end = _end_of(conversation, through)
    pages = Paginator(ids_to(end.id if end else None), TURNS_PER_PAGE)
    page = pages.get_page(page_number or (through.depth // TURNS_PER_PAGE + 1 if through else 1))
    turns = list(
        conversation.turns.filter(pk__in=list(page))
        .select_related("fact")
        .prefetch_related("prune_batch")
        .order_by("depth")
    )
    siblings: dict[UUID | None, list[UUID]] = defaultdict(list)
    flags = defaultdict(list)
    on_those_levels = conversation.turns.present().filter(depth__in=[turn.depth for turn in turns])
    for _, parent_id, turn_id in sorted(on_those_levels.values_list("sequence", "parent", "id")):
        siblings[parent_id].append(turn_id)
    for flag in conversation.flags.filter(turn__in=turns):
        flags[flag.turn_id].append(flag)
    rows = [
        (TurnView(turn, pager_of(turn.id, siblings[turn.parent_id]), notices=turn.notices), flags[turn.id])
        for turn in turns
    ]
    return ReviewedPath(end.id if end else None, page, rows)


def _end_of(conversation: Conversation, through: Turn | None) -> Turn | None:
    in_order = conversation.turns.present().order_by("sequence")
    start = through or chosen_leaf(conversation.chosen_root_id) or in_order.first()
    if start and start.is_in_trash:
        return subtrees_of(Turn.objects.filter(pk=start.id)).present().order_by("sequence").last()
    return start and chosen_leaf(start.id)
