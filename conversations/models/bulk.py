"""Writes many rows. The ORM takes longer to build its statements than the database does to run them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

_NEED_NO_CONVERSION = (models.BooleanField, models.CharField, models.IntegerField, models.TextField)


def insert_all(rows: Sequence[models.Model]) -> None:
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns: list[list[Any]] = []
    for field in fields:
        values = [getattr(row, field.attname) for row in rows]
        if not isinstance(field, _NEED_NO_CONVERSION):
            values = [
                None if value is None else field.get_db_prep_save(value, connection) for value in values
            ]
        columns.append(values)
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    statement = f"INSERT INTO {meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(zip(*columns, strict=True)))


def update_all(model: type[models.Model], name: str, values: Mapping[Any, Any]) -> None:
    """Sets one field, given its value for each primary key."""
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    field = next(field for field in meta.concrete_fields if field.name == name)
    rows = [
        (field.get_db_prep_save(value, connection), meta.pk.get_db_prep_value(key, connection))
        for key, value in values.items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {meta.db_table} SET {field.column} = %s WHERE {meta.pk.column} = %s", rows
        )
