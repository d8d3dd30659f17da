"""Goes through the rows that a redaction may hit, a few at a time."""

from collections.abc import Collection, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.batches import batches
from conversations.models import Conversation, User
from conversations.queries.redaction.target import Target
from conversations.stored.registry import FILES, TURNS, WITH_WORDS
from conversations.stored.table import Table

_SCOPES_AT_ONCE = 50
_ROWS_AT_ONCE = 50
# Each can hold two million characters.
_FILES_AT_ONCE = 4

Candidates = tuple[Table, list[Any]]
"""Some primary keys of one table."""


def candidates(
    target: Target, table: Table, conversation_ids: Collection[UUID], owner_ids: Collection[int]
) -> Iterator[list[Any]]:
    """The keys of the table's rows that may be hit, in pieces that one transaction can rewrite."""
    for lookup, scope in [(table.conversation, conversation_ids), (table.owner, owner_ids)]:
        for some in batches(scope if lookup else [], most_rows=_SCOPES_AT_ONCE):
            rows = table.rows_with(lookup, some).filter(target.may_hit(table))
            if table is TURNS:
                for turns in batches(
                    list(rows.order_by("conversation", "sequence").values_list("pk", "tokens")),
                    lambda row: row[1],
                    _ROWS_AT_ONCE,
                ):
                    yield [turn_id for turn_id, _ in turns]
            else:
                keys = set(rows.values_list("pk", flat=True))
                yield from batches(keys, most_rows=_FILES_AT_ONCE if table is FILES else _ROWS_AT_ONCE)


def places_of(table: Table, keys: Collection[Any]) -> list[tuple[Any, UUID | None, int]]:
    """Each row's key, with a conversation that it is in, or None, and with the owner."""
    rows = table.rows.filter(pk__in=keys)
    places: set[tuple[Any, UUID | None, int]] = set()
    if table.conversation:
        owner = "owner" if table.model is Conversation else f"{table.conversation}__owner"
        places.update(rows.values_list("pk", table.conversation, owner))
    if table.owner:
        places.update((key, None, owner_id) for key, owner_id in rows.values_list("pk", table.owner))
    return [place for place in places if place[2] is not None]


def wherever_found(words: list[str], conversations: QuerySet[Conversation], owners: QuerySet[User]) -> Target:
    """A target that reaches every one of those conversations and people that has the words."""
    target = Target(words=words)
    for table in WITH_WORDS:
        keys = list(table.rows.filter(target.may_hit(table)).values_list("pk", flat=True))
        for some in batches(keys, most_rows=_FILES_AT_ONCE if table is FILES else _ROWS_AT_ONCE):
            hit = [row.pk for row in table.rows.filter(pk__in=some) if target.changes(table, row)]
            places = places_of(table, hit)
            reached = conversations.filter(pk__in=[conversation_id for _, conversation_id, _ in places])
            target.conversation_ids.update(reached.values_list("pk", flat=True))
            outside = [owner_id for _, conversation_id, owner_id in places if conversation_id is None]
            target.owner_ids.update(owners.filter(pk__in=outside).values_list("pk", flat=True))
    return target
