"""One path through a tree as a reviewer reads it, with the pruned turns that are still in the trash."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator

from conversations.models import Conversation, Flag, Turn
from conversations.presenters.pagers import pagers_of
from conversations.presenters.turns import TurnView, whole_views
from conversations.queries.paths import chosen_leaf, ids_to, subtrees_of
from conversations.queries.replies import whole_through

TURNS_PER_PAGE = 50


@dataclass(frozen=True)
class ReviewedPath:
    end_id: UUID | None
    page: "Page[UUID]"
    rows: list[tuple[TurnView, list[tuple[TurnView, list[Flag]]]]]
    """Each reply whole, and then piece by piece, since a flag or a redaction is of one turn."""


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
    turns[:1] = whole_through(turns[0]).pieces if turns else []
    siblings: dict[UUID | None, list[UUID]] = defaultdict(list)
    flags = defaultdict(list)
    on_those_levels = conversation.turns.present().filter(depth__in=[turn.depth for turn in turns])
    for _, parent_id, turn_id in sorted(on_those_levels.values_list("sequence", "parent", "id")):
        siblings[parent_id].append(turn_id)
    for flag in conversation.flags.filter(turn__in=turns):
        flags[flag.turn_id].append(flag)

    def alone(turn: Turn) -> tuple[TurnView, list[Flag]]:
        pagers = pagers_of([(turn.id, siblings[turn.parent_id])])
        return TurnView(turn, pagers, notices=turn.notices), flags[turn.id]

    rows = [(view, list(map(alone, view.shown.pieces))) for view in whole_views(turns)]
    return ReviewedPath(end.id if end else None, page, rows)


def _end_of(conversation: Conversation, through: Turn | None) -> Turn | None:
    in_order = conversation.turns.present().order_by("sequence")
    start = through or chosen_leaf(conversation.chosen_root_id) or in_order.first()
    if start and start.is_in_trash:
        return subtrees_of(Turn.objects.filter(pk=start.id)).present().order_by("sequence").last()
    return start and chosen_leaf(start.id)
