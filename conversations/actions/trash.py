"""Puts conversations in the trash, and erases what is in it. Rows in the usage ledger stay."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions.changes import changing, leave_no_trace, raise_revision, touch_sidebar
from conversations.actions.files import remove_unused_files
from conversations.actions.replays import stop_replays
from conversations.actions.replies import stop_replies
from conversations.models import (
    Attachment,
    BranchLabel,
    Conversation,
    Flag,
    PruneBatch,
    Replay,
    RequestRecord,
    Source,
    Summary,
    ToolDefinition,
    Turn,
    User,
)
from conversations.queries import access
from conversations.queries.paths import path_to, subtrees_of
from conversations.queries.titles import named_after, title_from
from conversations.queries.trash import KEPT_FOR
from conversations.search.index import forget_turns

_ERASED_AT_ONCE = 100


def trash_conversation(user: User, conversation_id: UUID) -> None:
    with changing(user, conversation_id) as conversation:
        stop_replays(conversation.replays.all())
        stop_replies(conversation.turns.all(), conversation.revision)
        conversation.trashed_at = timezone.now()


@transaction.atomic
def restore_conversation(user: User, conversation_id: UUID) -> Conversation:
    touch_sidebar(user.pk)
    access.trashed_conversations(user).filter(pk=conversation_id).update(trashed_at=None)
    with changing(user, conversation_id) as conversation:
        conversation.reshaped_revision = conversation.revision
        return conversation


@transaction.atomic
def erase_conversation(user: User, conversation_id: UUID) -> None:
    touch_sidebar(user.pk)
    erase_whole(access.trashed_conversation(user, conversation_id))


@transaction.atomic
def erase_prune(user: User, turn_id: UUID) -> None:
    """Erases all that was pruned with this turn."""
    touch_sidebar(user.pk)
    _erase_batch(access.prune_with(user, turn_id))


@transaction.atomic
def empty_trash(user: User, before: datetime | None = None) -> None:
    touch_sidebar(user.pk)
    before = before or timezone.now()
    for conversation in access.trashed_conversations(user).filter(trashed_at__lte=before):
        erase_whole(conversation)
    for batch in PruneBatch.objects.filter(conversation__owner=user, created_at__lte=before).order_by("pk"):
        _erase_batch(batch)


def empty_expired_trash() -> None:
    before = timezone.now() - KEPT_FOR
    owners = Conversation.objects.filter(trashed_at__lte=before).values_list("owner", flat=True)
    pruners = PruneBatch.objects.filter(created_at__lte=before).values_list("conversation__owner", flat=True)
    for user in User.objects.filter(pk__in={*owners, *pruners}):
        empty_trash(user, before)


def erase_past_retention() -> None:
    if settings.RETENTION_DAYS is None:
        return
    before = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    expired = Conversation.objects.filter(active_at__lt=before, stored_at__lt=before)
    # In batches, as SQLite rewrites its search index after each transaction that erases.
    while batch := list(expired.order_by("owner")[:_ERASED_AT_ONCE]):
        with transaction.atomic():
            for conversation in batch:
                touch_sidebar(conversation.owner_id)
                if expired.filter(pk=conversation.pk).exists():
                    erase_whole(conversation)


@transaction.atomic
def erase_arrivals(conversations: QuerySet[Conversation]) -> None:
    """Those that an import left unfinished."""
    for conversation in conversations.filter(is_arriving=True):
        erase_whole(conversation)


def erase_whole(conversation: Conversation) -> None:
    """Its owner must be locked."""
    stop_replies(conversation.turns.all(), raise_revision(conversation.id))
    _erase_turns(conversation.turns.all())
    conversation.delete()


def _erase_batch(batch: PruneBatch) -> None:
    raise_revision(batch.conversation_id)
    conversation = Conversation.objects.get(pk=batch.conversation_id)
    titled_after = named_after(conversation)
    # What was pruned earlier from below these turns would have nothing to come back to.
    subtrees_of(batch.turns.all()).update(prune_batch=batch)
    for share in conversation.shares.filter(end__prune_batch=batch):
        if end := path_to(share.end_id).exclude(prune_batch=batch).last():
            conversation.shares.filter(pk=share.pk).update(end=end)
    _erase_turns(batch.turns.all())
    conversation.prune_batches.filter(turns=None).delete()
    recorded = RequestRecord.facts.through.objects.filter(fact__conversation=conversation).values("fact")
    pinned = conversation.turns.exclude(fact=None).values("fact")
    conversation.facts.exclude(pk__in=pinned).exclude(pk__in=recorded).delete()
    if named_after(conversation) != titled_after:
        first = conversation.turns.order_by("sequence").first()
        conversation.title = title_from(first.preview) if first else ""
        conversation.title_source = Conversation.TitleSource.FIRST_WORDS
        conversation.save(update_fields=["title", "title_source"])


def _erase_turns(turns: QuerySet[Turn]) -> None:
    links = RequestRecord.tools.through.objects
    # A client's tools are described in its user's own words.
    offered = links.filter(requestrecord__reply__in=turns.exclude(client_tools=[]))
    definition_ids = set(offered.values_list("tooldefinition", flat=True))
    RequestRecord.objects.filter(reply__in=turns).delete()
    ToolDefinition.objects.filter(pk__in=definition_ids).exclude(
        pk__in=links.values("tooldefinition")
    ).delete()
    Summary.objects.filter(last_turn__in=turns).delete()
    Source.objects.filter(note__in=turns).delete()
    BranchLabel.objects.filter(tip__in=turns).delete()
    Replay.objects.filter(tip__in=turns).delete()
    Flag.objects.filter(turn__in=turns).delete()
    _link_copies_past(turns)
    attachments = Attachment.objects.filter(turn__in=turns)
    hashes = list(attachments.values_list("file_id", flat=True))
    attachments.delete()
    remove_unused_files(hashes)
    forget_turns(turns)
    turns.delete()
    leave_no_trace()


def _link_copies_past(turns: QuerySet[Turn]) -> None:
    """A redaction must still get from an original to a copy of one of its erased copies."""
    onward = Turn.objects.filter(copied_from__in=turns.exclude(copied_from=None))
    middle_ids = set(onward.values_list("copied_from", flat=True))
    for middle_id in middle_ids:
        original_id = Turn.objects.values_list("copied_from", flat=True).get(pk=middle_id)
        Turn.objects.filter(copied_from=middle_id).update(copied_from=original_id)
