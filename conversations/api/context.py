"""Routes that steer and show what a model is sent."""

from typing import Any, Self
from uuid import UUID

from ninja import Field, Router, Schema
from pydantic import BaseModel

from conversations.actions.previews import preview
from conversations.actions.replies import summaries
from conversations.actions.tree import marks
from conversations.api.auth import ApiRequest
from conversations.api.bodies import NewTurn, Written
from conversations.api.conversations import send_command
from conversations.api.reading import takes
from conversations.api.schemas import TurnOut
from conversations.core.errors import Invalid, NotFound
from conversations.core.requests import Message, ToolSpec
from conversations.core.vocabulary import Role
from conversations.models import Summary, Turn
from conversations.queries import access
from conversations.queries.carrying import first_written
from conversations.queries.requests import request_of

router = Router(tags=["context"])


class RequestOut(BaseModel):
    model: str
    settings: dict[str, Any]
    messages: list[Message]
    tools: list[ToolSpec]
    notices: list[str]
    awaits_summary: bool
    """A summary has yet to be made, and will be added to the system message."""

    @classmethod
    def of(cls, reply: Turn, cycle: int | None = None) -> Self:
        rebuilt = request_of(reply, cycle)
        return cls(
            model=reply.model,
            settings=dict(rebuilt.request.settings),
            messages=list(rebuilt.request.messages),
            tools=list(rebuilt.request.tools),
            notices=rebuilt.notices,
            awaits_summary=rebuilt.awaits_summary,
        )


class SummaryOut(Schema):
    turn_id: UUID = Field(alias="last_turn_id")
    text: str
    written_by_user: bool


@router.get("/turns/{turn_id}/request", response=RequestOut)
def get_request(request: ApiRequest, turn_id: UUID, cycle: int | None = None) -> RequestOut:
    turn = access.own_turn(request.auth, turn_id)
    if turn.is_carried:
        original = first_written(request.auth, turn)
        raise NotFound(
            f"No model was asked for this turn: it was carried over an edit. See its original, {original.id}."
        )
    return RequestOut.of(turn, cycle)


@router.post("/conversations/{conversation_id}/preview", response=RequestOut)
@takes("message")
def preview_request(request: ApiRequest, conversation_id: UUID, body: NewTurn) -> RequestOut:
    if body.role != Role.USER or not body.reply:
        raise Invalid("This turn would start no reply, so there is nothing to preview.")
    return preview(lambda: send_command(request.auth, conversation_id, body), RequestOut.of)


@router.post("/turns/{turn_id}/pin", response=TurnOut)
def pin(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.pin(request.auth, turn_id, True))


@router.post("/turns/{turn_id}/unpin", response=TurnOut)
def unpin(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.pin(request.auth, turn_id, False))


@router.post("/turns/{turn_id}/leave-out", response=TurnOut)
def leave_out(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.leave_out(request.auth, turn_id, True))


@router.post("/turns/{turn_id}/put-back", response=TurnOut)
def put_back(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.leave_out(request.auth, turn_id, False))


@router.put("/turns/{turn_id}/fact", response=TurnOut)
@takes("message")
def pin_fact(request: ApiRequest, turn_id: UUID, body: Written) -> TurnOut:
    return TurnOut.of(marks.pin_fact(request.auth, turn_id, body.text))


@router.get("/conversations/{conversation_id}/summaries", response=list[SummaryOut])
def list_summaries(request: ApiRequest, conversation_id: UUID) -> list[Summary]:
    conversation = access.own_conversation(request.auth, conversation_id)
    return list(Summary.objects.filter(last_turn__conversation=conversation).order_by("pk"))


@router.put("/turns/{turn_id}/summary", response=SummaryOut)
@takes("message")
def edit_summary(request: ApiRequest, turn_id: UUID, body: Written) -> Summary:
    return summaries.edit_summary(request.auth, turn_id, body.text)
