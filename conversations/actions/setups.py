"""Checks a setup that a person asks for, and stores it."""

from collections.abc import Mapping
from uuid import UUID

from django.db.models import QuerySet

from conversations.actions import limits
from conversations.core.errors import Invalid
from conversations.core.setup import Setup
from conversations.core.setup_change import Change
from conversations.db.prepared import prepared
from conversations.models import Conversation, SetupChange, SystemPrompt, Turn, User
from conversations.queries.tools import Toolbox, tools_chosen_by


def checked_change(owner: User, present: Setup, changes: Mapping[str, object]) -> Setup:
    setup = present.changed_by(changes)
    if "system_prompt" in changes:
        limits.check_text(setup.system_prompt, "system prompt")
    if "instructions" in changes:
        limits.check_text(setup.instructions, "text of the personal instructions")
    added = set(setup.tools) - set(present.tools)
    unavailable = added and added - Toolbox(owner.pk).tools().keys()
    # One that comes from a preset or another chat may be away for only a moment.
    if unavailable and (unknown := unavailable - tools_chosen_by(owner)):
        raise Invalid(f"There is no tool named {min(unknown)!r}.")
    prompt = setup.system_prompt if setup.system_prompt.strip() else ""
    texts = {"system_prompt": prompt, "instructions": setup.instructions.strip()}
    return setup.changed_by({**texts, "tools": sorted(set(setup.tools))})


def change_own_setup(conversation: Conversation, changes: Mapping[str, object]) -> None:
    """The caller saves the conversation."""
    setup = checked_change(conversation.owner, conversation.setup, changes)
    conversation.system_prompt_id = system_prompt_id(conversation, setup)
    conversation.stored_options = setup.stored_options()


def checked_for_branch(conversation: Conversation, change: Change) -> Change:
    """For one that a person asks for. One that a turn already has was checked when it was stored."""
    if not change:
        return change
    setup = checked_change(conversation.owner, conversation.setup, change.values)
    return Change(**setup.model_dump(include=set(change.values)), reset=change.reset)


def change_row(conversation: Conversation, change: Change) -> SetupChange | None:
    """Takes and copies share one row."""
    if not change:
        return None
    new = SetupChange.of(conversation, change)
    alike = conversation.setup_changes.filter(
        stored_values=new.stored_values, system_prompt=new.system_prompt
    )
    if stored := alike.first():
        return stored
    new.save()
    return new


def start_change_at(turn: Turn, change: Change) -> None:
    """For a written turn that this command has just added."""
    if change:
        turn.setup_change = change_row(turn.conversation, change)
        turn.save(update_fields=["setup_change"])


def system_prompt_id(conversation: Conversation, setup: Setup) -> int | None:
    if not (setup.system_prompt or setup.instructions):
        return None
    present = conversation.system_prompt
    if present and (present.text, present.instructions) == (setup.system_prompt, setup.instructions):
        return present.pk
    # A script or a branch sends the same one with every call, which needs only one row.
    for key in _system_prompts(conversation.id, setup.system_prompt, setup.instructions):
        return key
    return conversation.system_prompts.create(text=setup.system_prompt, instructions=setup.instructions).pk


@prepared
def _system_prompts(conversation_id: UUID, text: str, instructions: str) -> QuerySet[SystemPrompt, int]:
    rows = SystemPrompt.objects.filter(conversation=conversation_id, text=text, instructions=instructions)
    return rows.order_by("pk").values_list("pk", flat=True)[:1]
