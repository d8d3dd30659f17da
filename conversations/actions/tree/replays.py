"""Replay: sends a branch's prompts again, one call at a time."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from conversations.actions.changes import changing
from conversations.actions.locks import raise_revision
from conversations.actions.replies.running import stop_replies
from conversations.actions.setups import checked_for_branch
from conversations.actions.tree import branches
from conversations.actions.tree.growth import Added, add_copy, add_replies, arrive, inherit_pins
from conversations.actions.tree.places import choose_path
from conversations.core.errors import Busy, Conflict, CoppiceError
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.vocabulary import UNFINISHED, Status
from conversations.db.prepared import prepared
from conversations.models import Conversation, PruneBatch, Replay, Turn, User
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import steps_to
from conversations.queries.replays import Call, latest_version, plan_replay, versions_since
from conversations.queries.replies import whole_around
from conversations.queries.setups import change_on

# Before an id in `Replay.remaining`. A bare one is copied as it is.
_LEFT_OUT, _PINS_OF = "left-out", "pins-of"


def start(
    user: User,
    last_id: UUID,
    onto_id: UUID | None,
    *,
    from_id: UUID | None = None,
    model: str = "",
    setup: Change = NO_CHANGE,
) -> Added:
    """Returns its first reply, whose id is also the replay's.

    The setup changes where the original's did, except for the fields in `setup`, which hold throughout.
    """
    with changing(user, access.own_turn(user, last_id).conversation_id) as conversation:
        plan = plan_replay(conversation, last_id, onto_id, from_id, model)
        first, *remaining = map(_entries_of, plan.calls)
        onto = access.turn_in(conversation, onto_id) if onto_id else None
        if onto:
            branches.go_on_from(onto)
        change = checked_for_branch(conversation, setup)
        reply = _make_call(conversation, onto, first, plan.model, change.names, change)
        conversation.replays.create(
            id=reply.id,
            first_depth=len(plan.base),
            tip=reply,
            remaining=remaining,
            call_count=len(plan.calls),
            model=plan.model,
            own_setup_fields=list(change.names),
        )
        return arrive(conversation, Added(replies=[reply]))


def advance_all() -> list[Turn]:
    """Takes the next step of every replay whose reply has ended. Returns the replies to start."""
    if not _any_running():
        return []
    due = Replay.objects.filter(status=Replay.Status.RUNNING).exclude(tip__status__in=UNFINISHED)
    started = []
    for seen in list(due.select_related("conversation__owner")):
        try:
            with changing(seen.conversation.owner, seen.conversation_id) as conversation:
                # Another process may have taken this step while this one waited for the lock.
                replay = due.filter(pk=seen.pk).first()
                started += _take_step(conversation, replay) if replay else []
        except Busy:
            continue
        except CoppiceError as error:
            _halt(seen, error)
    return started


def resume(user: User, replay_id: UUID, model: str = "") -> Added:
    """Asks again for the reply that did not complete, unless the user has already got a better one."""
    with changing(user, access.own_replay(user, replay_id).conversation_id) as conversation:
        replay = access.own_replay(user, replay_id)
        if replay.status not in (Replay.Status.HALTED, Replay.Status.STOPPED):
            raise Conflict("Only a replay that has halted or been stopped can go on.")
        replay.status, replay.error = Replay.Status.RUNNING, ""
        replay.model = Catalogue(user).target(model).name if model else replay.model
        ends = (whole_around(version).last for version in versions_since(replay.tip))
        usable = [
            end for end in ends if end.status in (Status.COMPLETE, *UNFINISHED) and not end.stop_requested
        ]
        if usable:
            replay.tip = usable[-1]
            branches.go_on_from(replay.tip)
        else:
            latest = latest_version(replay.tip)
            replay.tip = add_replies(conversation, latest.parent, [replay.model], change=latest.change)[0]
            inherit_pins([replay.tip], [latest])
            branches.replace_end(latest, replay.tip)
        replay.save()
        if replay.tip.is_finished:
            _take_step(conversation, replay)
        return arrive(conversation, Added(replies=[replay.tip]))


def stop(user: User, replay_id: UUID) -> Replay:
    with changing(user, access.own_replay(user, replay_id).conversation_id) as conversation:
        if stop_replays(conversation.replays.filter(pk=replay_id)):
            tip_id = access.own_replay(user, replay_id).tip_id
            stop_replies(Turn.objects.filter(pk=tip_id), conversation.revision)
        return access.own_replay(user, replay_id)


@transaction.atomic
def dismiss(user: User, replay_id: UUID) -> None:
    """The turns that it added stay."""
    stop(user, replay_id)
    Replay.objects.filter(pk=replay_id).update(status=Replay.Status.DISMISSED)


def stop_replays(replays: QuerySet[Replay]) -> int:
    return replays.filter(status=Replay.Status.RUNNING).update(status=Replay.Status.STOPPED)


def follow_edit(prompt: Turn, reply: Turn) -> None:
    """A replay that broke off at this prompt goes on from the reply to its edit."""
    broken_off = (Replay.Status.HALTED, Replay.Status.STOPPED)
    prompt.conversation.replays.filter(tip__parent=prompt, status__in=broken_off).update(tip=reply)


def move_out_of(batch: PruneBatch) -> None:
    """A replay whose last reply is pruned stops, and can go on from a later version of that reply."""
    pruned = Replay.objects.filter(conversation=batch.conversation_id, tip__prune_batch=batch)
    stop_replays(pruned)
    for replay in pruned.exclude(status=Replay.Status.DONE).select_related("tip"):
        if later := versions_since(replay.tip).last():
            replay.tip = later
            replay.save()


def _take_step(conversation: Conversation, replay: Replay) -> list[Turn]:
    tip, started = replay.tip, []
    if tip.status == Status.STOPPED:
        replay.status = Replay.Status.STOPPED
    elif tip.status != Status.COMPLETE:
        # The cause is on the reply itself.
        replay.status = Replay.Status.HALTED
    elif not replay.remaining:
        replay.status = Replay.Status.DONE
    else:
        entries = replay.remaining.pop(0)
        replay.tip = _make_call(conversation, tip, entries, replay.model, replay.own_setup_fields)
        # The forks above keep their choice: the user may be working on another branch by now.
        choose_path(steps_to(replay.tip.id)[tip.depth :])
        started.append(replay.tip)
    replay.save()
    return started


def _entries_of(call: Call) -> list[str]:
    copied = [f"{_LEFT_OUT} {step.id}" if step.left_out else str(step.id) for step in call.copied]
    return [*copied, *(f"{_PINS_OF} {step.id}" for step in call.marked)]


def _make_call(
    conversation: Conversation,
    parent: Turn | None,
    entries: list[str],
    model: str,
    own_fields: Collection[str],
    change: Change = NO_CHANGE,
) -> Turn:
    uses = {UUID(key): use for use, _, key in (entry.rpartition(" ") for entry in entries)}
    named = conversation.turns.order_by("depth")
    marked = list(named.filter(pk__in=[key for key, use in uses.items() if use == _PINS_OF]))
    copied_ids = [key for key, use in uses.items() if use != _PINS_OF]
    originals = named.unpruned().filter(pk__in=copied_ids)
    if len(originals) != len(copied_ids):
        raise Conflict("The next prompt to replay has been pruned. Restore it from the trash to go on.")
    for original in originals:
        left_out = original.left_out or uses[original.id] == _LEFT_OUT
        parent = add_copy(conversation, parent, original, left_out=left_out)
    carried = change_on(sorted([*originals, *marked], key=lambda turn: turn.depth)).without(own_fields)
    replies = add_replies(conversation, parent, [model], change=carried.then(change))
    inherit_pins(replies, marked)
    return replies[0]


@transaction.atomic
def _halt(replay: Replay, cause: CoppiceError) -> None:
    raise_revision(replay.conversation_id)
    running = Replay.objects.filter(pk=replay.pk, status=Replay.Status.RUNNING)
    running.update(status=Replay.Status.HALTED, error=str(cause))


@prepared
def _any_running() -> QuerySet[Replay, Any]:
    return Replay.objects.filter(status=Replay.Status.RUNNING).values_list("pk")[:1]
