"""Deletes some turns, with all that the registry says goes with them."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from conversations.actions.files import remove_unused_files
from conversations.actions.locks import raise_revision
from conversations.actions.replies.running import stop_replies
from conversations.models import Attachment, ErasedImport, RequestRecord, ToolDefinition, Turn
from conversations.stored.registry import ERASED_WITH_A_TURN


def erase_turns(turn_ids: Sequence[UUID], *, remembered: QuerySet[Turn]) -> None:
    """Their owner must be locked. Those among `remembered` that were imported or redacted stay erased."""
    turns = Turn.objects.filter(pk__in=turn_ids)
    held = list(turns.only("conversation", "copied_from", "client_tools"))
    for conversation_id in sorted({turn.conversation_id for turn in held}):
        raise_revision(conversation_id)
    stop_replies(turns, revision=0)
    _remember(turns.filter(Exists(remembered.filter(pk=OuterRef("pk")))))
    if any(turn.copied_from_id for turn in held):
        _link_copies_past(turns)
    links = RequestRecord.tools.through.objects
    # A client's tools are described in its user's own words.
    offered = links.filter(requestrecord__reply__in=[turn.id for turn in held if turn.client_tools])
    definition_ids = set(offered.values_list("tooldefinition", flat=True))
    hashes = list(Attachment.objects.filter(turn__in=turn_ids).values_list("file_id", flat=True))
    # Only an import can make a reply name a summary that is not above it.
    RequestRecord.objects.filter(summary__last_turn__in=turn_ids).update(summary=None)
    for table in ERASED_WITH_A_TURN:
        table.rows_with(table.turn, turn_ids).delete()
    unused = ~Exists(links.filter(tooldefinition=OuterRef("pk")))
    ToolDefinition.objects.filter(unused, pk__in=definition_ids).delete()
    remove_unused_files(hashes)


def _remember(turns: QuerySet[Turn]) -> None:
    key = Coalesce("conversation__import_key", "conversation")
    imported = turns.exclude(import_key=None, redaction="").values_list(
        "conversation__owner", key, Coalesce("import_key", "pk")
    )
    ErasedImport.objects.bulk_create(
        ErasedImport(owner_id=owner_id, conversation_key=conversation_key, turn_key=turn_key)
        for owner_id, conversation_key, turn_key in imported
    )


def _link_copies_past(turns: QuerySet[Turn]) -> None:
    """A redaction must still get from an original to a copy of one of its erased copies."""
    onward = Turn.objects.filter(copied_from__in=turns.exclude(copied_from=None))
    for middle_id in set(onward.values_list("copied_from", flat=True)):
        original_id = Turn.objects.values_list("copied_from", flat=True).get(pk=middle_id)
        Turn.objects.filter(copied_from=middle_id).update(copied_from=original_id)
