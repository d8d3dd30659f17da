"""The commands of an experiment.

A step reads its whole path, so a command that sets many columns running takes none: `advance_all` then takes
each in a transaction of its own. The commands that return `Added` go through `carry_out`.

None but `go_on_with` moves the place at which the conversation opens.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from conversations.actions import limits
from conversations.actions.changes import changing
from conversations.actions.replies import approvals
from conversations.actions.replies.requests import check_prompt_fits
from conversations.actions.replies.running import stop_replies
from conversations.actions.setups import change_row, checked_for_branch
from conversations.actions.tree.experiment_rows import drop_erased_rows, forget_copied_messages
from conversations.actions.tree.experiment_steps import advance, branch_name_of, stop_columns
from conversations.actions.tree.growth import Added, arrive
from conversations.core.errors import Conflict, CoppiceError, Invalid, TooMany
from conversations.core.experiments import NAME_LENGTH, NewVariant, Progress
from conversations.core.setup_change import NO_CHANGE
from conversations.core.vocabulary import Approval
from conversations.db.bulk import insert_all
from conversations.models import Cell, Conversation, Experiment, ExperimentRow, Turn, User, Variant
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.experiment_cells import reply_to_pick, variant_to_retry
from conversations.queries.experiment_plans import ExperimentPlan, plan_experiment, plan_more, sure_shortfall
from conversations.queries.experiment_setups import holding_setup, stated
from conversations.queries.experiments import (
    last_cell_of,
    own_experiment,
    turns_to_come,
    unfinished_piece_of,
    was_answered,
)
from conversations.queries.grid_blinding import WITHHELD
from conversations.queries.grids import cell_named
from conversations.queries.paths import has_children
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
            name=_name_or_blank(name),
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
    with _changing(user, experiment_id) as experiment:
        _add_columns(experiment, plan_more(experiment, _checked(experiment.conversation, variants)))


def add_message(user: User, experiment_id: UUID, text: str) -> None:
    """A new row. Each column comes to it once it has answered those above."""
    limits.check_text(text, "message")
    if not text.strip():
        raise Invalid("The message is empty.")
    with _changing(user, experiment_id) as experiment:
        row = experiment.rows.create(position=experiment.rows.count(), text=text, stored_values={})
        limits.check_turn_count(experiment.conversation.turn_count + turns_to_come(experiment))
        # One that has broken off stays so, until its person retries it.
        ready = [each for each in experiment.variants.all() if _has_answered(each, row.position - 1)]
        _wake(ready, asks_again=False)


def retry(user: User, experiment_id: UUID, cell_key: str) -> Added:
    """Asks again for a reply that failed, was stopped or was pruned. Its column then goes on."""
    with _changing(user, experiment_id) as experiment:
        variant = variant_to_retry(experiment, cell_key)
        with _discreetly(experiment):
            return Added(replies=advance(experiment.conversation, _wake([variant])))


def resume(user: User, experiment_id: UUID) -> None:
    """Retries every column that has broken off. One that is refused again stays halted, with the reason."""
    with _changing(user, experiment_id) as experiment:
        # An import can bring a row whose prompt had been pruned.
        drop_erased_rows(experiment)
        _wake(list(experiment.variants.all()))


def stop(user: User, experiment_id: UUID) -> None:
    with _changing(user, experiment_id) as experiment:
        _stop(experiment.conversation, experiment.variants.all())


def decide(user: User, experiment_id: UUID, cell_key: str, approval: Approval) -> Added:
    """Decides all the tool calls that a cell waits on, which a blind page cannot name by their reply."""
    live = cell_named(own_experiment(user, experiment_id), cell_key).live
    if live is None:
        raise Conflict("That tool call is not waiting for approval.")
    return approvals.decide(user, live.id, None, approval)


def pick(
    user: User, experiment_id: UUID, row: int, which: str | int | None, *, blind: bool | None = None
) -> None:
    """`which` is a cell's key, its place in the row, or None for no pick.

    A place is counted in the order that its asker saw, which is blind or not as `blind` says, or else as now.
    """
    with _changing(user, experiment_id) as experiment:
        count = experiment.rows.count()
        if not 0 <= row < count:
            raise Invalid(f"There is no row {row}. This experiment's are 0 to {count - 1}.")
        in_row = Cell.objects.filter(variant__experiment=experiment, row=row)
        if which is None:
            in_row.filter(is_pick_withheld=False).update(is_picked=False)
        else:
            in_row.update(is_picked=False, is_pick_withheld=False)
            is_blind = experiment.is_blind if blind is None else blind
            in_row.filter(reply=reply_to_pick(experiment, row, which, is_blind=is_blind)).update(
                is_picked=True
            )


def change(user: User, experiment_id: UUID, *, name: str | None = None, is_blind: bool | None = None) -> None:
    """A blank name gives way to one that says what is compared."""
    with _changing(user, experiment_id) as experiment:
        experiment.name = experiment.name if name is None else _name_or_blank(name)
        if is_blind is not None and is_blind != experiment.is_blind:
            experiment.is_blind = is_blind
            picked = Cell.objects.filter(variant__experiment=experiment, is_picked=True)
            picked.update(is_pick_withheld=is_blind)
        experiment.save()


def rename_variant(user: User, experiment_id: UUID, variant_id: UUID, name: str) -> None:
    """Its branch is renamed too, unless its person has given that another name."""
    with _changing(user, experiment_id) as experiment:
        variant = _variant_in(experiment, variant_id)
        was = branch_name_of(variant)
        variant.name = limits.checked_name(name, "variant's name", NAME_LENGTH)
        variant.save(update_fields=["name"])
        tops = [turn_ids[0] for turn_ids in variant.cells.values_list("turn_ids", flat=True)]
        experiment.conversation.labels.filter(turn__in=tops, name=was).update(name=branch_name_of(variant))


def remove_variant(user: User, experiment_id: UUID, variant_id: UUID) -> None:
    """Its branch stays."""
    with _changing(user, experiment_id) as experiment:
        going = experiment.variants.filter(pk=_variant_in(experiment, variant_id).pk)
        if experiment.variants.count() == 1:
            raise Conflict("That is the only variant. Delete the experiment instead.")
        _stop(experiment.conversation, going)
        going.delete()
        forget_copied_messages(experiment.id)


def delete(user: User, experiment_id: UUID) -> None:
    """Its branches stay."""
    with _changing(user, experiment_id) as experiment:
        _stop(experiment.conversation, experiment.variants.all())
        experiment.delete()


def go_on_with(user: User, experiment_id: UUID, variant_id: UUID) -> Added:
    """The conversation opens on the column's end, below which its model and setup hold."""
    with _changing(user, experiment_id) as experiment:
        variant = _variant_in(experiment, variant_id)
        last = last_cell_of(variant.id)
        if last is None:
            raise Conflict("That column has no reply to go on from.")
        _hold_setup_below(last.reply.last, variant, experiment.conversation)
        return arrive(experiment.conversation, Added(last.reply.last))


@contextmanager
def _changing(user: User, experiment_id: UUID) -> Iterator[Experiment]:
    with changing(user, own_experiment(user, experiment_id).conversation_id) as conversation:
        experiment = own_experiment(user, experiment_id)
        experiment.conversation = conversation
        yield experiment


@contextmanager
def _discreetly(experiment: Experiment) -> Iterator[None]:
    try:
        yield
    except CoppiceError as error:
        if experiment.is_blind:
            raise Conflict(WITHHELD) from error
        raise


def _hold_setup_below(end: Turn, variant: Variant, conversation: Conversation) -> None:
    """The conversation's may have changed since. Turns that are already below were sent what they were."""
    held = holding_setup(conversation, variant, end, NO_CHANGE)
    if held and not has_children(end.id):
        change = change_row(conversation, end.change.then(held))
        Turn.objects.filter(pk=end.id).update(setup_change=change, revision=conversation.revision)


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
        replace(each, name=_name_or_blank(each.name), setup=checked_for_branch(conversation, each.setup))
        for each in variants
    ]


def _name_or_blank(name: str) -> str:
    return limits.checked_name(name, "name", NAME_LENGTH) if name.strip() else ""


def _has_answered(variant: Variant, row: int) -> bool:
    last = last_cell_of(variant.id)
    return last is not None and last.cell.row == row and was_answered(last.reply)


def _wake(variants: list[Variant], *, asks_again: bool = True) -> list[Variant]:
    resting = [each for each in variants if each.status != Progress.RUNNING]
    for variant in resting:
        variant.status, variant.must_ask_again, variant.error = Progress.RUNNING, asks_again, ""
    Variant.objects.bulk_update(resting, ["status", "must_ask_again", "error"])
    return resting


def _stop(conversation: Conversation, variants: QuerySet[Variant]) -> None:
    stop_columns(variants)
    live = [piece.id for variant in variants if (piece := unfinished_piece_of(variant.id))]
    stop_replies(Turn.objects.filter(pk__in=live), conversation.revision)


def _variant_in(experiment: Experiment, variant_id: UUID) -> Variant:
    return access.found(
        experiment.variants.filter(pk=variant_id).first(), "This experiment has no such variant."
    )
