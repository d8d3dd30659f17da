"""Rewrites the rows that a redaction hits."""

from collections.abc import Sequence
from typing import Any

from conversations.actions.files import attach_files, remove_unused_files
from conversations.actions.indexing import index_turns
from conversations.actions.locks import raise_revision, touch_sidebar
from conversations.actions.tree.experiment_rows import forget_messages_of
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Redaction
from conversations.db.bulk import save_all
from conversations.models import Attachment, RequestRecord, SearchEntry, Summary, Turn
from conversations.queries.redaction.hits import places_of
from conversations.queries.redaction.target import Target
from conversations.rendering.preview import gist_of, preview_of
from conversations.search.reading import pieces_that_repeat
from conversations.stored.registry import FILES, TURNS
from conversations.stored.table import Table


def rewrite(target: Target, table: Table, keys: Sequence[Any]) -> None:
    if table is FILES:
        return
    places = places_of(table, keys)
    for owner_id in sorted({owner_id for _, _, owner_id in places}):
        touch_sidebar(owner_id)
    conversation_ids = sorted({conversation_id for _, conversation_id, _ in places if conversation_id})
    revisions = {conversation_id: raise_revision(conversation_id) for conversation_id in conversation_ids}
    rows = table.rows.filter(pk__in=keys).prefetch_related(*["conversation"] * (table is TURNS))
    changed = {row: changes for row in rows if (changes := target.changes(table, row))}
    if table.is_dropped_on_a_hit:
        _drop(table, list(changed))
        return
    for row, changes in changed.items():
        vars(row).update(changes)
    columns = {name for changes in changed.values() for name in changes}
    if table is TURNS:
        for turn in changed:
            turn.preview = preview_of(turn.role, gist_of(turn.parts, turn.quote))
            turn.tokens = turn_tokens(turn.parts)
            turn.revision = revisions[turn.conversation_id]
        columns |= {"preview", "tokens", "revision"}
    save_all(list(changed), sorted(columns))
    if table is TURNS:
        _renew_what_follows_from(list(changed))
        forget_messages_of([turn for turn in changed if turn.redaction == Redaction.WHOLE])


def _drop(table: Table, rows: Sequence[Any]) -> None:
    keys = [row.pk for row in rows]
    if table.model is Summary:
        RequestRecord.objects.filter(summary__in=keys).update(summary=None)
    table.rows.filter(pk__in=keys).delete()
    remove_unused_files([row.file_id for row in rows if hasattr(row, "file_id")])


def _renew_what_follows_from(turns: Sequence[Turn]) -> None:
    attachments = Attachment.objects.filter(turn__in=turns)
    hashes = list(attachments.values_list("file", flat=True))
    attachments.delete()
    attach_files(turns)
    remove_unused_files(hashes)
    turns = [*turns, *pieces_that_repeat(turns)]
    SearchEntry.objects.filter(turn__in=turns).delete()
    index_turns([turn for turn in turns if turn.is_finished and turn.redaction != Redaction.WHOLE])
