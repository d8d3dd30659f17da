from uuid import UUID

from django.http import HttpResponse

from conversations.actions import indexing
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.branch_map import glimpse_response, matches_response, outline_response, words_in
from conversations.queries import access
from conversations.queries.outline import outline_of


@signed_in("GET")
def outline(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    return outline_response(outline_of(access.own_conversation(request.user, conversation_id)))


@signed_in("GET")
def matches(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    turns = access.own_conversation(request.user, conversation_id).turns.unpruned()
    indexing.catch_up(request.user)
    return matches_response(turns, words_in(request))


@signed_in("GET")
def glimpse(request: UserRequest, turn_id: UUID) -> HttpResponse:
    return glimpse_response(access.own_turn(request.user, turn_id), words_in(request))
