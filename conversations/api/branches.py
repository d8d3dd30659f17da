"""Routes that mark branches, and that add to several or join them."""

from typing import Annotated
from uuid import UUID

from ninja import Field, Router

from conversations.actions.tree import labels, marks, notes, turns
from conversations.api.answers import Answer, answer
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body, Content, ReplyOptions, SettingUp, Waiting, Written
from conversations.api.reading import takes
from conversations.api.schemas import AddedOut, LabelsOut, TurnOut
from conversations.db.connections import in_database
from conversations.forms.bounds import MOST_TURNS_NAMED, AtMost
from conversations.generation.notes import quote_turns, summarise_branches
from conversations.http.commands import carry_out
from conversations.queries import access
from conversations.queries.comparison import MOST_COLUMNS
from conversations.queries.passages import check_quote
from conversations.queries.tangents import MOST_SOURCES
from conversations.rendering.passages import Passage

router = Router(tags=["branches"])


class Name(Body):
    name: str


class MainLine(Body):
    turn: UUID | None


class FollowUp(Waiting, SettingUp, Content):
    parents: Annotated[list[UUID], AtMost(MOST_COLUMNS)] = Field(..., min_length=1)


class Question(ReplyOptions):
    quote: str
    occurrence: int = Field(0, ge=0, lt=2**31, description="How often the reply has these words before.")
    text: str


class NoteWanted(Body):
    sources: Annotated[list[UUID], AtMost(MOST_TURNS_NAMED)]
    verbatim: bool = Field(False, description="Quotes the sources themselves, and calls no model.")
    model: str | None = None


class Note(Written):
    sources: Annotated[list[UUID], AtMost(MOST_SOURCES)]


@router.post("/turns/{turn_id}/star", response=TurnOut)
def star(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.star(request.auth, turn_id, True))


@router.post("/turns/{turn_id}/unstar", response=TurnOut)
def unstar(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(marks.star(request.auth, turn_id, False))


@router.put("/turns/{turn_id}/name", response=LabelsOut)
def name_branch(request: ApiRequest, turn_id: UUID, body: Name) -> LabelsOut:
    return LabelsOut.of(labels.name_branch(request.auth, turn_id, body.name).conversation)


@router.put("/conversations/{conversation_id}/main-line", response=LabelsOut)
def set_main_line(request: ApiRequest, conversation_id: UUID, body: MainLine) -> LabelsOut:
    labels.set_main_line(request.auth, conversation_id, body.turn)
    return LabelsOut.of(access.own_conversation(request.auth, conversation_id))


@router.post("/conversations/{conversation_id}/advance", response=AddedOut)
@takes("message")
async def advance_together(request: ApiRequest, conversation_id: UUID, body: FollowUp) -> Answer:
    return await answer(
        request,
        body,
        lambda: turns.advance_together(
            request.auth,
            conversation_id,
            body.parents,
            body.texts(),
            uploads=body.uploads(),
            setup=body.change(),
        ),
    )


@router.post("/turns/{turn_id}/ask", response=AddedOut)
@takes("message")
async def ask_about(request: ApiRequest, turn_id: UUID, body: Question) -> Answer:
    # Before the transaction, since a long turn takes seconds to render.
    await in_database(check_quote, request.auth, turn_id, body.quote)
    passage = Passage(body.quote, body.occurrence)
    return await answer(
        request,
        body,
        lambda: turns.ask_about(request.auth, turn_id, passage, body.text, models=body.model_names()),
    )


@router.post("/turns/{turn_id}/draft-note", response=Written)
async def draft_note(request: ApiRequest, turn_id: UUID, body: NoteWanted) -> Written:
    if body.verbatim:
        return Written(text=await in_database(quote_turns, request.auth, turn_id, body.sources))
    return Written(text=await summarise_branches(request.auth, turn_id, body.sources, body.model or ""))


@router.post("/turns/{turn_id}/bring-back", response=TurnOut)
@takes("message")
def bring_back(request: ApiRequest, turn_id: UUID, body: Note) -> TurnOut:
    added = carry_out(
        request, request.auth, lambda: notes.bring_back(request.auth, turn_id, body.sources, body.text)
    )
    return TurnOut.of(added.tip)
