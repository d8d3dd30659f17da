"""Creating and changing whole conversations."""

import copy
from collections.abc import Mapping
from uuid import UUID

from django.db import transaction

from conversations.actions import limits
from conversations.actions.changes import changing
from conversations.actions.locks import touch_living_account
from conversations.core.errors import Invalid
from conversations.core.options import Options
from conversations.models import (
    Conversation,
    SystemPrompt,
    User,
)
from conversations.models.conversations import TITLE_LENGTH
from conversations.queries.catalogue import Catalogue
from conversations.queries.tools import Toolbox


@transaction.atomic
def create_conversation(
    user: User, *, title: str = "", model: str = "", system_prompt: str = "", options: Options | None = None
) -> Conversation:
    touch_living_account(user.pk)
    catalogue = Catalogue(user)
    model = catalogue.target(model).name if model else catalogue.default_model()
    conversation = Conversation.objects.create(owner=user, model=model)
    if title.strip():
        _rename(conversation, title)
    _set_system_prompt(conversation, system_prompt)
    _set_options(conversation, options or Options())
    conversation.save()
    return conversation


def update_conversation(
    user: User,
    conversation_id: UUID,
    *,
    title: str | None = None,
    model: str | None = None,
    system_prompt: str | None = None,
    options: Mapping[str, object] | None = None,
    pinned: bool | None = None,
    archived: bool | None = None,
) -> Conversation:
    """Changes what is not None, and only those of the options that are named."""
    with changing(user, conversation_id) as conversation:
        if title is not None:
            _rename(conversation, title)
        if model is not None and model != conversation.model:
            conversation.model = Catalogue(user).target(model).name
        if system_prompt is not None:
            _set_system_prompt(conversation, system_prompt)
        if options:
            _set_options(conversation, Options.model_validate(conversation.stored_options | dict(options)))
        if pinned is not None:
            conversation.pinned = pinned
        if archived is not None:
            conversation.archived = archived
        return conversation


def with_settings(
    conversation: Conversation, system_prompt: str | None, options: Mapping[str, object]
) -> Conversation:
    """A copy to record a request from. Never save it."""
    changed = copy.copy(conversation)
    if system_prompt is not None:
        # A script sends the same one with every call, which needs only one row.
        limits.check_text(system_prompt, "system prompt")
        changed.system_prompt = conversation.system_prompts.filter(text=system_prompt).first()
        _set_system_prompt(changed, system_prompt)
    _set_options(changed, Options.model_validate(conversation.stored_options | dict(options)))
    return changed


def accept_model_title(user: User, conversation_id: UUID, title: str) -> None:
    with changing(user, conversation_id) as conversation:
        # The user may have renamed it while the model was thinking.
        if conversation.title_source == Conversation.TitleSource.FIRST_WORDS:
            conversation.title, conversation.title_source = title, Conversation.TitleSource.MODEL


def _rename(conversation: Conversation, title: str) -> None:
    title = limits.checked_name(title, "title", TITLE_LENGTH)
    conversation.title, conversation.title_source = title, Conversation.TitleSource.USER


def _set_system_prompt(conversation: Conversation, text: str) -> None:
    limits.check_text(text, "system prompt")
    if not text.strip():
        conversation.system_prompt = None
    elif conversation.system_prompt is None or conversation.system_prompt.text != text:
        conversation.system_prompt = SystemPrompt.objects.create(conversation=conversation, text=text)


def _set_options(conversation: Conversation, options: Options) -> None:
    added = set(options.tools) - set(conversation.options.tools)
    if added and (unknown := added - Toolbox().tools().keys()):
        raise Invalid(f"There is no tool named {min(unknown)!r}.")
    tidied = options.model_copy(update={"tools": tuple(sorted(set(options.tools)))})
    conversation.stored_options = tidied.model_dump(mode="json", exclude_defaults=True)
