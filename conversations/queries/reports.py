"""What connections have reported of their models. A process reads each listing once, however long it is."""

import functools
from collections.abc import Mapping
from datetime import datetime

from conversations.models import Connection
from conversations.providers.catalogue import Facts

wanted_listings: set[str] = set()
"""The connections that this process should soon ask again. `background/discovery.py` empties it."""


def want_listing(connection_name: str) -> None:
    wanted_listings.add(connection_name)


def report_on(connection: Connection, model_id: str) -> Facts | None:
    """None for a model that is not listed."""
    return _reports_of(connection).get(listed_spelling(connection, model_id))


def listed_spelling(connection: Connection, model_id: str) -> str:
    """Ollama and Gemini each take a second spelling of an id."""
    other = {"ollama": f"{model_id}:latest", "gemini": model_id.removeprefix("models/")}.get(connection.kind)
    return other if other and other in _reports_of(connection) else model_id


def is_unlisted(connection: Connection, model_id: str) -> bool:
    """It has a list, this is not on it, and no admin has named it."""
    known = (*connection.listed_models, *connection.allowed_models)
    return bool(connection.listed_models) and {model_id, listed_spelling(connection, model_id)}.isdisjoint(
        known
    )


def _reports_of(connection: Connection) -> Mapping[str, Facts]:
    return _reports(connection.pk, connection.reports_changed_at) if connection.reports_changed_at else {}


@functools.lru_cache(maxsize=64)
def _reports(connection_id: int, changed_at: datetime) -> Mapping[str, Facts]:
    return Connection.objects.filter(pk=connection_id).values_list("model_reports", flat=True).first() or {}
