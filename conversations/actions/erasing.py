"""Deletes the rows of what has been given up, which no reader sees any longer. Usage figures stay."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from conversations.actions import jobs
from conversations.actions.erasing_turns import erase_turns
from conversations.actions.files import discard_uploads
from conversations.actions.job_steps import Postponed, Run
from conversations.actions.locks import lock_conversation, lock_user, raise_revision
from conversations.actions.retitling import loses_its_title, retitle
from conversations.actions.scrubbing import leave_no_trace
from conversations.actions.tree import experiment_rows
from conversations.core.batches import MOST_ROWS, batches
from conversations.models import (
    Cell,
    Conversation,
    Experiment,
    Job,
    PruneBatch,
    RequestRecord,
    Turn,
    Upload,
    Variant,
)
from conversations.queries.pruning import links_of
from conversations.stored.registry import ERASED_WITH_A_CONVERSATION

_CONVERSATIONS_AT_ONCE = 50
_TURNS_AT_ONCE, _TURNS_READ_AT_ONCE = 100, 5000


def give_up(owner_id: int, conversations: QuerySet[Conversation]) -> None:
    """Their owner must be locked."""
    conversations.update(is_erased=True, trashed_at=Coalesce("trashed_at", Value(timezone.now())))
    begin(owner_id)


def begin(owner_id: int) -> None:
    jobs.begin_after_commit(Job(kind=jobs.Kind.ERASE, owner_id=owner_id))


def erase(run: Run) -> None:
    # Two at once would do the same work.
    if Job.objects.filter(kind=jobs.Kind.ERASE, owner_id=run.job.owner_id, pk__lt=run.job.pk).exists():
        raise Postponed
    own = Conversation.objects.filter(owner=run.job.owner_id)
    erased = PruneBatch.objects.filter(stage=PruneBatch.Stage.ERASED)
    for conversation_id in list(
        own.filter(pk__in=erased.values("conversation")).values_list("pk", flat=True)
    ):
        for conversation in own.filter(pk=conversation_id, is_erased=False):
            erase_batches(run, conversation, erased.filter(conversation=conversation), Turn.objects.all())
    erase_conversations(run, own.filter(is_erased=True))
    with run.step():
        run.end()
        leave_no_trace(in_index=True)


def erase_batches(
    run: Run, conversation: Conversation, erased: QuerySet[PruneBatch], remembered: QuerySet[Turn]
) -> None:
    # An earlier prune may still hang from one. The job that takes that in then begins erasing again.
    taking_in = Job.objects.filter(kind=jobs.Kind.ERASE_PRUNE, conversation_id=conversation.id)
    batch_ids = list(erased.exclude(Exists(taking_in)).values_list("pk", flat=True))
    if loses_its_title(conversation, batch_ids):
        with run.step():
            retitle(conversation)
    _erase_in_steps(run, conversation.owner_id, Turn.objects.filter(prune_batch__in=batch_ids), remembered)
    with run.step():
        lock_user(conversation.owner_id)
        raise_revision(conversation.id)
        _forget_unused_records(conversation.id)
        _forget_emptied_experiments(conversation.id)
        experiment_rows.forget_erased(conversation.id)
        erased.filter(pk__in=batch_ids).delete()


def erase_conversations(run: Run, conversations: QuerySet[Conversation]) -> None:
    """They are all one person's."""
    while group := _next_group(conversations):
        ids, owner_id = [conversation.id for conversation in group], group[0].owner_id
        # An import that failed, or a person who is leaving, has nothing to keep out of a later import.
        given_up = [each for each in group if each.is_erased and not each.is_arriving]
        telling = Turn.objects.filter(Q(depth=0) | ~Q(redaction=""), conversation__in=given_up)
        discard_uploads(Upload.objects.filter(conversation_id__in=ids))
        _erase_in_steps(run, owner_id, Turn.objects.filter(conversation__in=ids), remembered=telling)
        _erase_the_rest(run, group)


def _erase_in_steps(run: Run, owner_id: int, turns: QuerySet[Turn], remembered: QuerySet[Turn]) -> None:
    # Children first, or the database would refuse to let their parents go.
    for some in batches(reversed(links_of(turns)), lambda link: link.tokens, _TURNS_AT_ONCE):
        with run.step():
            lock_user(owner_id)
            erase_turns([link.id for link in some], remembered=remembered)


def _next_group(conversations: QuerySet[Conversation]) -> list[Conversation]:
    group, turn_count = [], 0
    for conversation in conversations.order_by()[:_CONVERSATIONS_AT_ONCE]:
        if turn_count < _TURNS_READ_AT_ONCE:
            group.append(conversation)
            turn_count += conversation.last_sequence
    return group


def _erase_the_rest(run: Run, group: Sequence[Conversation]) -> None:
    ids = [conversation.id for conversation in group]
    rest = [table.rows_with(table.conversation, ids) for table in ERASED_WITH_A_CONVERSATION]
    for rows in rest:
        while rows[MOST_ROWS:].exists():
            with run.step():
                lock_user(group[0].owner_id)
                rows.filter(pk__in=rows[:MOST_ROWS]).delete()
    with run.step():
        lock_user(group[0].owner_id)
        for conversation in group:
            lock_conversation(conversation.id)
        for rows in rest:
            rows.delete()


def _forget_unused_records(conversation_id: UUID) -> None:
    for conversation in Conversation.objects.filter(pk=conversation_id):
        recorded = RequestRecord.facts.through.objects.filter(fact=OuterRef("pk"))
        pinned = Turn.objects.filter(fact=OuterRef("pk"))
        conversation.facts.exclude(Exists(pinned)).exclude(Exists(recorded)).delete()
        conversation.setup_changes.exclude(Exists(Turn.objects.filter(setup_change=OuterRef("pk")))).delete()
        sent = RequestRecord.objects.filter(system_prompt=OuterRef("pk"))
        conversation.system_prompts.exclude(Exists(sent)).exclude(
            pk=conversation.system_prompt_id or 0
        ).delete()


def _forget_emptied_experiments(conversation_id: UUID) -> None:
    """Those that have lost every reply, or the turn that their columns hung from."""
    has_begun = Exists(Variant.objects.filter(experiment=OuterRef("pk")).exclude(tip_id=None))
    has_cells = Exists(Cell.objects.filter(variant__experiment=OuterRef("pk")))
    has_base = Q(base_id=None) | Exists(Turn.objects.filter(pk=OuterRef("base_id")))
    Experiment.objects.filter((has_begun & ~has_cells) | ~has_base, conversation=conversation_id).delete()
