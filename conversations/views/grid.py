"""An experiment's page, and the commands that are about all of it. The socket shows what they change."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from conversations.actions.tree import experiments
from conversations.core.errors import Conflict, Invalid
from conversations.forms.grid import ToAll
from conversations.forms.reading import read
from conversations.http import experiments as running
from conversations.http.downloads import download_of
from conversations.http.guards import UserRequest, is_fragment, signed_in
from conversations.presenters.experiment_csv import csv_name, write_csv
from conversations.presenters.grid.page import GridPage
from conversations.presenters.grid.variants import result_of
from conversations.queries.experiments import own_experiment
from conversations.queries.grid_values import Grid
from conversations.queries.grids import grid_of
from conversations.views.chat import around_the_thread


@signed_in("GET", "HEAD")
def page(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    grid = grid_of(own_experiment(request.user, experiment_id))
    context = {"grid": grid, "conversation": grid.conversation, "regions": GridPage(grid).fresh()}
    if is_fragment(request):
        return render(request, "grid/_visit.html", context)
    return render(request, "grid/page.html", context | around_the_thread(request))


@signed_in("POST", takes="message")
def message(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    sent = read(ToAll, request.POST)
    if sent.files:
        raise Invalid("A message to every variant can hold only text. Remove its files, and send it again.")
    running.add_message(request, request.user, experiment_id, sent.text)
    return HttpResponse(status=204)


@signed_in("POST")
def stop(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiments.stop(request.user, experiment_id)
    return HttpResponse(status=204)


@signed_in("POST")
def resume(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    running.resume(request, request.user, experiment_id)
    return HttpResponse(status=204)


@signed_in("POST")
def judge_blind(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiments.change(request.user, experiment_id, is_blind=True)
    return HttpResponse(status=204)


@signed_in("GET", "POST")
def result(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    """Posting to it ends blind judging."""
    if request.method == "POST":
        experiments.change(request.user, experiment_id, is_blind=False)
    return render(request, "grid/_result.html", result_of(open_grid(request, experiment_id)))


@signed_in("GET")
def csv(request: UserRequest, experiment_id: UUID) -> HttpResponseBase:
    grid = grid_of(own_experiment(request.user, experiment_id))
    return download_of(csv_name(grid), partial(write_csv, grid))


def open_grid(request: UserRequest, experiment_id: UUID) -> Grid:
    grid = grid_of(own_experiment(request.user, experiment_id))
    if grid.is_blind:
        raise Conflict("This experiment is being judged blind. Reveal it first.")
    return grid
