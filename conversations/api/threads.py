"""Routes for scripts that keep a thread of their own, and run tools of their own."""

from uuid import UUID

from django.db import transaction
from ninja import Router

from conversations.actions.replies import approvals
from conversations.actions.temporary import check_temporary
from conversations.actions.tree import threads
from conversations.actions.tree.growth import Added
from conversations.api.answers import Answer, answer
from conversations.api.auth import ApiRequest
from conversations.api.reading import takes
from conversations.api.schemas import AddedOut, TurnOut
from conversations.api.thread_schemas import ClientResults, NewThread, ThreadOut
from conversations.models import User
from conversations.queries import access
from conversations.queries.paths import path_to
from conversations.queries.places import last_opened, last_opened_past_marks

router = Router(tags=["threads"])


@router.post("/threads", response=AddedOut)
@takes("message")
async def add_thread(request: ApiRequest, body: NewThread) -> Answer:
    """Stores turns, each below the one before it, and replies to the last. It does all of that or nothing."""
    return await answer(request, body, lambda: _add_thread(request.auth, body))


@router.get("/conversations/{conversation_id}/thread", response=ThreadOut)
def get_thread(request: ApiRequest, conversation_id: UUID, through: UUID | None = None) -> ThreadOut:
    """The branch that the conversation opens on, or the one last opened through a turn."""
    conversation = access.own_conversation(request.auth, conversation_id)
    end = (
        last_opened_past_marks(access.turn_in(conversation, through))
        if through
        else last_opened(conversation)
    )
    path = path_to(end.id if end else None).select_related("fact", "setup_change")
    return ThreadOut(turns=list(map(TurnOut.of, path)))


@router.post("/turns/{turn_id}/tool-results", response=AddedOut)
@takes("message")
async def give_tool_results(request: ApiRequest, turn_id: UUID, body: ClientResults) -> Answer:
    """Answers some of a reply's `calls_to_run`. It goes on once none of its calls waits."""
    return await answer(request, body, lambda: approvals.give_results(request.auth, turn_id, body.parts()))


@transaction.atomic
def _add_thread(user: User, body: NewThread) -> Added:
    conversation_id = body.conversation
    if conversation_id is None:
        model = next(iter(body.model_names()), "")
        conversation_id = threads.start_conversation(
            user,
            title=body.title,
            model=model,
            system_prompt=body.system_prompt or "",
            temporary=body.temporary,
        ).id
    elif body.temporary:
        check_temporary(access.own_conversation(user, conversation_id))
    turns = [turn.written() for turn in body.turns]
    return threads.add_thread(user, conversation_id, body.parent, turns, body.reply_request(), body.change())
