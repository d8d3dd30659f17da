"""The dialogs that start an experiment and add a variant, and what they say before anything is spent."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.utils.text import get_text_list

from conversations.core.errors import CoppiceError
from conversations.core.experiments import NAME_LENGTH
from conversations.core.setup import Setup
from conversations.core.setup_change import SETUP_FIELDS, Change
from conversations.models import Conversation, Experiment, Turn, User
from conversations.presenters.model_picker import label_of, model_picker
from conversations.presenters.setup_form import setup_form
from conversations.presenters.setup_marks import LABELS
from conversations.queries.catalogue import Catalogue
from conversations.queries.experiment_plans import ExperimentPlan, estimate_experiment, sure_shortfall
from conversations.queries.grids import grid_of
from conversations.queries.launching import Source, setups_in, value_in
from conversations.queries.paths import model_of_branch, path_to

# Those that a model may not take.
_SWITCHES = ("temperature", "reasoning_effort", "tools")


class Tried(NamedTuple):
    """A variant, for telling whether another is the same."""

    label: str
    model: str
    setup: Setup | Change


def launch_dialog(user: User, end: Turn, start_id: UUID | None, picked: str) -> dict[str, Any]:
    source, catalogue = Source.ending_at(end), Catalogue(user)
    previews = dict(path_to(end.id).values_list("id", "preview"))
    model = picked or model_of_branch(end.conversation, source.path)
    model = model if catalogue.has(model) else catalogue.working_model()
    setups = source.setups_from(None)
    fields = setup_form(user, setups[-1], "", base=end.conversation.setup)
    return {
        "end": end,
        "prompts": [(call.copied[0].id, previews[call.copied[-1].id]) for call in source.calls],
        "start": source.calls[source.row_of(start_id)].copied[0].id,
        "models": json.dumps([model] if model else []),
        "picker": model_picker(catalogue, model),
        "fields": replace(fields, presets=[]).under("card-KEY-"),
        "presets": fields.presets,
        "setup_varies": any(each != setups[-1] for each in setups),
        "most": settings.MAX_VARIANTS,
        "name_length": NAME_LENGTH,
    }


def variant_dialog(user: User, experiment: Experiment, like_id: UUID | None) -> dict[str, Any]:
    """A blind grid has no columns to show, so the variant then starts from the branch's own setup."""
    grid = grid_of(experiment)
    leader = max(reversed(grid.columns), key=lambda each: each.picks, default=None)
    like = next((each for each in grid.columns if each.id == like_id), leader)
    setup = like.setup if like else setups_in(experiment)[-1]
    shown: set[str] = {*SETUP_FIELDS}
    return {
        "grid": grid,
        "like": like,
        "copies": [(each, each.setup.model_dump_json(include=shown)) for each in grid.columns],
        "picker": model_picker(Catalogue(user), like.model if like else experiment.conversation.model),
        "fields": setup_form(user, setup, ""),
        "most": settings.MAX_VARIANTS,
        "name_length": NAME_LENGTH,
    }


def forecast(
    conversation: Conversation, planning: Callable[[], tuple[ExperimentPlan, Sequence[Tried]]]
) -> dict[str, Any]:
    """The context of `launch/_estimate.html`. What is wrong with a dialog must not close it."""
    try:
        plan, tried = planning()
        estimate, refusal = estimate_experiment(conversation, plan), sure_shortfall(conversation, plan)
    except CoppiceError as error:
        return {"refusal": str(error)}
    catalogue = Catalogue(conversation.owner)
    return {
        "estimate": estimate,
        "refusal": refusal,
        "is_partly_priced": any(each.cost is not None for each in estimate.variants),
        "unpriced": get_text_list([label_of(catalogue, name) for name in estimate.unpriced], "and"),
        "twins": list(dict.fromkeys(_twins(catalogue, tried, len(tried) - len(plan.variants)))),
    }


def _twins(catalogue: Catalogue, tried: Sequence[Tried], first_new: int) -> Iterator[str]:
    for at, new in enumerate(tried[first_new:], first_new):
        capabilities = catalogue.capabilities(new.model)
        ignored = {name for name in _SWITCHES if not getattr(capabilities, name)}
        for old in (each for each in tried[:at] if each.model == new.model):
            apart = [name for name in SETUP_FIELDS if value_in(old.setup, name) != value_in(new.setup, name)]
            if not apart:
                yield f"{new.label} is the same as {old.label}, so their replies will differ only by chance."
                break
            if ignored.issuperset(apart):
                what, model = (
                    get_text_list([LABELS[name] for name in apart], "or"),
                    label_of(catalogue, new.model),
                )
                yield f"{new.label} is the same as {old.label} on {model}, which takes no {what}."
                break
