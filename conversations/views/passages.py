"""Side questions about a passage of a reply."""

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from conversations.actions.tree import turns
from conversations.actions.tree.places import remember_place
from conversations.core.errors import NotFound
from conversations.forms.commands import Asked, Selected
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.model_picker import model_picker
from conversations.presenters.passages import source_between, source_of
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import model_below, steps_to
from conversations.queries.places import url_showing
from conversations.rendering.passages import Passage
from conversations.views.going import go, see_other


@signed_in("GET", "POST", takes="message")
def ask(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    if request.method == "POST":
        asked = read(Asked, request.POST)
        passage = source_of(turn, Passage(asked.quote, asked.occurrence))
        return go(
            request, lambda: turns.ask_about(request.user, turn.id, passage, asked.text, models=asked.models)
        )
    if "stop" in request.GET:
        selected = read(Selected, request.GET)
        return JsonResponse({"quote": source_between(turn, selected.start, selected.stop)})
    picker = model_picker(Catalogue(request.user), model_below(turn))
    return render(request, "dialogs/_ask.html", {"turn": turn, "picker": picker})


@signed_in("GET")
def back_to_passage(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """Opens the reply that a side question quotes, on the branch that the question left."""
    question = access.own_turn(request.user, turn_id)
    conversation, reply = question.conversation, question.parent
    if reply is None:
        raise NotFound("This turn quotes no passage.")
    onward = reply.children.unpruned().filter(quote="").order_by("sequence").last()
    if onward:
        remember_place(conversation, steps_to(onward.id))
    return see_other(url_showing(conversation, [reply.id], fork=onward is None))
