"""Writes an import's turns. A few take one transaction. Many take several, and are hidden until the last."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from django.db import transaction
from django.utils import timezone

from conversations.actions import erasing, jobs
from conversations.actions.changes import reshaping
from conversations.actions.imports.experiments import pieces_of_experiments
from conversations.actions.imports.records import pieces_beside_turns
from conversations.actions.imports.rows import Batch, Graft
from conversations.actions.job_steps import Run
from conversations.actions.locks import touch_living_account
from conversations.actions.scrubbing import leave_no_trace
from conversations.actions.tree.unmarking import show_for_good
from conversations.models import Conversation, Job, PruneBatch, Turn, User
from conversations.queries import access
from conversations.queries.writing import instructions_of


def create(conversation: Conversation, graft: Graft) -> Conversation:
    if graft.is_small:
        rows = list(graft.batches(conversation))
        with transaction.atomic():
            touch_living_account(conversation.owner_id)
            conversation.save(force_insert=True)
            _write(Run(Job()), conversation, graft, rows)
            _open(conversation, graft)
        return conversation
    conversation.is_arriving, conversation.trashed_at = True, timezone.now()
    with transaction.atomic():
        touch_living_account(conversation.owner_id)
        conversation.save(force_insert=True)
        run = _hold(conversation)
    with _undone_on_failure(run):
        _write(run, conversation, graft, graft.batches(conversation))
        with run.step(), reshaping(conversation.owner_id, conversation.id) as conversation:
            conversation.is_arriving, conversation.is_busy, conversation.trashed_at = False, False, None
            _open(conversation, graft)
            run.end()
    return conversation


def add_to(user: User, seen: Conversation, graft: Graft) -> bool:
    """False, with nothing added, if the tree is no longer as it was seen."""
    rows = list(graft.batches(seen)) if graft.is_small else []
    with transaction.atomic():
        touch_living_account(user.pk)
        conversation = access.own_conversations(user).filter(pk=seen.id).first()
        if conversation is None or conversation.is_busy or conversation.shape != seen.shape:
            return False
        if graft.is_small:
            _write(Run(Job()), conversation, graft, rows)
            _join(conversation, graft)
            return True
        arriving = conversation.prune_batches.create(stage=PruneBatch.Stage.ARRIVING)
        run = _hold(conversation)
    with _undone_on_failure(run):
        _write(run, conversation, graft, graft.batches(conversation, arriving))
        with run.step():
            _join(conversation, graft)
            show_for_good(arriving)
            run.end()
    return True


def _hold(conversation: Conversation) -> Run:
    return jobs.hold(
        Job(kind=jobs.Kind.IMPORT, owner_id=conversation.owner_id, conversation_id=conversation.id)
    )


@contextmanager
def _undone_on_failure(run: Run) -> Iterator[None]:
    try:
        with run.keeping_lease():
            yield
    except BaseException:
        run.let_go()
        jobs.do_those_due(Job.objects.filter(pk=run.job.pk))
        raise


def undo(run: Run) -> None:
    """Only the process that read the file could go on, so another takes away what that one stored."""
    named = Conversation.objects.filter(pk=str(run.job.conversation_id))
    for conversation in named.filter(is_arriving=False):
        arriving = conversation.prune_batches.filter(stage=PruneBatch.Stage.ARRIVING)
        erasing.erase_batches(run, conversation, arriving, remembered=Turn.objects.none())
    erasing.erase_conversations(run, named.filter(is_arriving=True))
    with run.step():
        run.end()
        leave_no_trace(in_index=True)


def _write(run: Run, conversation: Conversation, graft: Graft, rows: Iterable[Batch]) -> None:
    for batch in rows:
        with run.step():
            batch.save()
    # These can name any turn, so they wait for all.
    for store in chain(pieces_beside_turns(conversation, graft), pieces_of_experiments(conversation, graft)):
        with run.step():
            store()


def _open(conversation: Conversation, graft: Graft) -> None:
    text = graft.chat.system_prompt
    # Nothing in a file proves whose its instructions are, so the importer's own take their place.
    instructions = instructions_of(conversation.owner) if graft.chat.instructions.strip() else ""
    if text.strip() or instructions:
        conversation.system_prompt = conversation.system_prompts.create(text=text, instructions=instructions)
    _count_in(conversation, graft)
    conversation.save()


def _join(conversation: Conversation, graft: Graft) -> None:
    with reshaping(conversation.owner_id, conversation.id) as conversation:
        _count_in(conversation, graft)


def _count_in(conversation: Conversation, graft: Graft) -> None:
    conversation.chosen_root_id = conversation.chosen_root_id or graft.choice_below(None)
    conversation.stored_at = timezone.now()
    conversation.last_sequence += len(graft.new)
    conversation.turn_count += len(graft.new)
    conversation.branch_count += graft.ends_added
    conversation.branches_without_takes += graft.branches_added
    conversation.active_at = max(conversation.active_at, graft.chat.active_at or conversation.active_at)
