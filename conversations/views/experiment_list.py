"""A conversation's experiments: finding one again, renaming and deleting it, and keeping a column."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions import presets
from conversations.actions.tree import experiments
from conversations.core.experiments import NAME_LENGTH, Progress
from conversations.core.setup import Setup
from conversations.forms.launching import NewName, PresetName
from conversations.forms.reading import read
from conversations.forms.seen import Seen, seen_field
from conversations.http.guards import UserRequest, signed_in
from conversations.models.presets import PRESET_NAME_LENGTH
from conversations.presenters.setup_marks import SetupMark
from conversations.queries import access
from conversations.queries.experiments import experiments_of, own_experiment, title_of
from conversations.queries.grids import column_for_preset


@signed_in("GET")
def show(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.own_conversation(request.user, conversation_id)
    context = {"conversation": conversation, "experiments": experiments_of(conversation)}
    return render(request, "launch/_rows.html" if "rows" in request.GET else "launch/_list.html", context)


@signed_in("GET", "POST")
def rename(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiment = own_experiment(request.user, experiment_id)
    stored = {"name": title_of(experiment, list(experiment.variants.all()))}
    if request.method == "GET":
        context = stored | {"seen": seen_field(stored), "length": NAME_LENGTH}
        return render(request, "launch/_rename.html", context)
    posted = read(NewName, request.POST)
    if Seen(posted.seen, stored).edits({"name": posted.name}):
        experiments.change(request.user, experiment_id, name=posted.name)
    return HttpResponse(status=204)


@signed_in("GET", "POST")
def delete(request: UserRequest, experiment_id: UUID) -> HttpResponse:
    experiment = own_experiment(request.user, experiment_id)
    if request.method == "GET":
        variants = list(experiment.variants.all())
        context = {
            "title": title_of(experiment, variants),
            "is_running": any(each.status == Progress.RUNNING for each in variants),
            "unsent": [row.text for row in experiment.rows.all() if row.text and not row.turn_ids],
        }
        return render(request, "launch/_delete.html", context)
    experiments.delete(request.user, experiment_id)
    return HttpResponse(status=204)


@signed_in("GET", "POST")
def save_as_preset(request: UserRequest, experiment_id: UUID, variant_id: UUID) -> HttpResponse:
    column = column_for_preset(own_experiment(request.user, experiment_id), variant_id)
    if request.method == "GET":
        taken = set(request.user.presets.values_list("name", flat=True))
        context = {
            "column": column,
            "name": (column.title if column.name in taken else column.name)[:PRESET_NAME_LENGTH],
            "length": PRESET_NAME_LENGTH,
            "settings": SetupMark.between(Setup(system_prompt=column.setup.system_prompt), column.setup),
            "has_presets": bool(taken),
        }
        return render(request, "launch/_preset.html", context)
    posted = read(PresetName, request.POST)
    preset = presets.keep_as_preset(
        request.user, posted.name, column.model, column.setup, replace=posted.replace
    )
    return render(request, "launch/_preset_saved.html", {"preset": preset})
