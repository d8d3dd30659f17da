"""Compiles a query once, for the few that every message runs. The ORM's work is ten times the database's.

The decorated function is called once, with a stand-in for each argument, so it must only build its query.
An argument is an id, a number, a string, a time, or a list of those. None matches nothing.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], dict[str, Any]]
"""Some rows, and their new values."""

# The length of each argument that is a list, since each length needs its own statement.
_Shape = tuple[int | None, ...]


class _Argument(Expression):
    def __init__(self, number: int, length: int | None) -> None:
        super().__init__(output_field=Field())
        self.number, self.length = number, length

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return ", ".join(["%s"] * (self.length or 1)), [self]


class _Compiled(NamedTuple):
    built: Any
    compiler: Any
    statement: tuple[str, Sequence[Any]]
    converters: Any


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """For models without `select_related`, and for `values_list`."""
    compiled = _compiling(build, lambda queryset: queryset.query)

    @functools.wraps(build)
    def fetch(*arguments: Any) -> list[Row]:
        try:
            queryset, compiler, statement, converters = compiled(_shape_of(arguments))
        except EmptyResultSet:
            return []
        with connection.cursor() as cursor:
            rows = cursor.execute(*_bound(statement, arguments)).fetchall()
        return list(_results(queryset, compiler, compiler.apply_converters(rows, converters)))

    return fetch  # type: ignore[return-value]


def prepared_update(build: Callable[P, Update]) -> Callable[P, int]:
    """The result is the number of rows changed."""

    def query_of(built: Update) -> Any:
        query: Any = built[0].query.chain(UpdateQuery)
        query.add_update_values(built[1])
        return query

    compiled = _compiling(build, query_of)

    @functools.wraps(build)
    def update(*arguments: Any) -> int:
        with connection.cursor() as cursor:
            cursor.execute(*_bound(compiled(_shape_of(arguments)).statement, arguments))
            return int(cursor.rowcount)

    return update  # type: ignore[return-value]


def _compiling(build: Callable[..., Any], query_of: Callable[[Any], Any]) -> Callable[[_Shape], _Compiled]:
    @functools.lru_cache(maxsize=64)
    def compiled(shape: _Shape) -> _Compiled:
        built = build(*([] if size == 0 else _Argument(number, size) for number, size in enumerate(shape)))
        compiler = query_of(built).get_compiler(DEFAULT_DB_ALIAS)
        statement = compiler.as_sql()
        converters = compiler.get_converters([each[0] for each in compiler.select or ()])
        return _Compiled(built, compiler, statement, converters)

    return compiled


def _shape_of(arguments: Sequence[Any]) -> _Shape:
    return tuple(len(each) if isinstance(each, list) else None for each in arguments)


def _bound(statement: tuple[str, Sequence[Any]], arguments: Sequence[Any]) -> tuple[str, list[Any]]:
    sql, parameters = statement
    values: list[Any] = []
    for parameter in parameters:
        if isinstance(parameter, _Argument):
            given = arguments[parameter.number]
            values += map(_stored, given if parameter.length else [given])
        else:
            values.append(parameter)
    return sql, values


def _stored(value: object) -> object:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _results(queryset: QuerySet[Any], compiler: Any, rows: Iterator[list[Any]]) -> Iterator[Any]:
    model: type[Model] = queryset.model
    if queryset._iterable_class is ModelIterable:
        names = [column.target.attname for column, _, _ in compiler.select]
        return (model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows)
    return (
        (row[0] for row in rows) if queryset._iterable_class is FlatValuesListIterable else map(tuple, rows)
    )
