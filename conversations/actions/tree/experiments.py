"""The commands of an experiment that has begun.

A step reads its whole path, so a command that sets many columns running takes none: `advance_all` then takes
each in a transaction of its own. The commands that return `Added` go through `carry_out`.

None but `go_on_with` moves the place at which the conversation opens.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from conversations.actions import limits
from conversations.actions.changes import changing
from conversations.actions.replies import approvals
from conversations.actions.replies.running import stop_replies
from conversations.actions.setups import change_row
from conversations.actions.tree.experiment_calls import branch_name_of
from conversations.actions.tree.experiment_rows import drop_erased_rows, forget_copied_messages
from conversations.actions.tree.experiment_steps import advance, stop_columns
from conversations.actions.tree.growth import Added, arrive
from conversations.core.errors import Conflict, CoppiceError, Invalid
from conversations.core.experiments import NAME_LENGTH, Progress
from conversations.core.setup_change import NO_CHANGE
from conversations.core.vocabulary import Approval, Status
from conversations.models import Cell, Conversation, Experiment, Turn, User, Variant
from conversations.queries import access
from conversations.queries.experiment_cells import reply_to_pick, variant_to_retry
from conversations.queries.experiment_setups import holding_setup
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


def add_message(user: User, experiment_id: UUID, text: str) -> None:
    """A new row. Each column comes to it once it has answered those above."""
    limits.check_text(text, "message")
    if not text.strip():
        raise Invalid("The message is empty.")
    with changing_experiment(user, experiment_id) as experiment:
        row = experiment.rows.create(position=experiment.rows.count(), text=text, stored_values={})
        limits.check_turn_count(experiment.conversation.turn_count + turns_to_come(experiment))
        # One that has broken off stays so, until its person retries it.
        ready = [each for each in experiment.variants.all() if _has_answered(each, row.position - 1)]
        _wake(ready, asks_again=False)


def retry(user: User, experiment_id: UUID, cell_key: str) -> Added:
    """Asks again for a reply that failed, was stopped or was pruned. Its column then goes on."""
    with changing_experiment(user, experiment_id) as experiment:
        variant = variant_to_retry(experiment, cell_key)
        with _discreetly(experiment):
            return Added(replies=advance(experiment.conversation, _wake([variant])))


def resume(user: User, experiment_id: UUID) -> None:
    """Retries every column that has broken off. One that is refused again stays halted, with the reason."""
    with changing_experiment(user, experiment_id) as experiment:
        # An import can bring a row whose prompt had been pruned.
        drop_erased_rows(experiment)
        _wake(list(experiment.variants.all()))


def stop(user: User, experiment_id: UUID) -> None:
    with changing_experiment(user, experiment_id) as experiment:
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
    with changing_experiment(user, experiment_id) as experiment:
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
    with changing_experiment(user, experiment_id) as experiment:
        experiment.name = experiment.name if name is None else name_or_blank(name)
        if is_blind is not None and is_blind != experiment.is_blind:
            experiment.is_blind = is_blind
            picked = Cell.objects.filter(variant__experiment=experiment, is_picked=True)
            picked.update(is_pick_withheld=is_blind)
        experiment.save()


def rename_variant(user: User, experiment_id: UUID, variant_id: UUID, name: str) -> None:
    """Its branch is renamed too, unless its person has given that another name."""
    with changing_experiment(user, experiment_id) as experiment:
        variant = _variant_in(experiment, variant_id)
        was = branch_name_of(variant)
        variant.name = limits.checked_name(name, "variant's name", NAME_LENGTH)
        variant.save(update_fields=["name"])
        tops = [turn_ids[0] for turn_ids in variant.cells.values_list("turn_ids", flat=True)]
        experiment.conversation.labels.filter(turn__in=tops, name=was).update(name=branch_name_of(variant))


def remove_variant(user: User, experiment_id: UUID, variant_id: UUID) -> None:
    """Its branch stays."""
    with changing_experiment(user, experiment_id) as experiment:
        going = experiment.variants.filter(pk=_variant_in(experiment, variant_id).pk)
        if experiment.variants.count() == 1:
            raise Conflict("That is the only variant. Delete the experiment instead.")
        _stop(experiment.conversation, going)
        going.delete()
        forget_copied_messages(experiment.id)


def delete(user: User, experiment_id: UUID) -> None:
    """Its branches stay."""
    with changing_experiment(user, experiment_id) as experiment:
        _stop(experiment.conversation, experiment.variants.all())
        experiment.delete()


def go_on_with(user: User, experiment_id: UUID, variant_id: UUID) -> Added:
    """The conversation opens on the column's end, below which its model and setup hold."""
    with changing_experiment(user, experiment_id) as experiment:
        variant = _variant_in(experiment, variant_id)
        last = last_cell_of(variant.id)
        # A model that has only failed does not hold below its reply.
        if last is None or (last.cell.row == 0 and last.reply.first.status == Status.FAILED):
            raise Conflict("That column has no reply to go on from. Retry it, or wait for one.")
        _hold_setup_below(last.reply.last, variant, experiment.conversation)
        return arrive(experiment.conversation, Added(last.reply.last))


@contextmanager
def changing_experiment(user: User, experiment_id: UUID) -> Iterator[Experiment]:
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


def name_or_blank(name: str) -> str:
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
