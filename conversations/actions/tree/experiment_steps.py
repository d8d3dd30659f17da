"""Takes an experiment's columns down their rows, one call at a time, as a replay goes down its prompts."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from conversations.actions.changes import changing
from conversations.actions.limits import room_for_cells
from conversations.actions.locks import raise_revision, touch_sidebar
from conversations.actions.replies.budget_refusals import HeldForNow
from conversations.actions.tree.experiment_calls import ask, ask_again, take_over_a_good_take
from conversations.core.errors import Busy, CoppiceError, FailureKind
from conversations.core.experiments import Progress
from conversations.core.vocabulary import UNFINISHED, Approval, Status
from conversations.db.connections import OUTAGE
from conversations.db.prepared import prepared
from conversations.models import Cell, Conversation, ExperimentRow, PruneBatch, Turn, User, Variant
from conversations.queries.experiments import (
    last_cell_of,
    tip_is_continued,
    unfinished_piece_of,
    was_answered,
)

logger = logging.getLogger(__name__)


def advance_all(start: Callable[[list[Turn]], None], experiment_id: UUID | None = None) -> None:
    """Takes the next step of every column whose reply has ended, the one that has waited longest first.

    Each is a transaction of its own, whose reply goes to `start` at once, so no column waits for the rest.
    With `experiment_id`, only its columns.
    """
    held_up: set[int] = set()
    for variant_id, its_experiment, conversation_id, owner_id, needs_room, is_continued in _due_columns():
        if experiment_id not in (None, its_experiment):
            continue
        # A column that must wait takes no lock, and tells no page.
        if needs_room and (owner_id in held_up or not room_for_cells(owner_id)):
            held_up.add(owner_id)
            continue
        if is_continued and unfinished_piece_of(variant_id):
            continue
        try:
            with changing(_user(owner_id)[0], conversation_id) as conversation:
                # Another process may have taken this step while this one waited for the lock.
                started = [
                    reply for each in _if_running(variant_id) for reply in _take_step(conversation, each)
                ]
        except HeldForNow:
            held_up.add(owner_id)
        except Busy:
            continue
        except OUTAGE:
            raise
        except Exception as error:
            with transaction.atomic():
                touch_sidebar(owner_id)
                raise_revision(conversation_id)
                _halt(variant_id, error)
        else:
            start(started)


def advance(conversation: Conversation, variants: Iterable[Variant]) -> list[Turn]:
    """The conversation must be `changing`. A call that is refused raises, unless it can wait its turn."""
    started = []
    for variant in variants:
        with suppress(HeldForNow), _undone_on_refusal(conversation):
            started += _take_step(conversation, variant)
    return started


def stop_columns(variants: QuerySet[Variant]) -> None:
    variants.filter(status=Progress.RUNNING).update(status=Progress.STOPPED, must_ask_again=False)


def stop_pruned_columns(batch: PruneBatch) -> None:
    """Even one that only waits for room, which would otherwise ask again for what was pruned."""
    stop_columns(
        Variant.objects.filter(pk__in=Cell.objects.filter(reply__prune_batch=batch).values("variant"))
    )


@contextmanager
def _undone_on_refusal(conversation: Conversation) -> Iterator[None]:
    """Its counts are saved later, so they must go back with the rows."""
    before = vars(conversation) | {"unindexed_turns": list(conversation.unindexed_turns)}
    try:
        with transaction.atomic():
            yield
    except CoppiceError:
        vars(conversation).update(before)
        raise


def _take_step(conversation: Conversation, variant: Variant) -> list[Turn]:
    cell, reply = last_cell_of(variant.id) or (None, None)
    if cell and reply:
        if not reply.last.is_finished:
            return []
        if not was_answered(reply):
            if variant.must_ask_again or (_was_cut_off(reply.first) and not cell.is_second_try):
                if take_over_a_good_take(conversation, variant, cell, reply.first):
                    return _take_step(conversation, variant)
                return ask_again(conversation, variant, cell, reply.first)
            return _rest(
                variant, Progress.STOPPED if reply.last.status == Status.STOPPED else Progress.HALTED
            )
    if variant.tip_id != (cell and cell.reply_id) and not variant.must_ask_again:
        # Its latest reply has been pruned.
        return _rest(variant, Progress.STOPPED)
    row = next(iter(_row_at(variant.experiment_id, cell.row + 1 if cell else 0)), None)
    if row is None:
        return _rest(variant, Progress.DONE)
    return ask(conversation, variant, row, reply.last if reply else None)


def _was_cut_off(reply: Turn) -> bool:
    """By a restart. One that had begun a tool call that writes is left to its person."""
    return reply.error_kind == FailureKind.INTERRUPTED and Approval.STARTED not in reply.approvals.values()


def _halt(variant_id: UUID, cause: Exception) -> None:
    """A fault too, or one column would hold up all the others for ever."""
    if not isinstance(cause, CoppiceError):
        logger.error("An experiment's step failed", exc_info=cause, extra={"variant": variant_id})
        cause = CoppiceError("Coppice hit a fault. The server's log has details.")
    running = Variant.objects.filter(pk=variant_id, status=Progress.RUNNING)
    running.update(status=Progress.HALTED, error=str(cause), must_ask_again=False)


def _rest(variant: Variant, status: Progress) -> list[Turn]:
    Variant.objects.filter(pk=variant.pk).update(status=status, must_ask_again=False)
    return []


@prepared
def _due_columns() -> QuerySet[Variant, tuple[UUID, UUID, UUID, int, bool, bool]]:
    tip = Turn.objects.filter(pk=OuterRef("tip_id"))
    rows = ExperimentRow.objects.filter(experiment=OuterRef("variant__experiment"))
    is_last = ~Exists(rows.filter(position__gt=OuterRef("row")))
    # A column's last step only says that it has ended, which must not wait for room.
    has_ended = Cell.objects.filter(~Q(reply__status=Status.COMPLETE) | is_last, reply=OuterRef("tip_id"))
    due = Variant.objects.filter(~Exists(tip.filter(status__in=UNFINISHED)), status=Progress.RUNNING)
    return (
        due.annotate(since=Subquery(tip.values("finished_at")), is_continued=tip_is_continued())
        .annotate(needs_room=Q(must_ask_again=True) | Q(~Exists(has_ended)))
        .order_by(F("since").asc(nulls_first=True), "position")
        .values_list(
            "pk",
            "experiment",
            "experiment__conversation",
            "experiment__conversation__owner",
            "needs_room",
            "is_continued",
        )
    )


@prepared
def _user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


@prepared
def _if_running(variant_id: UUID) -> QuerySet[Variant]:
    return Variant.objects.filter(pk=variant_id, status=Progress.RUNNING)


@prepared
def _row_at(experiment_id: UUID, position: int) -> QuerySet[ExperimentRow]:
    return ExperimentRow.objects.filter(experiment=experiment_id, position=position)
