"""What the templates need to show turns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet, prefetch_related_objects

from conversations.actions.tree.continuing import can_continue, can_keep
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.db.prepared import prepared
from conversations.models import Turn
from conversations.presenters.notices import new_notices
from conversations.presenters.outlook import Outlook
from conversations.presenters.parts import ProseBlock, ToolBlock, blocks_of
from conversations.queries.paths import children_of
from conversations.queries.tangents import Tangent, sources_of


@dataclass(frozen=True)
class Pager:
    number: int
    count: int
    previous_id: UUID | None
    next_id: UUID | None


@dataclass(frozen=True)
class TurnView:
    turn: Turn
    pager: Pager | None = None
    outlook: Outlook | None = None
    side_questions: Sequence[Turn] = ()
    notices: Sequence[str] = ()

    @property
    def has_sources(self) -> bool:
        return self.turn.role == Role.NOTE or bool(self.turn.import_key and self.turn.sources.all())

    @property
    def sources(self) -> list[Tangent | None]:
        return sources_of(self.turn)

    @property
    def blocks(self) -> list[ProseBlock | ToolBlock]:
        return blocks_of(self.turn.parts, self.turn.approvals)

    @property
    def approvals(self) -> list[ToolBlock]:
        unanswered = (block for block in self.blocks if isinstance(block, ToolBlock) and not block.result)
        return [block for block in unanswered if block.call.name not in self.turn.client_tools]

    @property
    def tools_awaited(self) -> list[str]:
        """The names of the client's tools that have yet to answer."""
        return list(dict.fromkeys(call.name for call in self.turn.calls_to_run))

    @property
    def is_never_sent(self) -> bool:
        return self.turn.status in NEVER_SENT

    @property
    def is_unseen(self) -> bool:
        """The next message on this path would go without it."""
        is_cut = bool(self.outlook and not self.outlook.plan.selection.includes(self.turn.depth))
        return is_cut or self.is_never_sent

    @property
    def is_last_before_cut(self) -> bool:
        return bool(self.outlook and self.outlook.plan.selection.cut == self.turn.depth + 1)

    @property
    def model_label(self) -> str:
        return self.turn.model.rpartition("/")[2]

    @property
    def was_asked(self) -> bool:
        """A model was sent a request for this very turn."""
        return bool(self.turn.stored_cycles and self.turn.models_to_ask)

    @property
    def can_report(self) -> bool:
        return settings.REVIEW

    @property
    def can_continue(self) -> bool:
        return can_continue(self.turn)

    @property
    def can_keep(self) -> bool:
        return can_keep(self.turn)


def turn_views(conversation_id: UUID, turn_ids: Sequence[UUID], outlook: Outlook) -> list[TurnView]:
    turns = _turns(list(turn_ids))
    prefetch_related_objects([turn for turn in turns if turn.fact_id], "fact")
    prefetch_related_objects([turn for turn in turns if turn.import_key], "sources")
    children = children_of(conversation_id, [turn.parent_id for turn in turns])
    asked = _side_questions(list(turn_ids))
    questions = defaultdict(list)
    for question in sorted(asked, key=lambda question: question.sequence):
        questions[question.parent_id].append(question)
    notices = new_notices(turns, outlook.path)
    return [
        TurnView(
            turn,
            pager_of(turn.id, children[turn.parent_id]),
            outlook,
            questions[turn.id],
            notices.get(turn.id, ()),
        )
        for turn in turns
    ]


def pager_of(turn_id: UUID, siblings: list[UUID]) -> Pager | None:
    if len(siblings) < 2:
        return None
    number = siblings.index(turn_id) + 1
    padded = [None, *siblings, None]
    return Pager(number, len(siblings), padded[number - 1], padded[number + 1])


@prepared
def _turns(turn_ids: list[UUID]) -> QuerySet[Turn]:
    return Turn.objects.filter(pk__in=turn_ids).order_by("depth")


@prepared
def _side_questions(parent_ids: list[UUID]) -> QuerySet[Turn]:
    return Turn.objects.unpruned().filter(parent__in=parent_ids).exclude(quote="")
