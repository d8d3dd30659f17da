"""Where a tab is, and where a command takes it."""

from collections.abc import Callable
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict

from conversations.actions.accounts.time_zones import remember_time_zone
from conversations.actions.tree.growth import Added
from conversations.forms.commands import Shown
from conversations.forms.reading import read
from conversations.http.commands import carry_out
from conversations.http.guards import UserRequest
from conversations.http.time_zones import zone_of_browser
from conversations.models import Turn
from conversations.queries.comparison import MOST_COLUMNS
from conversations.queries.places import url_showing
from conversations.queries.replies import whole_through


def tab_of(request: HttpRequest) -> Shown:
    """The page says so with every request."""
    return read(Shown, QueryDict(request.headers.get("Coppice-Place", "")))


def see_other(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)


def go(
    request: UserRequest, command: Callable[[], Added], *, instead_of: UUID | None = None, alone: bool = False
) -> HttpResponse:
    """Shows what the command adds, several replies side by side. Unless `alone`, a tab keeps its columns."""
    shown = tab_of(request).shown
    remember_time_zone(request.user, zone_of_browser(request))
    added = carry_out(request, request.user, command)
    conversation, ends = added.tip.conversation, added.replies or [added.tip]
    if len(shown) > 1 and not alone:
        columns = conversation.turns.unpruned().in_bulk(shown)
        ends = _among([columns[key] for key in shown if key in columns], ends, instead_of)
    return see_other(url_showing(conversation, [end.id for end in ends[-MOST_COLUMNS:]], latest=True))


def _among(columns: list[Turn], new: list[Turn], instead_of: UUID | None) -> list[Turn]:
    """What carries on a column, or is another take of its last reply, stays in it. The rest is added."""
    for index, end in enumerate(columns):
        if end.branch_id == new[0].branch_id or instead_of in [each.id for each in whole_through(end).pieces]:
            return [*columns[:index], *new, *columns[index + 1 :]]
    return [*columns, *new]
