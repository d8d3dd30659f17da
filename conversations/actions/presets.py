from conversations.actions import limits
from conversations.models import Conversation, Preset, User
from conversations.models.presets import PRESET_NAME_LENGTH
from conversations.queries import access


def save_preset(conversation: Conversation, name: str) -> Preset:
    """Replaces the owner's preset of that name."""
    name = limits.checked_name(name, "preset's name", PRESET_NAME_LENGTH)
    setup = {
        "model": conversation.model,
        "system_prompt_text": conversation.system_prompt_text,
        "stored_options": conversation.stored_options,
    }
    return Preset.objects.update_or_create(owner_id=conversation.owner_id, name=name, defaults=setup)[0]


def delete_preset(user: User, preset_id: int) -> None:
    access.own_preset(user, preset_id).delete()
