"""Side questions about a passage of a reply."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from conversations.actions.tree import turns
from conversations.core.errors import NotFound
from conversations.forms.commands import Asked, Selected
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.model_picker import model_picker
from conversations.presenters.passages import source_between, source_of
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import model_below
from conversations.queries.places import end_through
from conversations.queries.replies import whole_through
from conversations.rendering.passages import Passage
from conversations.views.going import go, see_other, tab_of


@signed_in("GET", "POST", takes="message")
def ask(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    if request.method == "POST":
        asked = read(Asked, request.POST)
        passage = source_of(turn, Passage(asked.quote, asked.occurrence))
        left = end_through(turn, tab_of(request).shown, fork=True)
        ask_about = partial(turns.ask_about, models=asked.models, asked_from=left.id)
        return go(request, lambda: ask_about(request.user, turn.id, passage, asked.text))
    if "stop" in request.GET:
        selected = read(Selected, request.GET)
        return JsonResponse({"quote": source_between(turn, selected.start, selected.stop)})
    picker = model_picker(Catalogue(request.user), tab_of(request).picked or model_below(turn))
    context = {"turn": turn, "first": whole_through(turn).first, "picker": picker}
    return render(request, "dialogs/_ask.html", context)


@signed_in("GET")
def back_to_passage(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """Opens the reply that a side question quotes, on the branch that the question left."""
    question = access.own_turn(request.user, turn_id)
    reply = question.parent
    if reply is None:
        raise NotFound("This turn quotes no passage.")
    end = end_through(reply, list(filter(None, [question.asked_from_id])), fork=False)
    return see_other(f"{end.get_absolute_url()}?focus={reply.id}")
