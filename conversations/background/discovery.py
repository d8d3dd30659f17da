"""Asks connections about their models, and keeps the answers fresh."""

import asyncio
import logging
import math
import time

from conversations.actions.connections import remember_listing
from conversations.background.repeating import repeat
from conversations.core.errors import CoppiceError
from conversations.core.text import counted, is_storable
from conversations.db.connections import in_database
from conversations.generation.asking import ask
from conversations.models import Connection, UsageRecord, User
from conversations.providers.kinds import CUSTOM_SERVER_KINDS
from conversations.providers.listing import NoListing, list_models
from conversations.queries.catalogue import Catalogue, Target, all_connections, endpoint_of, offered_models
from conversations.queries.reports import wanted_listings

logger = logging.getLogger(__name__)

# A server of one's own gets new models, and reloads them with another window, far more often.
_OWN_SERVER_SECONDS = 60
_PROVIDER_SECONDS = 3600
_SOONEST_SECONDS = 10


async def refresh_models(connection: Connection) -> list[str]:
    listed = await list_models(endpoint_of(connection))
    reports = {model_id: report for model_id, report in listed.items() if is_storable(model_id)}
    await in_database(remember_listing, connection, reports)
    return list(reports)


class Listings:
    """When this process last asked each connection."""

    def __init__(self) -> None:
        self._asked_at: dict[str, float] = {}
        self._failing: set[str] = set()
        self._looked_at = -math.inf

    async def refresh_due(self, now: float | None = None) -> None:
        now = time.monotonic() if now is None else now
        wanted = {name for name in wanted_listings.copy() if self._age(name, now) >= _SOONEST_SECONDS}
        if not wanted and now - self._looked_at < _OWN_SERVER_SECONDS:
            return
        connections = await in_database(all_connections)
        self._looked_at = now
        wanted_listings.difference_update(wanted)
        due = [each for each in connections if each.name in wanted or self._is_stale(each, now)]
        self._asked_at |= {connection.name: now for connection in due}
        await asyncio.gather(*map(self._refresh, due))

    def _age(self, name: str, now: float) -> float:
        return now - self._asked_at.get(name, -math.inf)

    def _is_stale(self, connection: Connection, now: float) -> bool:
        is_watched = connection.kind in CUSTOM_SERVER_KINDS or connection.name in self._failing
        return self._age(connection.name, now) >= (_OWN_SERVER_SECONDS if is_watched else _PROVIDER_SECONDS)

    async def _refresh(self, connection: Connection) -> None:
        """A failure keeps the last listing, and is logged only when it begins."""
        try:
            await refresh_models(connection)
        except CoppiceError as error:
            if connection.name not in self._failing and not isinstance(error, NoListing):
                logger.warning("Could not list models", extra={"cause": str(error)})
            self._failing.add(connection.name)
        else:
            self._failing.discard(connection.name)


async def keep_models_fresh(pause: float = 1) -> None:
    await repeat(Listings().refresh_due, pause)


async def try_connection(admin: User, connection: Connection) -> str:
    """Says what worked, or raises. A listing can succeed with a bad key, so a model is also asked."""
    try:
        listed = f"It lists {counted(len(await refresh_models(connection)), 'model')}"
    except NoListing as error:
        if not connection.allowed_models:
            advice = "If it has no list of models, name one under Other model ids."
            raise NoListing(error.kind, f"{error} {advice}") from None
        listed = "It has no list of models"
    target = await in_database(_model_to_try, connection.name)
    if target is None:
        return f"{listed}, so no message was sent to test it."
    await ask(target, [{"role": "user", "content": "Say OK."}], UsageRecord.Purpose.TEST, admin.pk, retries=0)
    return f"Connected, and {target.model_id} answered. {listed}."


def _model_to_try(connection_name: str) -> Target | None:
    """The first that was picked, or else the default. A router has none, and gets its cheapest paid one."""
    catalogue = Catalogue()
    connection = catalogue.connections[connection_name]
    names = [f"{connection_name}/{each}" for each in connection.allowed_models or offered_models(connection)]
    if connection.kind == "openrouter" and not connection.allowed_models:
        names.sort(key=lambda name: sum(catalogue.price(name) or ()) or math.inf)
    return catalogue.target(names[0]) if names else None
