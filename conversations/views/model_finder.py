"""The dialog that finds a model, and a person's favourites."""

from django.http import HttpResponse
from django.shortcuts import render
from pydantic import BaseModel, Field

from conversations.actions.favourite_models import favour_model
from conversations.forms.commands import OptionalId
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.models.conversations import MODEL_NAME_LENGTH
from conversations.presenters.model_finder import PAGE_SIZE, find_models
from conversations.presenters.model_picker import label_of, option_of
from conversations.queries.access import own_conversations
from conversations.queries.catalogue import Catalogue
from conversations.queries.setups import setup_below
from conversations.views.going import tab_of


class ModelsQuery(BaseModel):
    q: str = Field("", max_length=MODEL_NAME_LENGTH)
    size: int = Field(PAGE_SIZE, gt=0, lt=2**31)
    model: str = Field("", max_length=MODEL_NAME_LENGTH)
    """Asks only for this model's option, which a draft needs if the page's menu lacks it."""
    conversation: OptionalId = None


class Favour(BaseModel):
    model: str = Field(max_length=MODEL_NAME_LENGTH)
    favourite: bool = False


@signed_in("GET")
def find(request: UserRequest) -> HttpResponse:
    query, catalogue = read(ModelsQuery, request.GET), Catalogue(request.user)
    conversation = (
        query.conversation and own_conversations(request.user).filter(pk=query.conversation).first()
    )
    # A branch's own output limit changes what is left for its context.
    end = conversation.turns.filter(pk__in=tab_of(request).shown[:1]).first() if conversation else None
    options = setup_below(end) if end else conversation.options if conversation else None
    if name := query.model:
        label = label_of(catalogue, name) if catalogue.has(name) else f"{name} (not available)"
        return render(
            request, "chat/_model_option.html", {"model": option_of(catalogue, name, label, options)}
        )
    found = find_models(catalogue, query.q, query.size, options)
    return render(request, "chat/_found_models.html", {"found": found})


@signed_in("POST")
def favour(request: UserRequest) -> HttpResponse:
    given = read(Favour, request.POST)
    favour_model(request.user, given.model, given.favourite)
    return HttpResponse(status=204)
