"""Writes many rows. The ORM takes longer to build its statements than the database does to run them."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

_NEED_NO_CONVERSION = (models.BooleanField, models.CharField, models.IntegerField, models.TextField)


def insert_all(rows: Sequence[models.Model]) -> None:
    if rows:
        meta = rows[0]._meta
        fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
        values_of = attrgetter(*(field.attname for field in fields))
        insert_values(type(rows[0]), fields, list(map(values_of, rows)))


def insert_values(
    model: type[models.Model],
    fields: Sequence[Any],
    rows: Sequence[Sequence[Any]],
    using: str = DEFAULT_DB_ALIAS,
) -> None:
    connection = connections[using]
    columns = [
        values
        if isinstance(field, _NEED_NO_CONVERSION)
        else [None if value is None else field.get_db_prep_save(value, connection) for value in values]
        for field, values in zip(fields, zip(*rows, strict=True), strict=True)
    ]
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(zip(*columns, strict=True)))


def update_all(model: type[models.Model], name: str, values: Mapping[Any, Any]) -> None:
    """Sets one field, given its value for each primary key."""
    _update(model, [name], [(value, key) for key, value in values.items()])


def save_all(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    if rows:
        values = [(*map(row.serializable_value, names), row.pk) for row in rows]
        _update(type(rows[0]), names, values)


def _update(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row ends with its primary key."""
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    by_name = {field.name: field for field in meta.concrete_fields}
    fields = [*(by_name[name] for name in names), meta.pk]
    *assignments, key = (f"{connection.ops.quote_name(str(field.column))} = %s" for field in fields)
    stored = [
        [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {key}", stored)
