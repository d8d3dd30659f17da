from uuid import UUID

from ninja import Router, Status

from conversations.actions.review import flags
from conversations.actions.tree import marks
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body
from conversations.api.schemas import TurnOut
from conversations.core.vocabulary import Rating

router = Router(tags=["feedback"])


class Rated(Body):
    rating: Rating | None


class Report(Body):
    reason: str


@router.put("/turns/{turn_id}/rating", response=TurnOut)
def rate(request: ApiRequest, turn_id: UUID, body: Rated) -> TurnOut:
    return TurnOut.of(marks.rate(request.auth, turn_id, body.rating))


@router.post("/turns/{turn_id}/report", response={204: None})
def report(request: ApiRequest, turn_id: UUID, body: Report) -> Status[None]:
    flags.report(request.auth, turn_id, body.reason)
    return Status(204, None)
