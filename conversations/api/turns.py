import asyncio
from contextlib import suppress
from functools import partial
from typing import Any, Self
from uuid import UUID

from ninja import Field, Router
from pydantic import BaseModel, StrictInt, model_validator

from conversations.actions.replies import running
from conversations.actions.replies.approvals import decide
from conversations.actions.tree import carrying, continuing, cutting, edits, pruning, split, turns
from conversations.actions.tree.growth import Added
from conversations.api.answers import Answer, answer, answer_at_once
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body, FileHashes, ReplyOptions, SettingUp, Waiting, example
from conversations.api.reading import takes
from conversations.api.schemas import AddedOut, TrashedOut, TreeOut, TurnOut
from conversations.core.setup_change import stated
from conversations.core.usage import Usage
from conversations.core.vocabulary import Approval
from conversations.db.connections import in_database
from conversations.generation.following import wait_for
from conversations.http.commands import carry_out
from conversations.models import Conversation
from conversations.presenters.branch_text import text_through
from conversations.queries import access
from conversations.queries.paths import chosen_leaf, path_to
from conversations.queries.setups import setup_on
from conversations.queries.trash import Trashed
from conversations.queries.usage import spending_on_branch

router = Router(tags=["turns"])


class Decision(Waiting):
    call_id: str | None = Field(None, description="By default, every call that is waiting.")


class Regenerate(ReplyOptions, SettingUp):
    instruction: str | None = Field(None, description="Sent this once, with the reply that it is about.")


class Continue(ReplyOptions, json_schema_extra=example()):
    at: StrictInt | None = Field(None, description="A sibling keeps this many characters of the turn's text.")
    text: str | None = Field(None, description="A sibling has this in place of the whole reply so far.")

    @model_validator(mode="after")
    def _one_way_to_say_where(self) -> Self:
        if self.at is not None and self.text is not None:
            raise ValueError("give at or text, not both")
        return self


class Edit(ReplyOptions, SettingUp, json_schema_extra=example(text="Name a shrub.")):
    text: str
    without_files: FileHashes = Field([], description="The hashes of files that the sibling should not keep.")
    reply: bool = True
    keep_through: UUID | None = Field(
        None,
        description="The branch's end. The turns down to it are copied below the edit, with no model call.",
    )


class EditedOut(AddedOut, from_attributes=True):
    last: TurnOut | None = Field(None, description="With `keep_through`, the end of the corrected branch.")


class KeepFollowing(Body, json_schema_extra=example()):
    keep_through: UUID | None = Field(
        None, description="An end below another take. By default, below the one that this was rewritten from."
    )


class KeptOut(BaseModel):
    last: TurnOut = Field(description="The new end of the take's branch.")


class PathOut(BaseModel):
    turns: list[TurnOut]
    usage: Usage
    setup: dict[str, Any] = Field(description="What a reply below this path is given.")


class PassageOut(BaseModel):
    turn_id: UUID = Field(description="That of the reply's last piece.")
    text: str
    words: int
    remarks: list[str] = Field(description="Such as that the reply was stopped.")


class TextOut(BaseModel):
    text: str = Field(description="The passages, with a blank line between them.")
    words: int
    passages: list[PassageOut] = Field(description="One for each whole reply.")


_FROM_THE_END = Continue()
_AS_BEFORE = Regenerate()
_ALL_THAT_FOLLOWED = KeepFollowing()
_EVERY_CALL = Decision()
_STOP_WAIT_SECONDS = 5


@router.get("/turns/{turn_id}", response=TurnOut)
def get_turn(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(access.own_turn(request.auth, turn_id))


@router.delete("/turns/{turn_id}", response=TrashedOut)
def prune(request: ApiRequest, turn_id: UUID) -> Trashed:
    conversation_id = access.own_turn(request.auth, turn_id).conversation_id
    return pruning.prune(request.auth, conversation_id, [turn_id])


@router.get("/turns/{turn_id}/path", response=PathOut)
def get_path(request: ApiRequest, turn_id: UUID) -> PathOut:
    end = access.own_turn(request.auth, turn_id)
    path = path_to(end.id).select_related("fact", "setup_change")
    return PathOut(
        turns=list(map(TurnOut.of, path)),
        usage=spending_on_branch(turn_id).usage,
        setup=stated(setup_on(end.conversation, path)).values,
    )


@router.get("/turns/{turn_id}/text", response=TextOut)
def get_text(request: ApiRequest, turn_id: UUID) -> TextOut:
    text = text_through(access.own_turn(request.auth, turn_id).id)
    passages = [
        PassageOut(turn_id=UUID(each.turn.id), text=each.markdown, words=each.words, remarks=each.remarks)
        for each in text.passages
    ]
    return TextOut(text=text.markdown, words=text.words, passages=passages)


@router.post("/turns/{turn_id}/edit", response=EditedOut)
@takes("message")
async def edit(request: ApiRequest, turn_id: UUID, body: Edit) -> Answer:
    if body.keep_through:
        return answer_at_once(
            body, await in_database(_edit_and_keep, request, turn_id, body, body.keep_through)
        )
    return await answer(
        request,
        body,
        lambda: edits.edit(
            request.auth,
            turn_id,
            body.text,
            without_files=body.without_files,
            models=body.model_names(),
            reply=body.reply,
            setup=body.change(),
        ),
    )


def _edit_and_keep(request: ApiRequest, turn_id: UUID, body: Edit, last_id: UUID) -> EditedOut:
    user = request.auth
    command = partial(carrying.edit_and_keep, without_files=body.without_files, setup=body.change())
    turn = carry_out(request, user, lambda: command(user, turn_id, body.text, last_id)).tip
    last = carrying.last_carried(user, turn, last_id)
    return EditedOut(turn=TurnOut.of(turn), replies=[], last=TurnOut.of(last))


@router.post("/turns/{turn_id}/keep-following", response=KeptOut)
def keep_following(request: ApiRequest, turn_id: UUID, body: KeepFollowing = _ALL_THAT_FOLLOWED) -> KeptOut:
    command = partial(carrying.keep_following, request.auth, turn_id, body.keep_through)
    take = carry_out(request, request.auth, command).tip
    carrying.wait_for_copies(take)
    return KeptOut(last=TurnOut.of(chosen_leaf(take.id) or take))


@router.post("/turns/{turn_id}/regenerate", response=AddedOut)
@takes("message")
async def regenerate(request: ApiRequest, turn_id: UUID, body: Regenerate = _AS_BEFORE) -> Answer:
    return await answer(
        request,
        body,
        lambda: turns.regenerate(
            request.auth,
            turn_id,
            models=body.model_names(),
            setup=body.change(),
            instruction=body.instruction,
        ),
    )


@router.post("/turns/{turn_id}/continue", response=AddedOut)
@takes("message")
async def continue_reply(request: ApiRequest, turn_id: UUID, body: Continue = _FROM_THE_END) -> Answer:
    def command() -> Added:
        if body.text is None:
            return cutting.continue_from(request.auth, turn_id, body.at, models=body.model_names())
        return cutting.edit_and_continue(request.auth, turn_id, body.text, models=body.model_names())

    return await answer(request, body, command)


@router.post("/turns/{turn_id}/keep", response=TurnOut)
def keep_failed_text(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return TurnOut.of(
        carry_out(request, request.auth, lambda: continuing.keep_failed_text(request.auth, turn_id)).tip
    )


@router.post("/turns/{turn_id}/split", response=TreeOut)
def split_off(request: ApiRequest, turn_id: UUID) -> Conversation:
    added = carry_out(request, request.auth, lambda: split.split_off(request.auth, turn_id))
    return access.own_conversation(request.auth, added.tip.conversation_id)


@router.post("/turns/{turn_id}/stop", response=TurnOut)
async def stop(request: ApiRequest, turn_id: UUID) -> TurnOut:
    reply = await in_database(running.request_stop, request.auth, turn_id)
    # So that the caller can send below it straight away.
    with suppress(TimeoutError):
        await asyncio.wait_for(wait_for([reply]), _STOP_WAIT_SECONDS)
    return await in_database(lambda: TurnOut.of(access.own_turn(request.auth, turn_id)))


@router.post("/turns/{turn_id}/approve", response=AddedOut)
async def approve(request: ApiRequest, turn_id: UUID, body: Decision = _EVERY_CALL) -> Answer:
    return await answer(request, body, lambda: decide(request.auth, turn_id, body.call_id, Approval.APPROVED))


@router.post("/turns/{turn_id}/deny", response=AddedOut)
async def deny(request: ApiRequest, turn_id: UUID, body: Decision = _EVERY_CALL) -> Answer:
    return await answer(request, body, lambda: decide(request.auth, turn_id, body.call_id, Approval.DENIED))
