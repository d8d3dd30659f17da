"""What the templates need to show turns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet, prefetch_related_objects

from conversations.actions.tree.continuing import can_continue, can_keep
from conversations.core import citations
from conversations.core.parts import Citation
from conversations.core.reply import Whole, ending_of, ends_early, group_pieces, redaction_of
from conversations.core.usage import Usage, total_usage
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.db.prepared import prepared
from conversations.models import Turn
from conversations.presenters.notices import new_notices
from conversations.presenters.outlook import Outlook
from conversations.presenters.pagers import Pager, pagers_of
from conversations.presenters.parts import Block, ToolBlock, blocks_of_whole
from conversations.presenters.pieces import blocks_shown, earlier_pieces, is_shown_with, shown_with_last
from conversations.presenters.setup_marks import SetupMark
from conversations.queries.carrying import has_asked_original, left_behind_by
from conversations.queries.paths import children_of
from conversations.queries.replies import continued_among
from conversations.queries.tangents import Tangent, sources_of


@dataclass(frozen=True)
class TurnView:
    turn: Turn
    pagers: Sequence[Pager] = ()
    outlook: Outlook | None = None
    side_questions: Sequence[Turn] = ()
    notices: Sequence[str] = ()
    earlier: Sequence[Turn] = ()
    """The pieces of its reply above `turn`."""
    is_continued: bool = False
    left_behind: bool = False

    @cached_property
    def whole(self) -> Whole[Turn]:
        return Whole([*self.earlier, self.turn])

    @cached_property
    def shown(self) -> Whole[Turn]:
        return shown_with_last(self.whole)

    @property
    def starred(self) -> Turn:
        """The piece that has the star, or would get it. A mark set before Continue is on an earlier one."""
        return next((piece for piece in self.shown.pieces if piece.starred), self.turn)

    @property
    def rated(self) -> Turn:
        return next((piece for piece in reversed(self.shown.pieces) if piece.rating), self.turn)

    @property
    def redaction(self) -> str:
        return redaction_of(piece.redaction for piece in self.shown.pieces)

    @property
    def with_facts(self) -> list[Turn]:
        return [piece for piece in self.shown.pieces if piece.fact_id]

    @property
    def setup_marks(self) -> list[SetupMark]:
        marks = self.outlook.setup_marks if self.outlook else {}
        return [marks[piece.id] for piece in self.shown.pieces if piece.id in marks]

    @property
    def is_pinned(self) -> bool:
        return any(piece.pinned for piece in self.whole.pieces)

    @property
    def has_sources(self) -> bool:
        return self.turn.role == Role.NOTE or bool(_may_be_imported(self.turn) and self.turn.sources.all())

    @property
    def sources(self) -> list[Tangent | None]:
        return sources_of(self.turn)

    @property
    def blocks(self) -> list[Block]:
        return blocks_shown(self.whole)

    @property
    def blocks_for_review(self) -> list[Block]:
        return blocks_shown(self.whole, "admin:review_file")

    @property
    def citations(self) -> list[Citation]:
        return [] if self.turn.is_streaming else citations.sources_of(self.shown.parts)

    @property
    def approvals(self) -> list[ToolBlock]:
        own = blocks_of_whole(Whole([self.turn]))
        unanswered = (block for block in own if isinstance(block, ToolBlock) and not block.result)
        return [block for block in unanswered if block.call.name not in self.turn.client_tools]

    @property
    def tools_awaited(self) -> list[str]:
        """The names of the client's tools that have yet to answer."""
        return list(dict.fromkeys(call.name for call in self.turn.calls_to_run))

    @property
    def is_never_sent(self) -> bool:
        return self.turn.status in NEVER_SENT

    @property
    def is_abandoned(self) -> bool:
        return bool(self.outlook and self.turn.depth in self.outlook.plan.selection.abandoned)

    @property
    def is_unseen(self) -> bool:
        """The next message on this path would go without it."""
        is_cut = bool(self.outlook and not self.outlook.plan.selection.includes(self.turn.depth))
        return is_cut or self.is_never_sent

    @property
    def is_last_before_cut(self) -> bool:
        return bool(self.outlook and self.outlook.plan.selection.cut == self.turn.depth + 1)

    @property
    def is_by_user(self) -> bool:
        return any(piece.written_by_user for piece in self.shown.pieces)

    @property
    def is_edited(self) -> bool:
        return any(piece.is_edited_reply for piece in self.shown.pieces)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(piece.model for piece in self.shown.pieces if not piece.written_by_user))

    @property
    def model_label(self) -> str:
        return ", ".join(model.rpartition("/")[2] for model in self.models)

    @property
    def usage(self) -> Usage:
        return total_usage([piece.usage for piece in self.shown.pieces])

    @property
    def asked(self) -> list[Turn]:
        """The pieces for which, or for whose originals, a model was sent a request."""
        pieces = (piece for piece in self.shown.pieces if piece.models_to_ask)
        return [piece for piece in pieces if piece.stored_cycles or has_asked_original(piece)]

    @property
    def ending(self) -> str:
        return ending_of(self.turn)

    @property
    def ran_out_before_answering(self) -> bool:
        return self.turn.finish_reason == "length" and not can_continue(self.whole)

    @property
    def can_report(self) -> bool:
        return settings.REVIEW

    @property
    def can_continue(self) -> bool:
        return not self.is_continued and can_continue(self.whole)

    @property
    def can_keep(self) -> bool:
        return can_keep(self.turn)


def turn_views(conversation_id: UUID, turn_ids: Sequence[UUID], outlook: Outlook) -> list[TurnView]:
    """Each of these turns on the outlook's path, with the earlier pieces of its reply."""
    ends = _turns(list(turn_ids))
    above = {end.id: earlier_pieces(outlook.path, end.depth) for end in ends}
    earlier_ids = list({piece_id for pieces in above.values() for piece_id in pieces})
    earlier = {piece.id: piece for piece in _turns(earlier_ids)} if earlier_ids else {}
    turns = [*ends, *earlier.values()]
    prefetch_related_objects([turn for turn in turns if turn.fact_id], "fact")
    prefetch_related_objects(list(filter(_may_be_imported, turns)), "sources")
    children = children_of(conversation_id, [turn.parent_id for turn in turns])
    questions = defaultdict(list)
    for question in sorted(_side_questions([turn.id for turn in turns]), key=lambda each: each.sequence):
        questions[question.parent_id].append(question)
    notices = new_notices(turns, outlook.path)
    continued = continued_among([end.id for end in ends if end.is_finished and ends_early(end)])

    def versions_of(piece: Turn, is_later: bool) -> list[UUID]:
        """A question about a reply's start is no version of its continuation."""
        asked = {question.id for question in questions[piece.parent_id]} if is_later else ()
        return [key for key in children[piece.parent_id] if key not in asked]

    def view_of(end: Turn) -> TurnView:
        pieces = [earlier[piece_id] for piece_id in above[end.id]]
        shown = shown_with_last(Whole([*pieces, end])).pieces
        return TurnView(
            end,
            pagers_of([(piece.id, versions_of(piece, piece is not shown[0])) for piece in shown]),
            outlook,
            [question for piece in shown for question in questions[piece.id]],
            list(dict.fromkeys(notice for piece in shown for notice in notices.get(piece.id, ()))),
            pieces,
            is_continued=end.id in continued,
            left_behind=end.id == outlook.path[-1].id and bool(left_behind_by(Whole([*pieces, end]))),
        )

    return list(map(view_of, ends))


def whole_views(path: Sequence[Turn]) -> list[TurnView]:
    """For a page that only reads."""
    return [
        TurnView(piece, earlier=pieces[:index])
        for pieces in group_pieces(path)
        for index, piece in enumerate(pieces)
        if piece is pieces[-1] or not is_shown_with(piece, pieces[index + 1])
    ]


def _may_be_imported(turn: Turn) -> bool:
    """Only an import gives sources to a turn that is no note."""
    return bool(turn.import_key) or turn.is_carried


@prepared
def _turns(turn_ids: list[UUID]) -> QuerySet[Turn]:
    return Turn.objects.filter(pk__in=turn_ids).order_by("depth")


@prepared
def _side_questions(parent_ids: list[UUID]) -> QuerySet[Turn]:
    return Turn.objects.unpruned().filter(parent__in=parent_ids).exclude(quote="")
