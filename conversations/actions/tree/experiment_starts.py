"""Starts an experiment, or more of its columns. `advance_all` then takes their first steps."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from conversations.actions import limits
from conversations.actions.changes import changing
from conversations.actions.replies.requests import check_prompt_fits
from conversations.actions.setups import checked_for_branch
from conversations.actions.tree.experiments import changing_experiment, name_or_blank
from conversations.core.errors import TooMany
from conversations.core.experiments import NewVariant
from conversations.core.setup_change import stated
from conversations.db.bulk import insert_all
from conversations.models import Conversation, Experiment, ExperimentRow, User, Variant
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.experiment_plans import ExperimentPlan, plan_experiment, plan_more, sure_shortfall
from conversations.queries.experiments import (
    own_experiment,
    turns_to_come,
)
from conversations.queries.setups import change_on


def check_start(
    user: User, last_id: UUID, variants: Sequence[NewVariant], from_id: UUID | None = None
) -> None:
    """Comes before `start`, and outside its transaction, since it weighs the path for each variant."""
    conversation = access.own_turn(user, last_id).conversation
    _check_can_run(
        conversation, plan_experiment(conversation, last_id, _checked(conversation, variants), from_id)
    )


def check_variants(user: User, experiment_id: UUID, variants: Sequence[NewVariant]) -> None:
    """As `check_start`, for `add_variants`."""
    experiment = own_experiment(user, experiment_id)
    _check_can_run(
        experiment.conversation, plan_more(experiment, _checked(experiment.conversation, variants))
    )


def start(
    user: User,
    last_id: UUID,
    variants: Sequence[NewVariant],
    *,
    experiment_id: UUID,
    from_id: UUID | None = None,
    name: str = "",
    is_blind: bool = False,
) -> None:
    """Tries the prompts of the branch that ends at `last_id`. Calls that have no room wait their turn."""
    with changing(user, access.own_turn(user, last_id).conversation_id) as conversation:
        # The same command, sent again after its receipt was forgotten.
        if conversation.experiments.filter(pk=experiment_id).exists():
            return
        plan = plan_experiment(conversation, last_id, _checked(conversation, variants), from_id)
        experiment = conversation.experiments.create(
            id=experiment_id,
            name=name_or_blank(name),
            base_id=plan.base[-1].id if plan.base else None,
            source_id=last_id,
            is_blind=is_blind,
        )
        insert_all(
            [
                ExperimentRow(
                    experiment=experiment,
                    position=position,
                    turn_ids=[str(step.id) for step in call.copied],
                    left_out=[at for at, step in enumerate(call.copied) if step.left_out],
                    pinned_ids=[str(step.id) for step in call.marked if step.pinned or step.fact_id],
                    **ExperimentRow.columns_for(change),
                )
                for position, (call, change) in enumerate(zip(plan.calls, plan.changes, strict=True))
            ]
        )
        _add_columns(experiment, plan)


def add_variants(user: User, experiment_id: UUID, variants: Sequence[NewVariant]) -> None:
    with changing_experiment(user, experiment_id) as experiment:
        _add_columns(experiment, plan_more(experiment, _checked(experiment.conversation, variants)))


def _add_columns(experiment: Experiment, plan: ExperimentPlan) -> None:
    conversation = experiment.conversation
    first = max(experiment.variants.values_list("position", flat=True), default=-1) + 1
    Variant.objects.bulk_create(
        Variant(
            experiment=experiment,
            position=at,
            name=each.name,
            model=each.model,
            **Variant.columns_for(each.setup),
            **Variant.columns_for_usual(stated(conversation.setup)),
        )
        for at, each in enumerate(plan.variants, first)
    )
    limits.check_turn_count(conversation.turn_count + turns_to_come(experiment))


def _check_can_run(conversation: Conversation, plan: ExperimentPlan) -> None:
    if shortfall := sure_shortfall(conversation, plan):
        raise TooMany(f"{shortfall} Try other variants or fewer prompts, or ask an admin.")
    path = [*plan.base, *plan.calls[0].copied]
    above, catalogue = change_on(plan.base).then(plan.changes[0]), Catalogue(conversation.owner)
    for model, own in dict.fromkeys((each.model, each.setup) for each in plan.variants):
        setup = above.then(own).applied_to(conversation.setup)
        check_prompt_fits(setup, path, catalogue.target(model), conversation.owner_id)


def _checked(conversation: Conversation, variants: Sequence[NewVariant]) -> list[NewVariant]:
    return [
        replace(each, name=name_or_blank(each.name), setup=checked_for_branch(conversation, each.setup))
        for each in variants
    ]
