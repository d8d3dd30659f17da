"""Commands on whole conversations, and the dialogs that ask for them."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.changes import holding_still
from conversations.actions.conversations import update_conversation
from conversations.actions.presets import save_preset
from conversations.actions.trash import trash_conversation
from conversations.core.errors import Conflict
from conversations.core.options import Options
from conversations.core.setup_change import NO_CHANGE
from conversations.forms.commands import ConversationChanges, ModelChoice
from conversations.forms.reading import read
from conversations.forms.seen import Seen, seen_field
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Conversation
from conversations.presenters.model_picker import model_picker
from conversations.presenters.next_setup import NextSetup
from conversations.presenters.setup import setup_fields
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.comparison import MOST_COLUMNS
from conversations.queries.paths import steps_to
from conversations.queries.setups import change_on
from conversations.views.going import tab_of

_NO_STALE_PRESET = (
    "Nothing was saved: these settings have changed since you opened them. Open them again to make a preset."
)


@signed_in("GET", "POST", takes="message")
def change(request: UserRequest, conversation_id: UUID, dialog: str) -> HttpResponse:
    if request.method == "POST":
        with holding_still(request.user, conversation_id) as conversation:
            changes = read(ConversationChanges, request.POST)
            is_moved = changes.archived not in (None, conversation.archived)
            _save(request, conversation, changes)
        if is_moved and "undo" not in request.GET:
            moved = {"conversation": conversation, "archived": changes.archived}
            return render(request, "sidebar/_archived.html", moved)
        return HttpResponse(status=204)
    conversation = access.own_conversation(request.user, conversation_id)
    # The dialog opens on the model that the composer shows, which on a branch is not always the first one.
    picker = model_picker(
        Catalogue(request.user), read(ModelChoice, request.GET).chosen or conversation.model
    )
    seen = seen_field(_stored(conversation) | {"model": picker.selected})
    context = {"conversation": conversation, "picker": picker, "seen": seen} | _shown(request, conversation)
    return render(request, dialog, context | setup_fields(conversation.setup, request.user))


def _shown(request: UserRequest, conversation: Conversation) -> dict[str, Any]:
    """The branches that the tab shows, which may not follow these settings."""
    tab = tab_of(request)
    if tab.conversation != conversation.id or not (tab.shown or tab.shows_fork):
        return {}
    shown = conversation.turns.unpruned().filter(pk__in=tab.shown[:MOST_COLUMNS])
    ends = list(shown.values_list("pk", flat=True))
    branch = NextSetup(conversation.setup, [change_on(steps_to(end_id)) for end_id in ends] or [NO_CHANGE])
    return {"branch": branch, "is_for_several": len(ends) > 1, "end_id": next(iter(ends), None)}


def _stored(conversation: Conversation) -> dict[str, Any]:
    return {"title": conversation.title, "model": conversation.model} | conversation.setup.model_dump()


def _save(request: UserRequest, conversation: Conversation, changes: ConversationChanges) -> None:
    seen = Seen(changes.seen, _stored(conversation))
    edits = seen.edits(changes.posted)
    seen.check_overwrites_nothing(edits, "system_prompt", "system prompt")
    # A preset is all that the dialog shows, changed or not.
    if is_preset := bool(changes.preset_name.strip()):
        if seen.has_changed("system_prompt", *Options.model_fields):
            raise Conflict(_NO_STALE_PRESET)
        edits["model"] = changes.chosen or None
    options = {name: edits.pop(name) for name in Options.model_fields if name in edits}
    update_conversation(
        request.user,
        conversation.id,
        options=options,
        pinned=changes.pinned,
        archived=changes.archived,
        temporary=changes.temporary,
        **edits,
    )
    if is_preset:
        end = access.turn_in(conversation, changes.preset_from) if changes.preset_from else None
        own = change_on(steps_to(end.id) if end else [])
        save_preset(
            request.user, conversation.id, changes.preset_name, replace=changes.replace_preset, change=own
        )


@signed_in("GET", "POST")
def delete(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.own_conversation(request.user, conversation_id)
    context = {"conversation": conversation}
    if request.method == "POST":
        trash_conversation(request.user, conversation_id)
        if conversation.is_temporary:
            # Its socket takes each of its tabs away, this one too.
            return HttpResponse(status=204)
        was_open = tab_of(request).conversation == conversation_id
        return render(request, "trash/_deleted.html", context | {"was_open": was_open})
    return render(
        request, "dialogs/_erase.html" if conversation.is_temporary else "dialogs/_delete.html", context
    )
