"""Read as one text."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel, Field

from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.outside.pool import in_lane
from conversations.presenters.branch_text import text_through
from conversations.queries import access
from conversations.queries.branches import name_of
from conversations.queries.carrying import as_corrected_since
from conversations.rendering.workers import render_anywhere


class ReadingQuery(BaseModel):
    at: int = 1
    """The number of a passage on the page to show."""
    since: int | None = Field(None, ge=0, lt=2**31)
    """The conversation's last sequence when its reader left to edit it."""


@signed_in("GET")
def page(request: UserRequest, turn_id: UUID) -> HttpResponse:
    query = read(ReadingQuery, request.GET)
    if query.since is not None:
        turn_id = as_corrected_since(access.own_turn_even_if_pruned(request.user, turn_id), query.since).id
    end = access.own_turn(request.user, turn_id)
    text = text_through(end.id)
    firsts = [passages[0].number for passages in text.pages if passages]
    index = sum(first <= query.at for first in firsts[1:])
    context = {
        "end": end,
        "name": name_of(end),
        "text": text,
        "passages": text.pages[index],
        "part": index + 1,
        "firsts": firsts,
        "previous": firsts[index - 1] if index else None,
        "next": next(iter(firsts[index + 1 :]), None),
    }
    return render(request, "reading/text.html", context)


@signed_in("GET", slow="exports")
def source(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """For Copy all. Each passage is rendered alone, since two can use one footnote's name."""
    text = text_through(access.own_turn(request.user, turn_id).id)
    if request.GET.get("format") != "html":
        return HttpResponse(text.markdown, content_type="text/plain; charset=utf-8")
    with in_lane("exports"):
        html = "".join(render_anywhere(passage.markdown) for passage in text.passages)
    return HttpResponse(html, content_type="text/plain; charset=utf-8")
