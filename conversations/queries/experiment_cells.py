"""Finds the cell that a command names, without reading the whole grid while it holds its lock."""

from collections.abc import Sequence
from uuid import UUID

from conversations.core.errors import Conflict, Invalid
from conversations.core.experiments import blind_key
from conversations.core.vocabulary import Status
from conversations.models import Cell, Experiment, Turn, Variant
from conversations.models.turns import is_unpruned
from conversations.queries.experiments import last_cell_of, was_answered

CHANGED = "That reply has changed since you saw it. Look at its row again."


def key_of(experiment: Experiment, variant_id: UUID, row: int, reply_id: UUID | None) -> str:
    return blind_key(experiment.seed, "cell", variant_id, row, reply_id)


def blind_form_of(experiment: Experiment, key: str) -> str:
    """Or a grid that was read openly would tell the columns of a blind one."""
    return blind_key(experiment.seed, key)


def is_form_of(experiment: Experiment, given: str, key: str) -> bool:
    return given in (key, blind_form_of(experiment, key))


def blind_order(experiment: Experiment, variants: Sequence[Variant], row: int) -> list[int]:
    """The numbers of the columns, as a row shows them. A new variant leaves the others in their order."""
    return sorted(range(len(variants)), key=lambda at: blind_key(experiment.seed, row, variants[at].id))


def can_be_picked(reply: Turn) -> bool:
    return reply.status == Status.COMPLETE or (reply.status == Status.STOPPED and bool(reply.text))


def reply_to_pick(experiment: Experiment, row: int, which: str | int, *, is_blind: bool) -> Turn:
    """By its cell's key, or by its place in the row."""
    variants = list(experiment.variants.all())
    cells = Cell.objects.filter(is_unpruned("reply__"), variant__in=variants, row=row)
    replies = {cell.variant_id: cell.reply for cell in cells.select_related("reply")}
    if isinstance(which, str):
        keys = ((key_of(experiment, variant_id, row, each.id), each) for variant_id, each in replies.items())
        reply = next((each for key, each in keys if is_form_of(experiment, which, key)), None)
        if reply is None:
            raise Conflict(CHANGED)
    elif 0 <= which < len(variants):
        reply = replies.get(variants[blind_order(experiment, variants, row)[which] if is_blind else which].id)
    else:
        raise Invalid(f"There is no column {which}. This experiment's are 0 to {len(variants) - 1}.")
    if reply is None or not can_be_picked(reply):
        raise Conflict("That cell has no finished reply to pick.")
    return reply


def variant_to_retry(experiment: Experiment, key: str) -> Variant:
    """A column can be retried only at its first cell that has no answer."""
    for variant in experiment.variants.all():
        last = last_cell_of(variant.id)
        if last and not was_answered(last.reply):
            row, reply_id, is_broken = last.cell.row, last.cell.reply_id, last.reply.last.is_finished
        else:
            row, reply_id, is_broken = last.cell.row + 1 if last else 0, None, True
        if is_broken and is_form_of(experiment, key, key_of(experiment, variant.id, row, reply_id)):
            return variant
    raise Conflict("That cell does not need retrying, or has changed since you saw it.")
