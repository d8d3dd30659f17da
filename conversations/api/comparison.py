from typing import Annotated
from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel

from conversations.api.auth import ApiRequest
from conversations.api.schemas import TurnOut
from conversations.queries import access
from conversations.queries.comparison import (
    MOST_COLUMNS,
    Circumstances,
    circumstances_of,
    compare,
    ends_below,
)
from conversations.queries.paths import path_to
from conversations.queries.places import last_opened_past_marks
from conversations.queries.replies import whole_around
from conversations.rendering.difference import Kind, word_difference

Branches = Annotated[list[UUID], Query(max_length=MOST_COLUMNS)]
router = Router(tags=["comparison"])


class ComparisonOut(BaseModel):
    last_shared: UUID | None
    branches: list[list[TurnOut]]


class ChangeOut(BaseModel):
    kind: Kind
    text: str


class DifferenceOut(BaseModel):
    changes: list[ChangeOut]
    before: Circumstances
    after: Circumstances


@router.get("/conversations/{conversation_id}/compare", response=ComparisonOut)
def compare_branches(request: ApiRequest, conversation_id: UUID, turns: Branches) -> ComparisonOut:
    conversation = access.own_conversation(request.auth, conversation_id)
    comparison = compare(ends_below(conversation, turns, last_opened_past_marks))
    paths = [
        path_to(branch.end.id).filter(depth__gte=comparison.shared_length) for branch in comparison.branches
    ]
    return ComparisonOut(
        last_shared=comparison.last_shared_id,
        branches=[list(map(TurnOut.of, path.select_related("fact", "setup_change"))) for path in paths],
    )


@router.get("/turns/{turn_id}/difference/{other_id}", response=DifferenceOut)
def difference(request: ApiRequest, turn_id: UUID, other_id: UUID) -> DifferenceOut:
    before, after = (whole_around(access.own_turn(request.auth, each)) for each in (turn_id, other_id))
    return DifferenceOut(
        changes=[ChangeOut(kind=kind, text=text) for kind, text in word_difference(before.text, after.text)],
        before=circumstances_of(before),
        after=circumstances_of(after),
    )
