from typing import Annotated
from uuid import UUID

from ninja import Router, Schema, Status

from conversations.actions import trash
from conversations.actions.tree import pruning
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body
from conversations.api.schemas import ConversationOut, TrashedOut, TurnOut
from conversations.forms.bounds import AtMost
from conversations.models import Conversation
from conversations.queries.pruning import MOST_AT_ONCE
from conversations.queries.trash import Trashed, trash_of

router = Router(tags=["trash"])


class Tops(Body):
    turns: Annotated[list[UUID], AtMost(MOST_AT_ONCE)]


class TrashOut(Schema):
    items: list[TrashedOut]


@router.post("/conversations/{conversation_id}/prune", response=TrashedOut)
def prune_several(request: ApiRequest, conversation_id: UUID, body: Tops) -> Trashed:
    return pruning.prune(request.auth, conversation_id, body.turns)


@router.post("/turns/{turn_id}/keep-only", response=TrashedOut)
def keep_only_path(request: ApiRequest, turn_id: UUID) -> Trashed:
    return pruning.keep_only_path(request.auth, turn_id)


@router.post("/turns/{turn_id}/restore", response=TurnOut)
def restore(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(pruning.restore(request.auth, turn_id))


@router.post("/conversations/{conversation_id}/restore", response=ConversationOut)
def restore_conversation(request: ApiRequest, conversation_id: UUID) -> Conversation:
    return trash.restore_conversation(request.auth, conversation_id)


@router.get("/trash", response=TrashOut)
def list_trash(request: ApiRequest) -> dict[str, list[Trashed]]:
    return {"items": trash_of(request.auth)}


@router.delete("/trash", response={204: None})
def empty_trash(request: ApiRequest) -> Status[None]:
    trash.empty_trash(request.auth)
    return Status(204, None)


@router.delete("/trash/turns/{turn_id}", response={204: None})
def erase_prune(request: ApiRequest, turn_id: UUID) -> Status[None]:
    trash.erase_prune(request.auth, turn_id)
    return Status(204, None)


@router.delete("/trash/conversations/{conversation_id}", response={204: None})
def erase_conversation(request: ApiRequest, conversation_id: UUID) -> Status[None]:
    trash.erase_conversation(request.auth, conversation_id)
    return Status(204, None)
