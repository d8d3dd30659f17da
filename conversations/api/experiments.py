import asyncio
from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.http import HttpResponseBase
from ninja import Router, Status

from conversations.actions.tree import experiments
from conversations.api.auth import ApiRequest
from conversations.api.experiment_schemas import (
    ExperimentChanges,
    ExperimentList,
    ExperimentOut,
    ExperimentSummary,
    MoreVariants,
    NewExperiment,
    NewMessage,
    Pick,
    VariantChanges,
    Waits,
)
from conversations.api.reading import takes
from conversations.api.schemas import TurnOut
from conversations.core.errors import Invalid
from conversations.db.connections import in_database
from conversations.http import experiments as running
from conversations.http.commands import carry_out
from conversations.http.downloads import download_of
from conversations.models import User
from conversations.presenters.experiment_csv import csv_name, write_csv
from conversations.queries import access
from conversations.queries.experiment_plans import (
    ExperimentEstimate,
    estimate_experiment,
    plan_experiment,
    plan_more,
)
from conversations.queries.experiments import columns_at_work, experiments_of, own_experiment
from conversations.queries.grids import grid_of

router = Router(tags=["experiments"])

_SECONDS_BETWEEN_LOOKS = 0.05
_WAITS = Waits()


@router.post("/turns/{turn_id}/experiment", response=ExperimentOut)
@takes("message")
async def start_experiment(request: ApiRequest, turn_id: UUID, body: NewExperiment) -> ExperimentOut:
    start = partial(running.start_once, name=body.name or "", is_blind=body.blind)
    experiment_id = await in_database(start, request, request.auth, turn_id, body.new(), body.from_)
    return await _answer(request.auth, experiment_id, body)


@router.post("/turns/{turn_id}/experiment/estimate", response=ExperimentEstimate)
@takes("message")
def estimate_new_experiment(request: ApiRequest, turn_id: UUID, body: NewExperiment) -> ExperimentEstimate:
    conversation = access.own_turn(request.auth, turn_id).conversation
    return estimate_experiment(conversation, plan_experiment(conversation, turn_id, body.new(), body.from_))


@router.get("/conversations/{conversation_id}/experiments", response=ExperimentList)
def list_experiments(request: ApiRequest, conversation_id: UUID) -> ExperimentList:
    items = [
        ExperimentSummary(
            id=each.id,
            conversation_id=conversation_id,
            name=each.title,
            status=each.status,
            blind=each.is_blind,
            calls=each.columns * each.rows,
            calls_done=each.answered,
            created_at=each.created_at,
        )
        for each in experiments_of(access.own_conversation(request.auth, conversation_id))
    ]
    return ExperimentList(items=items)


@router.get("/experiments/{experiment_id}", response=ExperimentOut)
def get_experiment(request: ApiRequest, experiment_id: UUID) -> ExperimentOut:
    return _as_stored(request.auth, experiment_id)


@router.patch("/experiments/{experiment_id}", response=ExperimentOut)
def change_experiment(request: ApiRequest, experiment_id: UUID, body: ExperimentChanges) -> ExperimentOut:
    experiments.change(request.auth, experiment_id, name=body.name, is_blind=body.blind)
    return _as_stored(request.auth, experiment_id)


@router.delete("/experiments/{experiment_id}", response={204: None})
def delete_experiment(request: ApiRequest, experiment_id: UUID) -> Status[None]:
    """Its branches stay."""
    experiments.delete(request.auth, experiment_id)
    return Status(204, None)


@router.get("/experiments/{experiment_id}/csv")
def export_experiment(request: ApiRequest, experiment_id: UUID) -> HttpResponseBase:
    grid = grid_of(own_experiment(request.auth, experiment_id))
    response = download_of(csv_name(grid), partial(write_csv, grid))
    response["Content-Type"] = "text/csv; charset=utf-8"
    return response


@router.put("/experiments/{experiment_id}/picks/{row}", response=ExperimentOut)
def pick(request: ApiRequest, experiment_id: UUID, row: int, body: Pick) -> ExperimentOut:
    which = body.column if body.cell is None else body.cell
    experiments.pick(request.auth, experiment_id, row, which, blind=body.blind)
    return _as_stored(request.auth, experiment_id)


@router.post("/experiments/{experiment_id}/messages", response=ExperimentOut)
@takes("message")
async def add_message(request: ApiRequest, experiment_id: UUID, body: NewMessage) -> ExperimentOut:
    return await _run(request, experiment_id, body, partial(running.add_message, text=body.text))


@router.post("/experiments/{experiment_id}/cells/{cell_key}/retry", response=ExperimentOut)
async def retry_cell(
    request: ApiRequest, experiment_id: UUID, cell_key: str, body: Waits = _WAITS
) -> ExperimentOut:
    retry = partial(experiments.retry, request.auth, experiment_id, cell_key)
    await in_database(carry_out, request, request.auth, retry)
    return await _answer(request.auth, experiment_id, body)


@router.post("/experiments/{experiment_id}/stop", response=ExperimentOut)
def stop_experiment(request: ApiRequest, experiment_id: UUID) -> ExperimentOut:
    experiments.stop(request.auth, experiment_id)
    return _as_stored(request.auth, experiment_id)


@router.post("/experiments/{experiment_id}/resume", response=ExperimentOut)
async def resume_experiment(request: ApiRequest, experiment_id: UUID, body: Waits = _WAITS) -> ExperimentOut:
    return await _run(request, experiment_id, body, running.resume)


@router.post("/experiments/{experiment_id}/variants", response=ExperimentOut)
@takes("message")
async def add_variants(request: ApiRequest, experiment_id: UUID, body: MoreVariants) -> ExperimentOut:
    return await _run(request, experiment_id, body, partial(running.add_variants, variants=body.new()))


@router.post("/experiments/{experiment_id}/estimate", response=ExperimentEstimate)
@takes("message")
def estimate_variants(request: ApiRequest, experiment_id: UUID, body: MoreVariants) -> ExperimentEstimate:
    experiment, variants = own_experiment(request.auth, experiment_id), body.new()
    if experiment.is_blind and not all(variant.model for variant in variants):
        raise Invalid("Name each variant's model. The first column's is withheld while you judge blind.")
    return estimate_experiment(experiment.conversation, plan_more(experiment, variants))


@router.patch("/experiments/{experiment_id}/variants/{variant_id}", response=ExperimentOut)
def rename_variant(
    request: ApiRequest, experiment_id: UUID, variant_id: UUID, body: VariantChanges
) -> ExperimentOut:
    experiments.rename_variant(request.auth, experiment_id, variant_id, body.name)
    return _as_stored(request.auth, experiment_id)


@router.delete("/experiments/{experiment_id}/variants/{variant_id}", response=ExperimentOut)
def remove_variant(request: ApiRequest, experiment_id: UUID, variant_id: UUID) -> ExperimentOut:
    """Its branch stays."""
    experiments.remove_variant(request.auth, experiment_id, variant_id)
    return _as_stored(request.auth, experiment_id)


@router.post("/experiments/{experiment_id}/variants/{variant_id}/go-on", response=TurnOut)
def go_on_with_variant(request: ApiRequest, experiment_id: UUID, variant_id: UUID) -> TurnOut:
    """The conversation opens on the column's last turn, which this gives."""
    return TurnOut.of(experiments.go_on_with(request.auth, experiment_id, variant_id).tip)


async def _run(
    request: ApiRequest,
    experiment_id: UUID,
    options: Waits,
    command: Callable[[ApiRequest, User, UUID], None],
) -> ExperimentOut:
    await in_database(command, request, request.auth, experiment_id)
    return await _answer(request.auth, experiment_id, options)


async def _answer(user: User, experiment_id: UUID, options: Waits) -> ExperimentOut:
    # Any process may be running it, and it makes too many announcements to look after each.
    while options.wait and len(await in_database(columns_at_work, experiment_id)):  # noqa: ASYNC110
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    return await in_database(_as_stored, user, experiment_id)


def _as_stored(user: User, experiment_id: UUID) -> ExperimentOut:
    return ExperimentOut.of(grid_of(own_experiment(user, experiment_id)))
