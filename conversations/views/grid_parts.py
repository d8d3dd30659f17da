"""What can be done with one column of an experiment, or with one cell."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.tree import experiments
from conversations.core.errors import Conflict
from conversations.core.experiments import NAME_LENGTH
from conversations.core.parts import own_files_of
from conversations.core.vocabulary import Approval
from conversations.forms.grid import CellCommand, VariantName
from conversations.forms.reading import read
from conversations.http.commands import carry_out
from conversations.http.guards import UserRequest, signed_in
from conversations.presenters.files import file_response
from conversations.presenters.grid.cells import calls_seen
from conversations.presenters.grid.variants import whole_setup
from conversations.queries import access
from conversations.queries.experiments import own_experiment
from conversations.queries.grid_values import GridCell, GridColumn
from conversations.queries.grids import cell_as_shown, cell_named
from conversations.rendering.citations import with_sources
from conversations.rendering.workers import render_anywhere
from conversations.views.going import go, see_other
from conversations.views.grid import open_grid


@signed_in("GET")
def variant(request: UserRequest, experiment_id: UUID, variant_id: UUID) -> HttpResponse:
    columns = open_grid(request, experiment_id).columns
    column = _among(columns, variant_id)
    context = {"column": column, "fields": whole_setup(column, columns), "has_others": len(columns) > 1}
    return render(request, "grid/_variant.html", context | {"experiment_id": experiment_id})


@signed_in("GET", "POST")
def rename_variant(request: UserRequest, experiment_id: UUID, variant_id: UUID) -> HttpResponse:
    if request.method == "POST":
        experiments.rename_variant(
            request.user, experiment_id, variant_id, read(VariantName, request.POST).name
        )
        return HttpResponse(status=204)
    column = _among(open_grid(request, experiment_id).columns, variant_id)
    return render(request, "grid/_rename.html", {"column": column, "length": NAME_LENGTH})


@signed_in("GET", "POST")
def remove_variant(request: UserRequest, experiment_id: UUID, variant_id: UUID) -> HttpResponse:
    if request.method == "POST":
        experiments.remove_variant(request.user, experiment_id, variant_id)
        return HttpResponse(status=204)
    column = _among(open_grid(request, experiment_id).columns, variant_id)
    return render(request, "grid/_remove.html", {"column": column})


@signed_in("GET", "POST")
def open_variant(request: UserRequest, experiment_id: UUID, variant_id: UUID) -> HttpResponse:
    """At wherever the column has got to. Posting to it is Go on with this."""
    if request.method == "POST":
        return go(request, lambda: experiments.go_on_with(request.user, experiment_id, variant_id))
    end = _among(open_grid(request, experiment_id).columns, variant_id).end
    return see_other(access.found(end, "That variant has no reply yet.").get_absolute_url())


@signed_in("GET", "POST")
def cell(request: UserRequest, experiment_id: UUID, row: int, cell_key: str) -> HttpResponse:
    """Its text for Copy, or a command. A blind page knows a reply by its key alone."""
    user, named = request.user, partial(_cell, request, experiment_id, cell_key)
    if request.method == "GET":
        text = with_sources(cell_as_shown(own_experiment(user, experiment_id), cell_key).parts)
        shown = render_anywhere(text) if request.GET.get("format") == "html" else text
        return HttpResponse(shown, content_type="text/plain; charset=utf-8")
    match read(CellCommand, request.POST).do:
        case "pick":
            experiments.pick(user, experiment_id, row, cell_key)
        case "unpick":
            # Another tab may have picked another since.
            if named().is_picked:
                experiments.pick(user, experiment_id, row, None)
        case "retry":
            carry_out(request, user, lambda: experiments.retry(user, experiment_id, cell_key))
        case decision:
            if request.GET.get("seen") != calls_seen(named()):
                raise Conflict("That tool call is not waiting for approval.")
            approval = Approval.APPROVED if decision == "approve" else Approval.DENIED
            carry_out(request, user, lambda: experiments.decide(user, experiment_id, cell_key, approval))
    return HttpResponse(status=204)


@signed_in("GET")
def cell_file(
    request: UserRequest, experiment_id: UUID, row: int, cell_key: str, sha256: str
) -> HttpResponse:
    files = own_files_of(_cell(request, experiment_id, cell_key).parts)
    file = next((each for each in files if each.sha256 == sha256), None)
    return file_response(request, access.found(file, "This reply has no such file."))


def _cell(request: UserRequest, experiment_id: UUID, cell_key: str) -> GridCell:
    return cell_named(own_experiment(request.user, experiment_id), cell_key)


def _among(columns: list[GridColumn], variant_id: UUID) -> GridColumn:
    column = next((each for each in columns if each.id == variant_id), None)
    return access.found(column, "This experiment has no such variant.")
