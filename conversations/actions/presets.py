from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction

from conversations.actions import limits
from conversations.actions.locks import lock_user
from conversations.actions.scrubbing import leave_no_trace
from conversations.actions.setups import checked_change
from conversations.core.errors import Conflict, Forbidden, Invalid
from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.models import Preset, User
from conversations.models.presets import PRESET_NAME_LENGTH
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.presets import usable_preset
from conversations.queries.rights import may


@transaction.atomic
def save_preset(
    user: User, conversation_id: UUID, name: str, *, replace: bool = False, change: Change = NO_CHANGE
) -> Preset:
    """`change` is that of the branch whose setup is wanted."""
    lock_user(user.pk)
    conversation = access.own_conversation(user, conversation_id)
    return keep_as_preset(
        user, name, conversation.model, change.applied_to(conversation.setup), replace=replace
    )


@transaction.atomic
def keep_as_preset(user: User, name: str, model: str, setup: Setup, *, replace: bool = False) -> Preset:
    """For a setup that has been in force, and so was checked. Personal instructions stay behind."""
    name = limits.checked_name(name, "preset's name", PRESET_NAME_LENGTH)
    lock_user(user.pk)
    earlier = user.presets.filter(name=name).first()
    kept = setup.changed_by({"instructions": ""})
    if earlier and not replace and (earlier.model, earlier.setup) != (model, kept):
        raise Conflict(f"You have a preset named “{name}”. Give another name, or choose to replace it.")
    fields = {
        "model": model,
        "system_prompt_text": kept.system_prompt,
        "stored_options": kept.stored_options(),
    }
    return user.presets.update_or_create(name=name, defaults=fields)[0]


@transaction.atomic
def write_preset(user: User, preset_id: int | None, changes: Mapping[str, Any]) -> Preset:
    """Makes one if there is no id. `changes` has any of the name, the model and a setup's fields."""
    lock_user(user.pk)
    preset = Preset(owner=user) if preset_id is None else access.own_preset(user, preset_id)
    fields = dict(changes)
    preset.name = limits.checked_name(fields.pop("name", preset.name), "preset's name", PRESET_NAME_LENGTH)
    if not (model := fields.pop("model", preset.model)):
        raise Invalid("Choose a model.")
    if model != preset.model:
        preset.model = Catalogue(user).target(model).name
    setup = checked_change(user, preset.setup, fields)
    preset.system_prompt_text, preset.stored_options = setup.system_prompt, setup.stored_options()
    if namesake := user.presets.filter(name=preset.name).exclude(pk=preset.pk).first():
        # The form was sent twice.
        if preset_id is None and (namesake.model, namesake.setup) == (preset.model, preset.setup):
            return namesake
        raise Conflict(f"You have a preset named “{preset.name}”. Give another name.")
    preset.save()
    return preset


@transaction.atomic
def delete_preset(user: User, preset_id: int) -> None:
    access.own_preset(user, preset_id).delete()
    leave_no_trace()


@transaction.atomic
def share_preset(user: User, preset_id: int, *, is_shared: bool) -> Preset:
    """Only its owner can share it, and anyone who may share can stop that."""
    preset = usable_preset(user, preset_id)
    is_own = preset.owner_id == user.pk
    if is_shared and not (is_own and may(user, "share_preset")):
        raise Forbidden("Only an admin can share a preset, and only one of their own.")
    if not (is_own or may(user, "share_preset")):
        raise Forbidden("Only an admin can stop sharing this preset.")
    preset.is_shared = is_shared
    Preset.objects.filter(pk=preset.pk).update(is_shared=is_shared)
    return preset
