import asyncio
from collections.abc import Callable
from typing import Self
from uuid import UUID

from ninja import Field, Router
from pydantic import BaseModel

from conversations.actions.tree import edits, replays
from conversations.actions.tree.growth import Added
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body, FileHashes, SettingUp
from conversations.api.reading import takes
from conversations.api.schemas import TurnOut
from conversations.core.vocabulary import Status
from conversations.db.connections import in_database
from conversations.generation.following import wait_for
from conversations.http.commands import carry_out
from conversations.models import Replay
from conversations.queries import access
from conversations.queries.replays import Estimate, estimate, plan_replay, turns_of

router = Router(tags=["replays"])

_SECONDS_BETWEEN_CALLS = 0.05


class Resumption(Body):
    model: str | None = None
    wait: bool = True


class NewReplay(Resumption, SettingUp):
    onto: UUID | None = Field(..., description="The turn to replay below, or null for a new root.")
    from_: UUID | None = Field(None, alias="from", description="The first turn to take.")


class EditAndReplay(Resumption, SettingUp):
    text: str
    last: UUID = Field(..., description="The last turn of the branch to replay.")
    without_files: FileHashes = []


class ReplayOut(BaseModel):
    id: UUID
    status: str
    model: str
    calls: int
    calls_started: int
    error: str | None
    turns: list[TurnOut]

    @classmethod
    def of(cls, replay: Replay) -> Self:
        return cls(
            id=replay.id,
            status=replay.status,
            model=replay.model,
            calls=replay.call_count,
            calls_started=replay.calls_started,
            error=replay.error or replay.tip.error or None,
            turns=list(map(TurnOut.of, turns_of(replay).select_related("fact", "setup_change"))),
        )


_AS_BEFORE = Resumption()


@router.post("/turns/{turn_id}/replay", response=ReplayOut)
@takes("message")
async def replay(request: ApiRequest, turn_id: UUID, body: NewReplay) -> ReplayOut:
    return await _run(
        request,
        body,
        lambda: replays.start(
            request.auth, turn_id, body.onto, from_id=body.from_, model=body.model or "", setup=body.change()
        ),
    )


@router.post("/turns/{turn_id}/replay/estimate", response=Estimate)
@takes("message")
def estimate_replay(request: ApiRequest, turn_id: UUID, body: NewReplay) -> Estimate:
    conversation = access.own_turn(request.auth, turn_id).conversation
    plan = plan_replay(conversation, turn_id, body.onto, body.from_, body.model or "")
    return estimate(conversation, plan, body.change())


@router.post("/turns/{turn_id}/edit-and-replay", response=ReplayOut)
@takes("message")
async def edit_and_replay(request: ApiRequest, turn_id: UUID, body: EditAndReplay) -> ReplayOut:
    return await _run(
        request,
        body,
        lambda: edits.edit_and_replay(
            request.auth,
            turn_id,
            body.text,
            body.last,
            without_files=body.without_files,
            model=body.model or "",
            setup=body.change(),
        ),
    )


@router.get("/replays/{replay_id}", response=ReplayOut)
def get_replay(request: ApiRequest, replay_id: UUID) -> ReplayOut:
    return ReplayOut.of(access.own_replay(request.auth, replay_id))


@router.post("/replays/{replay_id}/stop", response=ReplayOut)
def stop_replay(request: ApiRequest, replay_id: UUID) -> ReplayOut:
    return ReplayOut.of(replays.stop(request.auth, replay_id))


@router.post("/replays/{replay_id}/resume", response=ReplayOut)
async def resume_replay(request: ApiRequest, replay_id: UUID, body: Resumption = _AS_BEFORE) -> ReplayOut:
    return await _run(
        request, body, lambda: replays.resume(request.auth, replay_id, body.model or ""), replay_id
    )


async def _run(
    request: ApiRequest, body: Resumption, command: Callable[[], Added], replay_id: UUID | None = None
) -> ReplayOut:
    added = await in_database(carry_out, request, request.auth, command)
    while True:
        now = await in_database(access.own_replay, request.auth, replay_id or added.tip.id)
        if not body.wait or now.status != Replay.Status.RUNNING or now.tip.status == Status.WAITING:
            return await in_database(ReplayOut.of, now)
        await wait_for([now.tip])
        await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
