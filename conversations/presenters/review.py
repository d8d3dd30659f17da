"""One path through a tree as a reviewer reads it, with the pruned turns that are still in the trash."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator

from conversations.models import Conversation, Flag, Turn
from conversations.presenters.pagers import pagers_of
from conversations.presenters.review_experiments import ShownExperiment, experiments_for_review
from conversations.presenters.review_requests import ShownPrompt, WhatWasSent
from conversations.presenters.setup_marks import SetupMark, marks_along
from conversations.presenters.turns import TurnView, whole_views
from conversations.queries.paths import ids_to, steps_to, subtrees_of
from conversations.queries.places import last_opened, last_opened_through
from conversations.queries.replies import whole_through
from conversations.queries.setups import changes_on
from conversations.search.hits import snippet_from
from conversations.search.query import parse

TURNS_PER_PAGE = 50


@dataclass(frozen=True)
class Row:
    """A reply whole, and then piece by piece, since a flag or a redaction is of one turn."""

    view: TurnView
    pieces: list[tuple[TurnView, list[Flag]]]
    system_prompts: list[ShownPrompt]
    setup_marks: list[SetupMark]


@dataclass(frozen=True)
class ReviewedPath:
    end_id: UUID | None
    page: "Page[UUID]"
    rows: list[Row]
    present_prompt: ShownPrompt | None
    experiments: list[ShownExperiment]
    """All the conversation's, on the last page."""

    def spellings_of(self, words: str) -> list[str]:
        """As a search may match them: as typed, or with other accents and endings. The longest come first."""
        phrases = parse(words)
        snippets = (snippet_from(row.view.shown.pieces, phrases) for row in self.rows if phrases)
        found = {piece for snippet in snippets for piece, is_hit in snippet.pieces if is_hit}
        return sorted({*found, words.strip('"')} - {""}, key=len, reverse=True)


def reviewed_path(conversation: Conversation, through: Turn | None, page_number: int | None) -> ReviewedPath:
    end = _end_of(conversation, through)
    ids = ids_to(end.id if end else None)
    pages = Paginator(ids, TURNS_PER_PAGE)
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
    marks = marks_along(changes_on(steps_to(turns[-1].id if turns else None)), conversation.setup)
    sent = WhatWasSent(conversation, ids, turns, marks)

    def alone(turn: Turn) -> tuple[TurnView, list[Flag]]:
        pagers = pagers_of([(turn.id, siblings[turn.parent_id])])
        return TurnView(turn, pagers, notices=[*turn.notices, *sent.omissions_of(turn)]), flags[turn.id]

    rows = [
        Row(
            view,
            list(map(alone, view.shown.pieces)),
            sent.prompts_above(view.shown.pieces),
            [marks[piece.id] for piece in view.shown.pieces if piece.id in marks],
        )
        for view in whole_views(turns)
    ]
    if page.has_next():
        return ReviewedPath(end.id if end else None, page, rows, None, [])
    return ReviewedPath(
        end.id if end else None, page, rows, sent.present_prompt, experiments_for_review(conversation)
    )


def _end_of(conversation: Conversation, through: Turn | None) -> Turn | None:
    in_order = conversation.turns.present().order_by("sequence")
    start = through or last_opened(conversation) or in_order.first()
    if start and start.is_in_trash:
        return subtrees_of(Turn.objects.filter(pk=start.id)).present().order_by("sequence").last()
    return start and last_opened_through(start)
