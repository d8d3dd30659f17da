"""Takes an experiment's columns down their rows, one call at a time, as a replay goes down its prompts."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from conversations.actions.changes import changing
from conversations.actions.limits import room_for_cells
from conversations.actions.locks import raise_revision, touch_sidebar
from conversations.actions.replies.budget_refusals import HeldForNow
from conversations.actions.tree import branches
from conversations.actions.tree.experiment_rows import forget_copied_messages
from conversations.actions.tree.growth import add_replies, add_written_turn, inherit_marks, inherit_pins
from conversations.actions.tree.places import choose
from conversations.core.errors import Busy, CoppiceError, FailureKind
from conversations.core.experiments import Progress, title_of_variant
from conversations.core.parts import Text
from conversations.core.setup_change import Change, stated
from conversations.core.vocabulary import UNFINISHED, Approval, Role, Status
from conversations.db.bulk import insert_all
from conversations.db.connections import OUTAGE
from conversations.db.prepared import Update, prepared, prepared_update
from conversations.models import Cell, Conversation, ExperimentRow, PruneBatch, Turn, User, Variant
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries.experiment_setups import holding_setup, setup_of, setups_sent
from conversations.queries.experiments import (
    base_of,
    check_has_prompt,
    last_cell_of,
    prompts_of,
    tip_is_continued,
    unfinished_piece_of,
    was_answered,
)
from conversations.queries.paths import steps_to
from conversations.queries.replays import versions_since
from conversations.queries.setups import change_on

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


def branch_name_of(variant: Variant) -> str:
    return title_of_variant(variant.name, variant.model)[:BRANCH_NAME_LENGTH].strip()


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
                return _ask_again(conversation, variant, cell, reply.first)
            return _rest(
                variant, Progress.STOPPED if reply.last.status == Status.STOPPED else Progress.HALTED
            )
    if variant.tip_id != (cell and cell.reply_id) and not variant.must_ask_again:
        # Its latest reply has been pruned.
        return _rest(variant, Progress.STOPPED)
    row = next(iter(_row_at(variant.experiment_id, cell.row + 1 if cell else 0)), None)
    if row is None:
        return _rest(variant, Progress.DONE)
    return _ask(conversation, variant, row, reply.last if reply else None)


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


def _ask(conversation: Conversation, variant: Variant, row: ExperimentRow, above: Turn | None) -> list[Turn]:
    if not room_for_cells(conversation.owner_id):
        return []
    above = above or base_of(variant.experiment)
    said = _copy_prompts(conversation, variant, row, above)
    reply = _add_reply(conversation, variant, said[-1], row.change.then(variant.change))
    if row.pinned_ids:
        inherit_pins([reply], list(conversation.turns.filter(pk__in=row.pinned_ids).order_by("depth")))
    # A later row starts a branch too, if its person has gone on from the column in the chat.
    if said[0].branch_id == said[0].id:
        conversation.labels.create(turn=said[0], name=branch_name_of(variant))
    # The forks above keep their choice, and so does one that its person has made below the column's end.
    end = [above] if above and row.position and not above.chosen_child_id else []
    for parent, child in pairwise([*end, *said, reply]):
        choose(parent.id, child.id)
    if variant.must_ask_again:
        variant.cells.filter(row__gte=row.position).delete()
    turn_ids, follows_id = [str(turn.id) for turn in said], above.id if above else None
    _put(
        variant,
        Cell(reply=reply, variant=variant, row=row.position, turn_ids=turn_ids, follows_id=follows_id),
    )
    if row.text:
        forget_copied_messages(variant.experiment_id)
    return [reply]


def _copy_prompts(
    conversation: Conversation, variant: Variant, row: ExperimentRow, parent: Turn | None
) -> list[Turn]:
    # A column never carries on the branch that it parts from, even if the rest of that has been pruned.
    starts_branch = row.position == 0
    originals = prompts_of(variant.experiment_id, [row])[row.position]
    if row.text and not originals:
        pruned = Turn.objects.filter(pk__in=row.turn_ids).first()
        turn = add_written_turn(conversation, parent, Role.USER, [Text(text=row.text)], copied_from=pruned)
        if pruned is None:
            ExperimentRow.objects.filter(pk=row.pk).update(turn_ids=[str(turn.id)])
        return [turn]
    check_has_prompt(row, originals)
    copies: list[Turn] = []
    for at, original in enumerate(originals):
        parent = add_written_turn(
            conversation,
            parent,
            original.role,
            original.parts,
            copied_from=original,
            starts_branch=starts_branch and not copies,
        )
        if original.pinned or original.fact_id or original.role == Role.NOTE or at in row.left_out:
            inherit_marks(parent, original, left_out=at in row.left_out)
        copies.append(parent)
    return copies


def _ask_again(conversation: Conversation, variant: Variant, cell: Cell, broken: Turn) -> list[Turn]:
    """Unless its person has already got an answer in the chat, from the same model and setup."""
    good = _stand_ins(conversation, variant, broken)
    if good:
        reply = good[-1]
    elif room_for_cells(conversation.owner_id):
        reply = _add_reply(conversation, variant, broken.parent, broken.change)
        inherit_pins([reply], [broken])
        branches.replace_end(broken, reply)
        assert broken.parent_id
        choose(broken.parent_id, reply.id)
    else:
        return []
    variant.cells.filter(row__gte=cell.row).delete()
    cell.reply, cell.is_picked, cell.is_second_try = reply, False, not variant.must_ask_again
    _put(variant, cell)
    return _take_step(conversation, variant) if good else [reply]


def _add_reply(conversation: Conversation, variant: Variant, parent: Turn | None, change: Change) -> Turn:
    change = holding_setup(conversation, variant, parent, change)
    return add_replies(conversation, parent, [variant.model], change=change, is_cell=True)[0]


def _stand_ins(conversation: Conversation, variant: Variant, broken: Turn) -> list[Turn]:
    takes = [take for take in versions_since(broken) if take != broken and _could_stand_in(take, broken)]
    if not takes:
        return []
    # A take in the chat follows the conversation's setup as it was by then.
    own = stated(setup_of(conversation, variant, change_on(steps_to(broken.id))))
    sent = setups_sent([take.id for take in takes])
    return [take for take in takes if take.id in sent and stated(sent[take.id]) == own]


def _could_stand_in(take: Turn, broken: Turn) -> bool:
    is_alike = (take.model, take.setup_change_id) == (broken.model, broken.setup_change_id)
    is_its_own = not (take.written_by_user or take.instruction or take.copied_from_id or take.stop_requested)
    return is_alike and is_its_own and take.status in (Status.COMPLETE, *UNFINISHED)


def _put(variant: Variant, cell: Cell) -> None:
    insert_all([cell])
    variant.tip_id, variant.must_ask_again = cell.reply_id, False
    _move_tip(variant.id, cell.reply_id)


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


@prepared_update
def _move_tip(variant_id: UUID, reply_id: UUID) -> Update:
    return Variant.objects.filter(pk=variant_id), {"tip_id": reply_id, "must_ask_again": False}
