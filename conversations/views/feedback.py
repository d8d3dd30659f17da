"""Rating and reporting a reply."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.review import flags
from conversations.actions.tree import marks
from conversations.forms.reading import read
from conversations.forms.review import Rated, Reason
from conversations.http.guards import UserRequest, signed_in
from conversations.queries import access


@signed_in("POST")
def rate(request: UserRequest, turn_id: UUID) -> HttpResponse:
    access.own_turn(request.user, turn_id)
    marks.rate(request.user, turn_id, read(Rated, request.POST).rating)
    return HttpResponse(status=204)


@signed_in("GET", "POST")
def report(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    flag = (
        flags.report(request.user, turn_id, read(Reason, request.POST).reason)
        if request.method == "POST"
        else None
    )
    return render(
        request, "dialogs/_report.html", {"turn": turn, "flag": flag, "length": flags.REASON_LENGTH}
    )
