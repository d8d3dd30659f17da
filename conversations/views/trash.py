"""Pruning, Undo, and the trash's page."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode

from conversations.actions import trash
from conversations.actions.tree import pruning
from conversations.forms.addresses import UndoQuery
from conversations.forms.commands import PruneChoice, Shown
from conversations.forms.reading import read
from conversations.forms.trash import Listed
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Conversation
from conversations.queries import access
from conversations.queries.paths import path_to
from conversations.queries.places import url_showing
from conversations.queries.pruning import turns_below, turns_off_path
from conversations.queries.trash import KEPT_FOR, trash_of
from conversations.views.going import see_other


@signed_in("GET", "POST")
def prune(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.own_conversation(request.user, conversation_id)
    choice = read(PruneChoice, request.POST or request.GET)
    going = (
        turns_off_path(conversation, choice.keep) if choice.keep else turns_below(conversation, choice.turns)
    )
    if request.method == "GET":
        branch_count = conversation.turns.leaves().filter(pk__in=going).count()
        context = {"choice": choice, "turn_count": going.count(), "branch_count": branch_count}
        return render(request, "dialogs/_prune.html", context | {"is_shared": conversation.shares.exists()})
    tab = read(Shown, request.POST)
    if choice.keep:
        pruned = pruning.keep_only_path(request.user, choice.keep)
    else:
        pruned = pruning.prune(request.user, conversation.id, choice.turns)
    url = _what_is_left(conversation, tab.shown, fork=tab.shows_fork)
    undo = urlencode({"pruned": str(pruned.turn_id), "back": ",".join(map(str, tab.shown))})
    return see_other(f"{url}{'&' if '?' in url else '?'}{undo}")


@signed_in("GET")
def what_is_left(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.own_conversation(request.user, conversation_id)
    return see_other(_what_is_left(conversation, read(Shown, request.GET).shown, fork=False))


@signed_in("POST")
def restore(request: UserRequest, turn_id: UUID) -> HttpResponse:
    back = read(UndoQuery, request.POST).back
    turn = pruning.restore(request.user, turn_id)
    return see_other(_what_is_left(turn.conversation, back or [turn.id], fork=bool(back)))


@signed_in("POST")
def restore_conversation(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = trash.restore_conversation(request.user, conversation_id)
    back = read(UndoQuery, request.POST).back
    return see_other(_what_is_left(conversation, back, fork=bool(back)))


@signed_in("GET")
def contents(request: UserRequest) -> HttpResponse:
    items = trash_of(request.user)
    context = {"items": items, "turn_count": sum(item.turn_count for item in items), "days": KEPT_FOR.days}
    return render(request, "trash/page.html", context)


@signed_in("POST")
def erase(
    request: UserRequest, turn_id: UUID | None = None, conversation_id: UUID | None = None
) -> HttpResponse:
    listed_until = read(Listed, request.POST).until
    if turn_id:
        trash.erase_prune(request.user, turn_id, listed_until)
    elif conversation_id:
        trash.erase_conversation(request.user, conversation_id, listed_until)
    else:
        trash.empty_trash(request.user, listed_until)
    is_stale = not (turn_id or conversation_id) and trash_of(request.user)
    messages.success(
        request, "Deleted for good." + " What came to the trash since is still here." * bool(is_stale)
    )
    return see_other(reverse("trash"))


def _what_is_left(conversation: Conversation, shown: list[UUID], *, fork: bool) -> str:
    """A tab stays on those of its branches that survive, or else goes up to the nearest turn that does."""
    turns = conversation.turns.unpruned()
    alive = turns.in_bulk(shown)
    if ends := [end for end in shown if end in alive]:
        return url_showing(conversation, ends, fork=fork)
    above = turns.filter(pk__in=path_to(shown[0])).order_by("depth").last() if shown else None
    return url_showing(conversation, [above.id] if above else [])
