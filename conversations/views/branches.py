"""Naming branches, the main line, and choosing among branches."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree import labels
from conversations.core.errors import NotFound
from conversations.forms.commands import BranchName, Chosen
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries import access
from conversations.queries.branches import labels_of, other_branches
from conversations.queries.places import url_showing
from conversations.views.going import see_other

_MOST_LISTED = 50


@signed_in("GET", "POST")
def name(request: UserRequest, turn_id: UUID) -> HttpResponse:
    tip = access.own_turn(request.user, turn_id)
    if request.method == "POST":
        labels.name_branch(request.user, tip.id, read(BranchName, request.POST).name)
        return HttpResponse(status=204)
    context = {"name": labels_of(tip.conversation).names.get(tip.id, ""), "length": BRANCH_NAME_LENGTH}
    return render(request, "dialogs/_name.html", context)


@signed_in("GET", "POST")
def main_line(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    if request.method == "POST":
        labels.set_main_line(
            request.user, conversation_id, next(iter(read(Chosen, request.POST).turns), None)
        )
        return HttpResponse(status=204)
    conversation = access.own_conversation(request.user, conversation_id)
    tip_id = labels_of(conversation).main_line
    if tip_id is None:
        raise NotFound("This conversation has no main line yet. Mark one from the menu at the top.")
    # Side questions may hang from its tip, and must not be opened in its place.
    return see_other(url_showing(conversation, [tip_id], fork=True))


@signed_in("GET")
def choose(request: UserRequest, turn_id: UUID, dialog: str) -> HttpResponse:
    here = access.own_turn(request.user, turn_id)
    context = {"here": here, "branches": other_branches(here, _MOST_LISTED), "most": _MOST_LISTED}
    return render(request, dialog, context)
