"""A command that adds turns answers with a redirect to where the tab goes next."""

from collections.abc import Callable

from django.http import HttpResponse, HttpResponseRedirect

from conversations.actions.tree.growth import Added
from conversations.forms.commands import Shown
from conversations.forms.reading import read
from conversations.http.commands import carry_out
from conversations.http.guards import UserRequest
from conversations.queries.comparison import MOST_COLUMNS
from conversations.queries.places import url_showing


def see_other(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)


def go(request: UserRequest, command: Callable[[], Added]) -> HttpResponse:
    """Several replies are shown side by side. Those asked for in a column take that column's place."""
    tab = read(Shown, request.POST)
    added = carry_out(request, request.user, command)
    ends = [reply.id for reply in added.replies] or [added.tip.id]
    if tab.column is not None and len(tab.shown) + len(ends) - 1 <= MOST_COLUMNS:
        ends = [*tab.shown[: tab.column], *ends, *tab.shown[tab.column + 1 :]]
    return see_other(url_showing(added.tip.conversation, ends[:MOST_COLUMNS], latest=True))
