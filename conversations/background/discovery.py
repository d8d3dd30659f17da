"""Asks connections which models they have."""

import logging

from django.template.defaultfilters import pluralize

from conversations.actions.connections import remember_listed_models
from conversations.core.errors import CoppiceError
from conversations.core.text import is_storable
from conversations.db.connections import in_database
from conversations.generation.asking import ask
from conversations.models import Connection, UsageRecord, User
from conversations.providers.listing import list_models
from conversations.queries.catalogue import Catalogue, all_connections, endpoint_of

logger = logging.getLogger(__name__)


async def refresh_models(connection: Connection) -> list[str]:
    model_ids = list(filter(is_storable, await list_models(endpoint_of(connection))))
    await in_database(remember_listed_models, connection, model_ids)
    return model_ids


async def refresh_environment_models() -> None:
    """Fills the model picker for connections that no admin has ever opened."""
    for connection in await in_database(all_connections):
        if connection.from_environment:
            try:
                await refresh_models(connection)
            except CoppiceError as error:
                logger.warning("Could not list models", extra={"cause": str(error)})


async def try_connection(admin: User, connection: Connection) -> str:
    """Says what worked, or raises. A listing can succeed with a bad key, so a picked model is also asked."""
    listed = await refresh_models(connection)
    if not connection.allowed_models:
        return f"Connected. It lists {len(listed)} model{pluralize(len(listed))}."
    target = (await in_database(Catalogue)).target(f"{connection.name}/{connection.allowed_models[0]}")
    await ask(target, [{"role": "user", "content": "Say OK."}], UsageRecord.Purpose.TEST, admin.pk, retries=0)
    return f"Connected, and {target.model_id} answered."
