"""Commands on whole conversations, and the dialogs that ask for them."""

from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.conversations import update_conversation
from conversations.actions.presets import save_preset
from conversations.actions.trash import trash_conversation
from conversations.forms.commands import ConversationChanges, ModelChoice
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.model_picker import model_picker
from conversations.presenters.setup import setup_fields
from conversations.queries import access
from conversations.queries.catalogue import Catalogue


@signed_in("GET", "POST", takes="message")
def change(request: UserRequest, conversation_id: UUID, dialog: str) -> HttpResponse:
    if request.method == "POST":
        changes = read(ConversationChanges, request.POST)
        with transaction.atomic():
            conversation = update_conversation(
                request.user,
                conversation_id,
                model=changes.chosen or None,
                **changes.model_dump(exclude={*ModelChoice.model_fields, "preset_name"}),
            )
            if changes.preset_name.strip():
                save_preset(
                    request.user,
                    conversation.id,
                    changes.preset_name,
                    replace="replace_preset" in request.POST,
                )
        return HttpResponse(status=204)
    conversation = access.own_conversation(request.user, conversation_id)
    # The dialog opens on the model that the composer shows, which on a branch is not always the first one.
    picker = model_picker(
        Catalogue(request.user), read(ModelChoice, request.GET).chosen or conversation.model
    )
    context = {"conversation": conversation, "picker": picker}
    return render(request, dialog, context | setup_fields(conversation.setup))


@signed_in("GET", "POST")
def delete(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    context = {"conversation": access.own_conversation(request.user, conversation_id)}
    if request.method == "POST":
        trash_conversation(request.user, conversation_id)
        return render(request, "trash/_deleted.html", context)
    return render(request, "dialogs/_delete.html", context)
