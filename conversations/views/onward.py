"""Continue from a word of a reply, or from its edited end."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree import cutting
from conversations.forms.commands import Edited
from conversations.forms.onward import FromWord
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.model_picker import model_picker
from conversations.presenters.passages import offset_before, texts_shown
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import model_below
from conversations.queries.replies import whole_through
from conversations.views.going import go, tab_of


@signed_in("GET", "POST", takes="message")
def continue_from(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    cutting.check_can_be_cut(turn)
    reply = whole_through(turn)
    if request.method == "GET":
        model = tab_of(request).picked or next(iter(turn.models_to_ask), "") or model_below(turn)
        context = {"blocks": texts_shown(reply), "picker": model_picker(Catalogue(request.user), model)}
        return render(request, "dialogs/_continue_from.html", context)
    if "text" in request.POST:
        edited = read(Edited, request.POST)
        manner = partial(cutting.edit_and_continue, without_files=edited.without_files, models=edited.models)
        command = partial(manner, request.user, turn.id, edited.text)
    else:
        word = read(FromWord, request.POST)
        at = offset_before(reply, word.start)
        command = partial(cutting.continue_within, request.user, reply, at, models=word.models)
    return go(request, command, instead_of=turn_id)
