"""Moves turns to the trash, and back."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone

from conversations.actions import jobs, limits, shares
from conversations.actions.changes import holding_still, reshaping
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_conversation
from conversations.actions.replies.running import stop_replies
from conversations.actions.tree import labels, replays
from conversations.actions.tree.experiment_steps import stop_pruned_columns
from conversations.actions.tree.unmarking import show_for_good
from conversations.core.batches import MOST_ROWS, batches, is_light
from conversations.core.errors import Conflict
from conversations.db.bulk import update_all
from conversations.models import Conversation, Job, PruneBatch, Turn, User
from conversations.models.turns import TurnQuerySet
from conversations.queries import access
from conversations.queries.branches import end_of, labels_of
from conversations.queries.paths import has_more_below
from conversations.queries.pruning import (
    Restoring,
    branches_lost,
    fingerprint_of,
    links_of,
    turns_below,
    turns_off_path,
    with_restored,
)
from conversations.queries.trash import Trashed, trashed_prune

_Stage = PruneBatch.Stage
Choice = dict[str, Any]


def prune(user: User, conversation_id: UUID, turn_ids: Sequence[UUID], *, seen: str = "") -> Trashed:
    """With `seen`, the fingerprint of what its asker was told would go, it takes just that or nothing."""
    return _move_to_trash(user, conversation_id, lambda: {"tops": list(map(str, turn_ids))}, seen)


def keep_only_path(user: User, turn_id: UUID, *, whole: bool = False, seen: str = "") -> Trashed:
    """Prunes all that is not on the path down to this turn, or with `whole`, to the end of its branch."""

    def choose() -> Choice:
        return {"keep": str(end_of(access.own_turn(user, turn_id)).id if whole else turn_id)}

    return _move_to_trash(user, access.own_turn(user, turn_id).conversation_id, choose, seen)


def restore(user: User, turn_id: UUID) -> Turn:
    """Brings back all that was pruned with this turn, and any later prune that it would hang from."""
    seen = access.own_turn_even_if_pruned(user, turn_id)
    plan = _plan_restore(seen)
    with holding_still(user, seen.conversation_id) as conversation:
        turn = access.own_turn_even_if_pruned(user, turn_id)
        if plan is None or conversation.revision != seen.conversation.revision:
            plan = _plan_restore(turn)
        if plan:
            _bring_back(conversation, plan)
        return access.own_turn(user, turn_id)


def _move_to_trash(user: User, conversation_id: UUID, choose: Callable[[], Choice], seen: str) -> Trashed:
    checked = access.own_conversation(user, conversation_id)
    _check_unchanged(checked, choose(), seen)
    with holding_still(user, conversation_id) as conversation:
        choice = choose()
        if conversation.revision != checked.revision:
            _check_unchanged(conversation, choice, seen)
        batch = conversation.prune_batches.create(stage=_Stage.MARKING)
        state = choice | {"batch": batch.pk}
        job = Job(kind=jobs.Kind.PRUNE, owner_id=user.pk, conversation_id=conversation.id, state=state)
        if _is_small(conversation, job):
            jobs.do_at_once(job)
            return trashed_prune(batch.pk)
        jobs.do_after_commit(job)
    return trashed_prune(batch.pk)


def _check_unchanged(conversation: Conversation, choice: Choice, seen: str) -> None:
    if seen and fingerprint_of(links_of(_going(conversation, choice)), labels_of(conversation)) != seen:
        raise Conflict("What would go has changed since you were asked. Nothing was pruned.")


def _going(conversation: Conversation, choice: Choice) -> TurnQuerySet:
    if "keep" in choice:
        return turns_off_path(conversation, UUID(choice["keep"]))
    return turns_below(conversation, list(map(UUID, choice["tops"])))


def _is_small(conversation: Conversation, job: Job) -> bool:
    going = _going(conversation, job.state)
    if "keep" in job.state:
        if access.turn_in(conversation, UUID(job.state["keep"])).depth + 1 == conversation.turn_count:
            raise Conflict("There is nothing to prune: this branch is the whole conversation.")
        is_many = conversation.last_sequence > MOST_ROWS
    else:
        is_many = has_more_below(Turn.objects.filter(pk__in=job.state["tops"]), MOST_ROWS)
    return not is_many and is_light(sum(going.values_list("tokens", flat=True)))


def prune_in_steps(run: Run) -> None:
    """The conversation is busy, so what is read here stays true."""
    batch = PruneBatch.objects.select_related("conversation").get(pk=run.state["batch"])
    conversation = batch.conversation
    turns = _going(conversation, run.state)
    going, marked = links_of(turns), set(batch.turns.values_list("pk", flat=True))
    for some in batches((link for link in going if link.id not in marked), lambda link: link.tokens):
        with run.step():
            lock_conversation(conversation.id)
            Turn.objects.filter(pk__in=[link.id for link in some]).update(prune_batch=batch)
    ends_lost, lost = branches_lost(conversation, going)
    moves = labels.moves_for(batch, keeps_one_path="keep" in run.state)
    narrowed = shares.narrowed_by(batch, [link.sequence for link in going])
    with run.step(), reshaping(conversation.owner_id, conversation.id) as conversation:
        batch.stage, batch.created_at = _Stage.TRASHED, timezone.now()
        batch.moved_labels = labels.move(moves)
        batch.save()
        conversation.turn_count -= len(going)
        conversation.branch_count -= ends_lost
        conversation.branches_without_takes -= lost
        shares.store_narrowed(narrowed)
        replays.move_out_of(batch)
        stop_pruned_columns(batch)
        stop_replies(batch.turns.all(), conversation.revision)
        conversation.is_busy = False
        run.end()


def _plan_restore(turn: Turn) -> Restoring | None:
    return with_restored(turn.prune_batch) if turn.prune_batch and turn.is_in_trash else None


def _bring_back(conversation: Conversation, plan: Restoring) -> None:
    limits.check_turn_count(conversation.turn_count + plan.turn_count)
    with reshaping(conversation.owner_id, conversation.id) as conversation:
        update_all(Turn, "branch_id", plan.branch_ids)
        # Latest first, as a label may have been moved by each in turn.
        for batch in sorted(plan.batches, key=lambda batch: -batch.pk):
            show_for_good(batch)
            labels.move_back_into(batch)
        conversation.turn_count += plan.turn_count
        conversation.branch_count += plan.branch_count
        conversation.branches_without_takes += plan.branches_without_takes
