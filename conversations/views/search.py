"""The results in the search dialog."""

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel, Field

from conversations.forms.commands import OptionalId
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.search import Search
from conversations.search.query import LONGEST_QUERY


class SearchQuery(BaseModel):
    q: str = Field("", max_length=LONGEST_QUERY)
    conversation: OptionalId = None
    page: int = Field(0, ge=0)


@signed_in("GET")
def results(request: UserRequest) -> HttpResponse:
    query = read(SearchQuery, request.GET)
    search = Search(request.user, query.q, query.conversation)
    context = {"search": search, "page": search.page(query.page), "next_page": query.page + 1}
    return render(request, "search/_results.html", context)
