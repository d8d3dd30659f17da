"""What can be done with branches that stand side by side."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.replies import running
from conversations.actions.tree import branches
from conversations.core.errors import Invalid
from conversations.core.reply import Whole, wholes_of
from conversations.core.vocabulary import Role
from conversations.forms.commands import Chosen, Shown
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Conversation, Turn
from conversations.presenters.difference import difference_of
from conversations.queries import access
from conversations.queries.comparison import MOST_COLUMNS, check_column_count, compare
from conversations.queries.paths import children_of, path_to
from conversations.queries.places import url_showing
from conversations.queries.replies import whole_around, whole_through
from conversations.views.going import see_other, tab_of

_MOST_TURNS_OFFERED = 200


@signed_in("GET")
def versions(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    siblings = children_of(turn.conversation_id, [turn.parent_id])[turn.parent_id]
    first = max(0, min(siblings.index(turn.id), len(siblings) - MOST_COLUMNS))
    return see_other(url_showing(turn.conversation, siblings[first : first + MOST_COLUMNS]))


@signed_in("POST")
def go_on(request: UserRequest, turn_id: UUID) -> HttpResponse:
    branches.go_on_with(request.user, turn_id, tab_of(request).shown)
    return see_other(f"{access.own_turn(request.user, turn_id).get_absolute_url()}?follow=1&latest=1")


@signed_in("POST")
def stop_all(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.own_conversation(request.user, conversation_id)
    for end in access.turns_in(conversation, tab_of(request).shown):
        running.request_stop(request.user, end.id)
    return HttpResponse(status=204)


@signed_in("GET")
def difference(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    """Of the two turns named, or else of the last replies in the first two columns."""
    conversation = access.own_conversation(request.user, conversation_id)
    shown = read(Shown, request.GET).shown
    offered = _replies_by_column(conversation, shown) if shown else []
    ids = read(Chosen, request.GET).turns or [column[-1].last.id for column in offered if column][:2]
    if len(ids) != 2:
        raise Invalid("Choose two replies to see how they differ.")
    whole_of = whole_through if offered else whole_around
    before, after = (whole_of(access.turn_in(conversation, turn_id)) for turn_id in ids)
    context = {"pair": [before, after], "offered": offered, "shown": shown}
    return render(request, "dialogs/_difference.html", context | difference_of(before, after))


def _replies_by_column(conversation: Conversation, end_ids: list[UUID]) -> list[list[Whole[Turn]]]:
    check_column_count(len(end_ids))
    own_turns = (
        path_to(branch.end.id).filter(depth__gte=min(branch.first_own_depth, branch.end.depth))
        for branch in compare(access.turns_in(conversation, end_ids)).branches
    )
    latest = (list(turns.defer("stored_parts").reverse()[:_MOST_TURNS_OFFERED])[::-1] for turns in own_turns)
    return [[whole for whole in wholes_of(turns) if whole.last.role == Role.ASSISTANT] for turns in latest]
