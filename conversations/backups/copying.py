"""Copies every row between SQLite and PostgreSQL, in either direction."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.models import Model

from conversations.db.bulk import insert_values
from conversations.models import Turn

_BATCH_ROWS = 200
_LAST_ID = {
    "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = %s",
    "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
}


def copy_all_rows(source: str, target: str) -> None:
    """Both must be fully migrated. The target loses what it held, unless this fails: then it is unchanged."""
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with transaction.atomic(source), transaction.atomic(target):
        if connections[source].vendor == "postgresql":
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        operations = connections[target].ops
        operations.execute_sql_flush(
            operations.sql_flush(no_style(), [each._meta.db_table for each in models])
        )
        for model in models:
            for rows in _batches_of(model, source):
                insert_values(model, model._meta.concrete_fields, rows, target)
            if model._meta.auto_field:
                _carry_last_id(model._meta.db_table, source, target)


def _batches_of(model: type[Model], source: str) -> Iterator[list[Any]]:
    # The database refuses a turn whose parent is not there yet.
    order = ("conversation_id", "depth") if model is Turn else ()
    names = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.using(source).order_by(*order).values_list(*names).iterator(_BATCH_ROWS)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield batch


def _carry_last_id(table: str, source: str, target: str) -> None:
    """Not just the highest that is left: the audit log still names users who have been deleted."""
    with connections[source].cursor() as reader, connections[target].cursor() as writer:
        [last_id] = reader.execute(_LAST_ID[connections[source].vendor], [table]).fetchone() or [None]
        if last_id and connections[target].vendor == "postgresql":
            writer.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
        elif last_id:
            writer.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            writer.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
