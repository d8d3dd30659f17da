"""The writes that a running reply causes. Only the lease's holder may write, and only until the end."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations import notify
from conversations.actions.indexing import MOST_CHARACTERS_HERE, index_turn, index_turns
from conversations.actions.locks import raise_revision, touch_sidebar
from conversations.actions.replies import budgets, leases
from conversations.actions.replies.ledger import record_lost_call, record_usage
from conversations.actions.review import flags
from conversations.core.errors import FailureKind
from conversations.core.parts import Part, ToolCall, ToolResult, dump_parts, open_calls, own_files_of
from conversations.core.tokens import turn_tokens
from conversations.core.usage import Cycle
from conversations.core.vocabulary import Approval, Status
from conversations.db.bulk import update_all
from conversations.db.prepared import Update, prepared, prepared_update
from conversations.models import Cell, Turn, UsageRecord, User
from conversations.models.turns import TurnQuerySet
from conversations.models.unread import Unread
from conversations.queries import access
from conversations.rendering.preview import gist_of, preview
from conversations.search.reading import pieces_read_with, searchable_text
from conversations.search.terms import spell_out


@dataclass(frozen=True)
class Ending:
    status: Status
    finish_reason: str = ""
    provider_finish_reason: str = ""
    error: str = ""
    error_kind: str = ""


class Checkpoint(NamedTuple):
    saved: set[UUID]
    must_stop: set[UUID]


STOPPED = Ending(Status.STOPPED)


def failure(kind: FailureKind, message: str) -> Ending:
    return Ending(Status.FAILED, error=message, error_kind=kind)


INTERRUPTED = failure(FailureKind.INTERRUPTED, "The server stopped while this reply was being written.")
_MAY_HAVE_RUN = "The reply ended while this call was running. It may have acted: check before repeating it."


@transaction.atomic
def request_stop(user: User, turn_id: UUID) -> Turn:
    """Does nothing to a turn that has already finished."""
    touch_sidebar(user.pk)
    revision = raise_revision(access.own_turn(user, turn_id).conversation_id)
    stop_replies(Turn.objects.filter(pk=turn_id), revision)
    return access.own_turn(user, turn_id)


def stop_replies(turns: TurnQuerySet, revision: int, *, at_once: bool = False) -> None:
    """Their conversation must be locked. Stopping at once loses the text since the last checkpoint."""
    for reply in turns.unfinished():
        if reply.status == Status.STREAMING:
            Turn.objects.filter(pk=reply.pk).update(stop_requested=True)
            notify.stop_requested(reply.lease_owner, reply.id)
        if reply.status == Status.WAITING or at_once:
            _end(reply, STOPPED, revision)


def may_go_on(reply_id: UUID) -> bool:
    return any(not reply.stop_requested for reply in _held_reply(reply_id))


def lock_held(reply_id: UUID) -> bool:
    """Keeps the reply from ending during this transaction. False if it already has."""
    return bool(_held().filter(pk=reply_id).select_for_update(no_key=True).values_list("pk"))


@transaction.atomic
def save_checkpoints(progress: Mapping[UUID, Sequence[Part] | None]) -> Checkpoint:
    """Renews each lease, and stores the parts where given."""
    # A row that is locked is being ended, stopped or pruned. Waiting for it could deadlock.
    held = _held().filter(pk__in=progress)
    free = list(held.select_for_update(skip_locked=True, no_key=True).values_list("id", flat=True))
    Turn.objects.filter(pk__in=free).update(lease_expires_at=leases.next_expiry())
    grown = {reply_id: dump_parts(parts) for reply_id in free if (parts := progress[reply_id]) is not None}
    update_all(Turn, "stored_parts", grown)
    going_on = held.filter(stop_requested=False, conversation__owner__is_active=True)
    return Checkpoint(set(free), must_stop=set(progress) - set(going_on.values_list("id", flat=True)))


@transaction.atomic
def show_first_words(reply: Turn, text: str) -> None:
    """Gives the map something to show for a reply that is still being written."""
    revision = raise_revision(reply.conversation_id)
    _set_preview(reply.id, preview(text), revision)


@transaction.atomic
def record_cycle(reply: Turn, cycle: Cycle) -> None:
    """A late call changes no turn, but is still entered in the ledger."""
    _enter_in_ledger(reply, cycle)
    held = _held().filter(pk=reply.pk)
    for earlier in held.values_list("stored_cycles", flat=True):
        held.update(stored_cycles=[*earlier, cycle.stored()])


@transaction.atomic
def start_call(reply_id: UUID, call: ToolCall, parts: Sequence[Part]) -> bool:
    """Comes before a call that writes, so that even a kill leaves word of it. False if it must not run."""
    going_on = _held().filter(pk=reply_id, stop_requested=False)
    reply = going_on.select_for_update(no_key=True).first()
    if reply is None:
        return False
    is_saved = any(each.id == call.id for each in open_calls(reply.parts))
    going_on.update(
        approvals=reply.approvals | {call.id: Approval.STARTED},
        stored_parts=reply.stored_parts if is_saved else dump_parts(parts),
    )
    return True


@transaction.atomic
def queue_calls(reply_id: UUID, may_run: Mapping[str, bool]) -> None:
    """Of the open calls, by id, nobody is asked about those that may run. Trust can have ended since."""
    held = _held().filter(pk=reply_id)
    for earlier in held.values_list("approvals", flat=True):
        queued = {call_id: Approval.QUEUED for call_id in may_run if may_run[call_id]}
        held.update(approvals=queued | {key: was for key, was in earlier.items() if was != Approval.QUEUED})


def finish_reply(
    reply: Turn, ending: Ending, parts: Sequence[Part], cycle: Cycle | None, notices: Sequence[str] = ()
) -> None:
    """Gives up the lease. The reply has then finished, or is waiting for approval."""
    # Before the transaction, for which every other writer waits. A very long reply is left to a job.
    finished = Turn(
        role=reply.role,
        parent_id=reply.parent_id,
        instruction=reply.instruction,
        stored_parts=dump_parts(parts),
        **vars(ending),
    )
    text = searchable_text(pieces_read_with(finished))
    terms = spell_out(text) if len(text) <= MOST_CHARACTERS_HERE else None
    with transaction.atomic():
        touch_sidebar(reply.conversation.owner_id)
        revision = raise_revision(reply.conversation_id)
        held = next(iter(_held_reply(reply.id)), None)
        # This is tried again after a commit whose answer was lost.
        if cycle and (held or not _is_in_ledger(reply, cycle)):
            _enter_in_ledger(reply, cycle, ending.error_kind)
        if held is None:
            budgets.release(reply.id)
            return
        held.conversation = reply.conversation
        held.stored_cycles += [cycle.stored()] if cycle else []
        held.stored_parts, held.notices = finished.stored_parts, list(notices)
        is_stopped = ending.status == Status.WAITING and held.stop_requested
        _end(held, STOPPED if is_stopped else ending, revision, terms)


def end_abandoned_replies(running_here: Collection[UUID]) -> None:
    """Ends the replies whose process has died. They keep their last checkpoint."""
    expired = Turn.objects.filter(lease_expires_at__lt=timezone.now()).exclude(pk__in=running_here)
    for reply_id, conversation_id, owner_id in list(
        expired.values_list("id", "conversation_id", "conversation__owner_id")
    ):
        with transaction.atomic():
            touch_sidebar(owner_id)
            revision = raise_revision(conversation_id)
            if reply := expired.select_for_update().filter(pk=reply_id).first():
                record_lost_call(reply)
                _end(reply, STOPPED if reply.stop_requested else INTERRUPTED, revision)


def _held() -> QuerySet[Turn]:
    return Turn.objects.filter(status=Status.STREAMING, lease_owner=leases.THIS_PROCESS)


@prepared
def _held_reply(reply_id: UUID) -> QuerySet[Turn]:
    return _held().filter(pk=reply_id)


@prepared
def _as_a_cell(reply_id: UUID) -> QuerySet[Cell, UUID]:
    return Cell.objects.filter(reply=reply_id).values_list("pk", flat=True)


@prepared_update
def _set_preview(reply_id: UUID, text: str, revision: int) -> Update:
    return _held().filter(pk=reply_id), {"preview": text, "revision": revision}


def _is_in_ledger(reply: Turn, cycle: Cycle) -> bool:
    return UsageRecord.objects.filter(turn_id=reply.id, seconds=cycle.seconds).exists()


def _enter_in_ledger(reply: Turn, cycle: Cycle, error_kind: str = "") -> None:
    record_usage(
        reply.conversation.owner_id, UsageRecord.Purpose.REPLY, reply.model, cycle, reply, error_kind
    )


def _close_started_calls(reply: Turn) -> None:
    for call in open_calls(reply.parts):
        if reply.approvals.get(call.id) == Approval.STARTED:
            result = ToolResult(call_id=call.id, text=_MAY_HAVE_RUN, is_error=True, may_have_run=True)
            reply.stored_parts += dump_parts([result])
            reply.notices.append(
                f"The call to {call.name} may have run. Check before you retry: a new reply may repeat it."
            )


def _end(reply: Turn, ending: Ending, revision: int, terms: str | None = None) -> None:
    for name, value in vars(ending).items():
        setattr(reply, name, value)
    _close_started_calls(reply)
    reply.revision = revision
    reply.preview, reply.tokens = (
        preview(reply.text or gist_of(own_files_of(reply.parts))),
        turn_tokens(reply.parts),
    )
    reply.lease_owner, reply.lease_expires_at = "", None
    if reply.is_finished:
        reply.finished_at = timezone.now()
        if terms is None:
            index_turns([reply])
        else:
            index_turn(reply, terms)
    reply.save()
    # Whoever stopped a reply is not waiting to read it, and an experiment's are read in its grid.
    if reply.is_finished and reply.status != Status.STOPPED and not _as_a_cell(reply.id):
        Unread.objects.create(reply=reply, conversation_id=reply.conversation_id)
    budgets.release(reply.id)
    if reply.status == Status.BLOCKED:
        flags.flag_block(reply)
