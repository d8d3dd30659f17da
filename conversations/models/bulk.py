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
