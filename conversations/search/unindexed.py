"""A reviewer's search of what the index leaves out: every other column of words in the registry."""

import re
from collections.abc import Iterator
from typing import Any

from django.db.models import Func, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains

from conversations.core.vocabulary import Role
from conversations.models import Attachment, Conversation, Turn, User
from conversations.models.turns import is_present
from conversations.search.files import attachments_with
from conversations.search.query import parse
from conversations.stored.registry import FILES, SETUP_CHANGES, TURNS, WITH_WORDS
from conversations.stored.table import Table

_PIECE = re.compile(r'["“„]([^"“”]+)["“”]?|(\S+)')
_PLAIN_RUN = re.compile(r"[A-Za-z0-9]+")
_UNSAID = "('reasoning', 'tool_call', 'tool_result')"


class _Unsaid(Func):
    """The text of a turn's reasoning, tool calls and tool results."""

    output_field = TextField()
    template = f"""(SELECT string_agg(coalesce(part->>'text', part->>'arguments'), ' ')
        FROM jsonb_array_elements(%(expressions)s) part WHERE part->>'type' IN {_UNSAID})"""

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = f"""(SELECT group_concat(
                coalesce(json_extract(value, '$.text'), json_extract(value, '$.arguments')), ' ')
            FROM json_each(%(expressions)s) WHERE json_extract(value, '$.type') IN {_UNSAID})"""
        return self.as_sql(compiler, connection, template=template, **extra)


def conversations_holding(words: str) -> Q:
    """On any branch, pruned turns included."""
    tables = (table for table in WITH_WORDS if table.conversation)
    found = (Q(pk__in=_rows_holding(table, words).values(table.conversation)) for table in tables)
    return Q(*found, Q(pk__in=_attachments_with(words).values("turn__conversation")), _connector=Q.OR)


def turns_holding(conversation: Conversation, words: str) -> Q:
    own = _rows_holding(TURNS, words).filter(conversation=conversation)
    files = _rows_holding(FILES, words).filter(attachments__turn__conversation=conversation)
    turn_ids = own.values("pk"), files.values("attachments__turn"), _attachments_with(words).values("turn")
    setups = _rows_holding(SETUP_CHANGES, words).filter(conversation=conversation)
    return Q(*(Q(pk__in=ids) for ids in turn_ids), Q(setup_change__in=setups), _connector=Q.OR)


def counts_outside_conversations(words: str, owners: QuerySet[User]) -> Iterator[tuple[str, int]]:
    """By the label of each table that has any."""
    for table in WITH_WORDS:
        if table.owner and (
            count := _rows_holding(table, words).filter(**{f"{table.owner}__in": owners}).count()
        ):
            yield table.label, count


def _attachments_with(words: str) -> QuerySet[Attachment]:
    """A reviewer also finds whatever the owner would, such as a word without its accents."""
    return attachments_with(parse(words)).filter(is_present("turn__"))


def _rows_holding(table: Table, words: str) -> QuerySet[Any]:
    pieces = [quoted or bare for quoted, bare in _PIECE.findall(words)]
    if table is TURNS:
        return Turn.objects.filter(is_present(), *map(_turn_has, pieces))
    rows = table.rows.filter(is_present(f"{table.turn}__")) if table.turn else table.rows
    return rows.filter(*(Q(*(_has(name, each) for name in table.words), _connector=Q.OR) for each in pieces))


def _turn_has(piece: str) -> Q:
    # Looking through the JSON as it is stored is much quicker than reading it.
    clue = _has("stored_parts", max(_PLAIN_RUN.findall(piece), key=len, default=""))
    unsaid = Q(clue, IContains(_Unsaid("stored_parts"), piece))
    beside = (_has(column, piece) for column in ("error", "notices", "instruction", "reworked_text"))
    return Q(role=Role.ASSISTANT) & Q(unsaid, *beside, _connector=Q.OR)


def _has(column: str, piece: str) -> IContains:
    return IContains(Cast(column, TextField()), piece)
