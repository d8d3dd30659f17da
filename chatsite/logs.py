"""Log lines as named fields, with nothing in them that a person or a model wrote.

An exception's message can quote a row, a request or a reply, and so can another library's own line. So
only an exception's type and stack are kept, and only the fixed part of such a line.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from django.db import OperationalError

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields_of(record), default=str)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields_of(record)
        opening = "{} {} {}: {}".format(*map(fields.pop, ("time", "level", "logger", "event")))
        stack = fields.pop("stack", "")
        pairs = "".join(f" {name}={json.dumps(value, default=str)}" for name, value in fields.items())
        return f"{opening}{pairs}\n{stack}".rstrip()


def _fields_of(record: logging.LogRecord) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
    }
    if record.name.startswith("conversations."):
        own = {name: value for name, value in vars(record).items() if name not in _BUILT_IN}
        fields |= {"event": record.msg} | {name: _safe(value) for name, value in own.items()}
    elif match := getattr(getattr(record, "request", None), "resolver_match", None):
        fields |= {"event": "A request failed", "route": match.route}
    else:
        fields["event"] = str(record.msg) if record.args else f"From {record.module}, line {record.lineno}"
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": _safe(error), "stack": _stack_of(error)}
    return fields


def _safe(value: object) -> object:
    if not isinstance(value, BaseException):
        return value
    # These say what is wrong with the machine or the database, and never quote a row.
    if isinstance(value, OperationalError):
        cause = str(value).partition("\n")[0]
    else:
        cause = value.strerror or "" if isinstance(value, OSError) else getattr(value, "kind", "")
    return f"{type(value).__name__}: {cause}" if cause else type(value).__name__


def _stack_of(error: BaseException) -> str:
    stack = f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{_safe(error)}"
    return f"{_stack_of(error.__cause__)}\n{stack}" if error.__cause__ else stack
