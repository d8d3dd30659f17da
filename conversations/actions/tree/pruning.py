"""Moves turns to the trash, and back."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.utils import timezone

from conversations.actions import jobs, limits, shares
from conversations.actions.changes import holding_still, reshaping
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_conversation
from conversations.actions.replies.running import stop_replies
from conversations.actions.tree import labels, replays
from conversations.actions.tree.unmarking import show_for_good
from conversations.core.batches import MOST_ROWS, batches, is_light
from conversations.core.errors import Conflict
from conversations.db.bulk import update_all
from conversations.models import Conversation, Job, PruneBatch, Turn, User
from conversations.models.turns import TurnQuerySet
from conversations.queries import access
from conversations.queries.paths import has_more_below
from conversations.queries.pruning import (
    Reshaping,
    links_of,
    turns_below,
    turns_off_path,
    with_restored,
    without,
)
from conversations.queries.trash import Trashed, trashed_prune

_Stage = PruneBatch.Stage


def prune(user: User, conversation_id: UUID, turn_ids: Sequence[UUID]) -> Trashed:
    return _move_to_trash(user, conversation_id, {"tops": list(map(str, turn_ids))})


def keep_only_path(user: User, turn_id: UUID) -> Trashed:
    """Prunes all that is not on the path from the root down to this turn."""
    return _move_to_trash(user, access.own_turn(user, turn_id).conversation_id, {"keep": str(turn_id)})


def restore(user: User, turn_id: UUID) -> Turn:
    """Brings back all that was pruned with this turn, and any later prune that it would hang from."""
    seen = access.own_turn_even_if_pruned(user, turn_id)
    plan = _plan_restore(seen)
    with holding_still(user, seen.conversation_id) as conversation:
        turn = access.own_turn_even_if_pruned(user, turn_id)
        if plan is None or conversation.shape != seen.conversation.shape:
            plan = _plan_restore(turn)
        if plan:
            _bring_back(conversation, *plan)
        return access.own_turn(user, turn_id)


def _move_to_trash(user: User, conversation_id: UUID, choice: dict[str, object]) -> Trashed:
    with holding_still(user, conversation_id) as conversation:
        batch = conversation.prune_batches.create(stage=_Stage.MARKING)
        state = choice | {"batch": batch.pk}
        job = Job(kind=jobs.Kind.PRUNE, owner_id=user.pk, conversation_id=conversation.id, state=state)
        if _is_small(conversation, job):
            jobs.do_at_once(job)
            return trashed_prune(batch.pk)
        jobs.do_after_commit(job)
    return trashed_prune(batch.pk)


def _going(conversation: Conversation, job: Job) -> TurnQuerySet:
    if "keep" in job.state:
        return turns_off_path(conversation, UUID(job.state["keep"]))
    return turns_below(conversation, list(map(UUID, job.state["tops"])))


def _is_small(conversation: Conversation, job: Job) -> bool:
    going = _going(conversation, job)
    if "keep" in job.state:
        if access.turn_in(conversation, UUID(job.state["keep"])).depth + 1 == conversation.turn_count:
            raise Conflict("There is nothing to prune: this path is the whole conversation.")
        is_many = conversation.last_sequence > MOST_ROWS
    else:
        is_many = has_more_below(Turn.objects.filter(pk__in=job.state["tops"]), MOST_ROWS)
    return not is_many and is_light(sum(going.values_list("tokens", flat=True)))


def prune_in_steps(run: Run) -> None:
    """The conversation is busy, so what is read here stays true."""
    batch = PruneBatch.objects.select_related("conversation").get(pk=run.state["batch"])
    conversation = batch.conversation
    turns = _going(conversation, run.job)
    going, marked = links_of(turns), set(batch.turns.values_list("pk", flat=True))
    for some in batches((link for link in going if link.id not in marked), lambda link: link.tokens):
        with run.step():
            lock_conversation(conversation.id)
            Turn.objects.filter(pk__in=[link.id for link in some]).update(prune_batch=batch)
    change = without(conversation, going)
    # A fork can turn to a child that stays at any time. Only one that loses them all must wait for the end.
    for forks in batches([fork for fork, child in change.choices.items() if fork and child]):
        with run.step():
            lock_conversation(conversation.id)
            _choose(conversation, {fork: change.choices.pop(fork) for fork in forks})
    moves, narrowed = labels.moves_out_of(batch), shares.narrowed_by(batch, [link.sequence for link in going])
    with run.step(), reshaping(conversation.owner_id, conversation.id) as conversation:
        batch.stage, batch.created_at = _Stage.TRASHED, timezone.now()
        batch.moved_labels = labels.move(moves)
        batch.save()
        _apply(conversation, change)
        shares.store_narrowed(narrowed)
        replays.move_out_of(batch)
        stop_replies(batch.turns.all(), conversation.revision)
        conversation.is_busy = False
        run.end()


def _plan_restore(turn: Turn) -> tuple[list[PruneBatch], Reshaping] | None:
    batch = turn.prune_batch if turn.is_in_trash else None
    return with_restored(turn.conversation, batch) if batch else None


def _bring_back(conversation: Conversation, restored: list[PruneBatch], change: Reshaping) -> None:
    limits.check_turn_count(conversation.turn_count + change.turn_change)
    with reshaping(conversation.owner_id, conversation.id) as conversation:
        # Latest first, as a label may have been moved up by each in turn.
        for batch in sorted(restored, key=lambda batch: -batch.pk):
            show_for_good(batch)
            labels.move_back_into(batch)
        _apply(conversation, change)


def _apply(conversation: Conversation, change: Reshaping) -> None:
    conversation.turn_count += change.turn_change
    conversation.branch_count += change.branch_change
    _choose(conversation, change.choices)


def _choose(conversation: Conversation, choices: Mapping[UUID | None, UUID | None]) -> None:
    conversation.chosen_root_id = choices.get(None, conversation.chosen_root_id)
    update_all(Turn, "chosen_child_id", {fork: child for fork, child in choices.items() if fork})
