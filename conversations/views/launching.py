"""Starting an experiment and adding a variant, each after showing what it will take."""

from collections.abc import Sequence
from uuid import UUID

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from conversations.core.errors import Conflict, Invalid
from conversations.core.experiments import NewVariant, title_of_variant
from conversations.forms.launching import Copying, Launch, OneVariant, Opening, cards_in
from conversations.forms.reading import read
from conversations.forms.setup_fields import posted_setup
from conversations.http import experiments as running
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Experiment, Turn
from conversations.presenters.launching import Tried, forecast, launch_dialog, variant_dialog
from conversations.queries import access
from conversations.queries.branches import end_of
from conversations.queries.experiment_plans import ExperimentPlan, plan_experiment, plan_more
from conversations.queries.experiments import own_experiment
from conversations.queries.launching import Source, change_to, setups_in
from conversations.queries.places import end_through
from conversations.views.going import see_other, tab_of


@signed_in("GET", "POST", takes="message")
def launch(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """It is posted to the end that the dialog showed."""
    turn, tab = access.own_turn(request.user, turn_id), tab_of(request)
    if request.method == "GET":
        end = end_through(turn, tab.shown, fork=tab.shows_fork)
        context = launch_dialog(request.user, end, read(Opening, request.GET).start, tab.picked)
        return render(request, "launch/_new.html", context | {"fork": tab.shows_fork})
    chosen = read(Launch, request.POST)
    end = turn if chosen.fork else end_of(turn)
    if Source.ending_at(end).sent_ids != Source.ending_at(turn).sent_ids:
        raise Conflict(
            "This branch has new prompts, so nothing was started. Check the cost, and start again."
        )
    variants, _ = _crossed(end, request.POST)
    experiment_id = running.start_once(request, request.user, end.id, variants, chosen.start)
    return see_other(reverse("experiment", args=[experiment_id]))


@signed_in("POST", takes="message", keeps_answer=False)
def estimate_launch(request: UserRequest, turn_id: UUID) -> HttpResponse:
    end = access.own_turn(request.user, turn_id)

    def planning() -> tuple[ExperimentPlan, Sequence[Tried]]:
        variants, tried = _crossed(end, request.POST)
        return plan_experiment(end.conversation, end.id, variants, read(Launch, request.POST).start), tried

    return render(request, "launch/_estimate.html", forecast(end.conversation, planning))


@signed_in("GET", "POST", takes="message")
def add_variant(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiment = own_experiment(request.user, experiment_id)
    if request.method == "GET":
        context = variant_dialog(request.user, experiment, read(Copying, request.GET).like)
        return render(request, "launch/_variant.html", context)
    variant = _one_more(experiment, request.POST)
    running.add_variants(request, request.user, experiment_id, [variant])
    return HttpResponse(status=204)


@signed_in("POST", takes="message", keeps_answer=False)
def estimate_variant(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiment = own_experiment(request.user, experiment_id)

    def planning() -> tuple[ExperimentPlan, Sequence[Tried]]:
        plan = plan_more(experiment, [_one_more(experiment, request.POST)])
        present = [] if experiment.is_blind else experiment.variants.all()
        tried = [
            Tried(
                f"“{title_of_variant(each.name, each.model)}”",
                each.model,
                setups_in(experiment, each.change, each.usual)[0],
            )
            for each in present
        ]
        return plan, [*tried, Tried("This", plan.variants[0].model, posted_setup(request.POST))]

    return render(request, "launch/_estimate.html", forecast(experiment.conversation, planning))


def _crossed(end: Turn, given: QueryDict) -> tuple[list[NewVariant], list[Tried]]:
    """Each setup on each model."""
    chosen = read(Launch, given)
    if not chosen.models:
        raise Invalid("Add a model.")
    setups = Source.ending_at(end).setups_from(chosen.start)
    variants, tried = [], []
    for number, card in enumerate(cards_in(given, chosen.cards), 1):
        change, label = change_to(card.setup, setups), f"“{card.name}”" if card.name else f"Setup {number}"
        variants += [NewVariant(card.name, model, change) for model in chosen.models]
        tried += [Tried(label, model, card.setup) for model in chosen.models]
    return variants, tried


def _one_more(experiment: Experiment, given: QueryDict) -> NewVariant:
    chosen = read(OneVariant, given)
    if not chosen.chosen:
        raise Invalid("Choose a model.")
    return NewVariant(
        chosen.name.strip(), chosen.chosen, change_to(posted_setup(given), setups_in(experiment))
    )
