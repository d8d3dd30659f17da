"""Naming branches, the main line, and choosing among branches."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree import labels
from conversations.core.errors import NotFound
from conversations.forms.commands import BranchName, Chosen
from conversations.forms.reading import read
from conversations.forms.seen import Seen, seen_field
from conversations.http.guards import UserRequest, signed_in
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries import access
from conversations.queries.branches import main_line_of, name_of
from conversations.queries.other_branches import other_branches
from conversations.views.going import see_other, tab_of

_MOST_LISTED = 50


@signed_in("GET", "POST")
def name(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    stored = {"name": name_of(turn)}
    if request.method == "POST":
        posted = read(BranchName, request.POST)
        if Seen(posted.seen, stored).edits({"name": posted.name}):
            labels.name_branch(request.user, turn.id, posted.name, whole=True)
        return HttpResponse(status=204)
    context = {"seen": seen_field(stored), "length": BRANCH_NAME_LENGTH}
    return render(request, "dialogs/_name.html", stored | context)


@signed_in("GET", "POST")
def main_line(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    if request.method == "POST":
        turn_id = next(iter(read(Chosen, request.POST).turns), None)
        labels.set_main_line(request.user, conversation_id, turn_id, whole=True)
        return HttpResponse(status=204)
    end = main_line_of(access.own_conversation(request.user, conversation_id))
    if end is None:
        raise NotFound("This conversation has no main line yet. Mark one from the menu at the top.")
    return see_other(end.get_absolute_url())


@signed_in("GET")
def choose(request: UserRequest, turn_id: UUID, dialog: str, needs_own_turns: bool = True) -> HttpResponse:
    here = access.own_turn(request.user, turn_id)
    listed = [each for each in other_branches(here, _MOST_LISTED) if each.turn_count or not needs_own_turns]
    context = {"here": here, "fork": tab_of(request).shows_fork, "branches": listed, "most": _MOST_LISTED}
    return render(request, dialog, context)
