"""Starting a replay, after showing what it will take, and steering it."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree import replays
from conversations.actions.tree.growth import Added
from conversations.core.errors import Invalid
from conversations.core.vocabulary import Role
from conversations.forms.commands import Chosen, ModelChoice, ReplayChoice
from conversations.forms.reading import read
from conversations.forms.setup_fields import ReplayWithSetup
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Turn
from conversations.presenters.model_picker import model_picker
from conversations.presenters.replay_estimates import estimate_or_problem, offer_below_edit
from conversations.queries import access
from conversations.queries.branches import end_of
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import path_to
from conversations.queries.places import end_below, end_through
from conversations.queries.replays import model_last_tried, plan_replay, suggested_start
from conversations.queries.replies import whole_through
from conversations.views.going import go, tab_of
from conversations.views.replay_setups import change_for_replay, estimate_under_fields, replay_fields


@signed_in("GET")
def from_here(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """The turn's own branch again. A reply is itself asked for afresh."""
    turn = access.own_turn(request.user, turn_id)
    onto = (whole_through(turn).first.parent if turn.role == Role.ASSISTANT else None) or turn
    tab, chosen = tab_of(request), read(ReplayChoice, request.GET).model_copy(update={"fork": True})
    return _dialog(request, onto, end_through(turn, tab.shown, fork=tab.shows_fork).id, chosen)


@signed_in("GET", "POST", takes="message")
def below(request: UserRequest, turn_id: UUID) -> HttpResponse:
    onto = access.own_turn(request.user, turn_id)
    chosen = read(ReplayWithSetup, request.POST or request.GET)
    last_id = _one_branch(chosen)
    if request.method == "POST":
        return go(request, lambda: _start(request, onto if chosen.fork else end_of(onto), last_id, chosen))
    if not chosen.start:
        last_id = end_below(access.turn_in(onto.conversation, last_id)).id
    chosen.start = chosen.start or suggested_start(last_id, onto.id)
    return _dialog(request, onto, last_id, chosen)


@signed_in("GET", "POST", takes="message", keeps_answer=False)
def show_estimate(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """A dialog posts for it, as it sends a system prompt too."""
    onto = access.own_turn(request.user, turn_id)
    chosen = read(ReplayWithSetup, request.POST or request.GET)
    last_id = _one_branch(chosen)
    planning = partial(plan_replay, onto.conversation, last_id, onto.id, chosen.start, chosen.chosen)
    return render(request, "replays/_estimate.html", estimate_under_fields(request.POST, onto, planning))


@signed_in("GET")
def show_offer(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """An editor stays open while the branch below it changes."""
    turn, tab = access.own_turn(request.user, turn_id), tab_of(request)
    last = end_through(turn, tab.shown, fork=tab.shows_fork)
    offer = offer_below_edit(turn, last, read(ModelChoice, request.GET).chosen)
    return render(request, "replays/_offer.html", offer)


@signed_in("POST")
def resume(request: UserRequest, replay_id: UUID) -> HttpResponse:
    replay = access.own_replay(request.user, replay_id)
    model = read(ModelChoice, request.POST).chosen or model_last_tried(replay)
    return go(request, lambda: replays.resume(request.user, replay_id, model), instead_of=replay.tip_id)


@signed_in("POST")
def stop(request: UserRequest, replay_id: UUID) -> HttpResponse:
    replays.stop(request.user, replay_id)
    return HttpResponse(status=204)


@signed_in("POST")
def dismiss(request: UserRequest, replay_id: UUID) -> HttpResponse:
    replays.dismiss(request.user, replay_id)
    return HttpResponse(status=204)


def _start(request: UserRequest, onto: Turn, last_id: UUID, chosen: ReplayChoice) -> Added:
    plan = plan_replay(onto.conversation, last_id, onto.id, chosen.start, chosen.chosen)
    change = change_for_replay(request.POST, onto.conversation, plan)
    return replays.start(
        request.user, last_id, onto.id, from_id=chosen.start, model=chosen.chosen, setup=change
    )


def _one_branch(chosen: Chosen) -> UUID:
    if len(chosen.turns) != 1:
        raise Invalid("Choose one branch to replay.")
    return chosen.turns[0]


def _dialog(request: UserRequest, onto: Turn, last_id: UUID, chosen: ReplayChoice) -> HttpResponse:
    model = chosen.chosen or tab_of(request).picked
    plan = plan_replay(onto.conversation, last_id, onto.id, chosen.start, model)
    previews = dict(path_to(last_id).values_list("id", "preview"))
    copied = [step.id for call in plan.calls for step in call.copied]
    context = {
        "onto": onto,
        "fork": chosen.fork,
        "last_id": last_id,
        "start": next(iter(copied), None),
        "starts": {step.id: previews[step.id] for step in plan.starts},
        "prompts": [previews[turn_id] for turn_id in copied],
        "picker": model_picker(Catalogue(request.user), plan.model),
        **replay_fields(request.user, onto.conversation, plan),
    }
    return render(request, "dialogs/_replay.html", context | estimate_or_problem(onto, lambda: plan))
