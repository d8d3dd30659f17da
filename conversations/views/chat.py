"""The chat page, and the fragments that it loads."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree.places import remember_place
from conversations.core.errors import CoppiceError, Invalid
from conversations.forms.addresses import (
    ColumnsQuery,
    PlaceQuery,
    StartQuery,
    UndoQuery,
    WindowQuery,
)
from conversations.forms.reading import read
from conversations.forms.sidebar import ListQuery
from conversations.http.guards import UserRequest, is_fragment, signed_in
from conversations.models import Turn
from conversations.presenters.columns import Columns
from conversations.presenters.model_picker import model_picker
from conversations.presenters.outlook import outlook_of
from conversations.presenters.sidebar import sidebar
from conversations.presenters.surroundings import surroundings
from conversations.presenters.window import WINDOW_TURNS, origin_of, window_around, window_of
from conversations.queries import access
from conversations.queries.branches import is_an_end
from conversations.queries.catalogue import Catalogue
from conversations.queries.comparison import MOST_COLUMNS, check_column_count, ends_below
from conversations.queries.places import end_below, find_place, url_showing, what_is_left
from conversations.queries.trash import trashed_prune
from conversations.views.going import see_other
from conversations.views.welcome import welcome


@signed_in("GET", "HEAD")
def new_chat(request: UserRequest) -> HttpResponse:
    return _chat(request, welcome(request.user, read(StartQuery, request.GET)))


@signed_in("GET", "HEAD")
def open_path(request: UserRequest, conversation_id: UUID, turn_id: UUID | None = None) -> HttpResponse:
    query = read(PlaceQuery, request.GET)
    conversation = access.own_conversation(request.user, conversation_id)
    if pruned := turn_id and conversation.turns.in_trash().filter(pk=turn_id).first():
        turn_id = next((end.id for end in what_is_left(conversation, [pruned.id])), None)
        query = PlaceQuery(latest=True)
    place = find_place(conversation, turn_id, fork=query.fork, follow=query.follow)
    if not query.unasked:
        remember_place(place)
    catalogue = Catalogue(request.user)
    outlook = outlook_of(conversation, place.path, catalogue)
    picker = model_picker(catalogue, _model_shown(place.end, outlook.model), outlook.setup)
    focus_id = None if query.latest else query.focus or turn_id
    context = {
        "outlook": outlook,
        "place": place,
        "pruned_link": pruned,
        "focus_id": focus_id,
        "window": window_around(place, query.at or focus_id, outlook),
        "origin": origin_of(place),
        "picker": picker,
        "other_model": picker.is_missing and catalogue.working_model(),
    }
    return _chat(request, surroundings(conversation, place.end, is_fork=place.is_fork) | context)


@signed_in("GET", "HEAD", "POST")
def open_columns(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    """A dialog posts its choice here, so that it can show a refusal."""
    conversation = access.own_conversation(request.user, conversation_id)
    query = read(ColumnsQuery, request.POST or request.GET)
    check_column_count(len(query.turns))
    if request.method == "POST" and len(query.turns) == 1:
        raise Invalid("Tick a branch to compare this one with.")
    if request.method != "POST" and conversation.turns.in_trash().filter(pk__in=query.turns).exists():
        left = [end.id for end in what_is_left(conversation, query.turns)]
        return see_other(url_showing(conversation, left, latest=True))
    ends = ends_below(conversation, query.turns, (lambda turn: turn) if query.fork else end_below)
    is_fork = query.fork and not all(map(is_an_end, ends))
    columns = Columns(conversation, ends, is_fork=is_fork, latest=query.latest)
    if request.method == "POST":
        return see_other(columns.url)
    picker = model_picker(Catalogue(request.user), conversation.model)
    return _chat(
        request, surroundings(conversation, None, is_fork=is_fork) | {"columns": columns, "picker": picker}
    )


@signed_in("GET")
def more_turns(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """Another window of the path that ends at this turn."""
    query = read(WindowQuery, request.GET)
    place = find_place(access.own_turn(request.user, turn_id).conversation, turn_id, fork=True)
    depths = range(query.start, min(query.stop, query.start + WINDOW_TURNS))
    window = window_of(
        place, depths, outlook_of(place.conversation, place.path, Catalogue(request.user)), query.floor
    )
    context = {"place": place, "window": window, "only": "earlier" if query.upwards else "later"}
    return render(request, "chat/_window.html", context)


@signed_in("GET")
def conversation_list(request: UserRequest) -> HttpResponse:
    listed = sidebar(request.user, **dict(read(ListQuery, request.GET)))
    return render(request, "chat/_conversations.html", {"sidebar": listed})


@signed_in("GET")
def keys(request: UserRequest) -> HttpResponse:
    return render(request, "dialogs/_keys.html")


def _model_shown(end: Turn | None, branch_model: str) -> str:
    """Below a failed reply it is still that reply's, so that Retry calls the model that the picker shows."""
    return next(iter(end.models_to_ask if end else []), branch_model)


def _chat(request: UserRequest, context: dict[str, Any]) -> HttpResponse:
    if is_fragment(request):
        undo = read(UndoQuery, request.GET)
        # Another tab may have restored or erased it already.
        with suppress(CoppiceError):
            if undo.pruned:
                batch = access.prune_with(request.user, undo.pruned)
                context |= {"pruned": trashed_prune(batch.pk), "back": undo.back}
        return render(request, "chat/_visit.html", context)
    return render(request, "chat/page.html", context | around_the_thread(request))


def around_the_thread(request: UserRequest) -> dict[str, Any]:
    """What only a whole page has."""
    return {"sidebar": sidebar(request.user), "limits": _limits()}


def _limits() -> dict[str, int]:
    """The page checks these too, so that a refusal need not wait for an upload."""
    return {
        "message_bytes": settings.MAX_MESSAGE_BYTES,
        "file_bytes": settings.MAX_FILE_BYTES,
        "files": settings.MAX_FILES,
        "columns": MOST_COLUMNS,
    }
