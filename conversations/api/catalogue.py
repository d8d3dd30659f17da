"""What a conversation can be set up with: models, tools and presets."""

from uuid import UUID

from ninja import Router, Status
from pydantic import BaseModel, Field

from conversations.actions import presets
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body
from conversations.api.schemas import OptionsOut
from conversations.core.requests import ToolSpec
from conversations.models import Preset
from conversations.providers.facts import Description
from conversations.queries.catalogue import Catalogue
from conversations.queries.experiments import own_experiment
from conversations.queries.grids import column_for_preset
from conversations.queries.presets import usable_presets
from conversations.queries.tools import Toolbox

router = Router(tags=["catalogue"])


class NewPreset(Body):
    name: str
    replace: bool = False


class PresetChanges(Body):
    shared: bool


class ModelsOut(BaseModel):
    items: list[str]
    default: str
    facts: dict[str, Description] = Field(description="Of each of the items. Null is not known.")


class ToolOut(ToolSpec, frozen=True):
    trusted: bool


class PresetOut(OptionsOut):
    id: int
    name: str
    shared: bool = Field(alias="is_shared")


@router.get("/models", response=ModelsOut)
def list_models(request: ApiRequest) -> ModelsOut:
    catalogue = Catalogue(request.auth)
    facts = {name: catalogue.description(name) for name in catalogue.offered()}
    return ModelsOut(items=list(facts), default=catalogue.default_model(), facts=facts)


@router.get("/tools", response=list[ToolOut])
def list_tools(request: ApiRequest) -> list[ToolOut]:
    tools = Toolbox(request.auth.pk).tools().values()
    return [ToolOut(**offered.tool.spec.model_dump(), trusted=offered.trusted) for offered in tools]


@router.get("/presets", response=list[PresetOut])
def list_presets(request: ApiRequest, include_shared: bool = False) -> list[Preset]:
    return list(usable_presets(request.auth) if include_shared else request.auth.presets.all())


@router.post("/conversations/{conversation_id}/preset", response=PresetOut)
def save_preset(request: ApiRequest, conversation_id: UUID, body: NewPreset) -> Preset:
    return presets.save_preset(request.auth, conversation_id, body.name, replace=body.replace)


@router.post("/experiments/{experiment_id}/variants/{variant_id}/preset", response=PresetOut)
def save_column(request: ApiRequest, experiment_id: UUID, variant_id: UUID, body: NewPreset) -> Preset:
    column = column_for_preset(own_experiment(request.auth, experiment_id), variant_id)
    return presets.keep_as_preset(request.auth, body.name, column.model, column.setup, replace=body.replace)


@router.patch("/presets/{preset_id}", response=PresetOut)
def share_preset(request: ApiRequest, preset_id: int, body: PresetChanges) -> Preset:
    return presets.share_preset(request.auth, preset_id, is_shared=body.shared)


@router.delete("/presets/{preset_id}", response={204: None})
def delete_preset(request: ApiRequest, preset_id: int) -> Status[None]:
    presets.delete_preset(request.auth, preset_id)
    return Status(204, None)
