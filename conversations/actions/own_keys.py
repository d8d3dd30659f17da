"""A person's own key for a connection."""

from urllib.parse import urlsplit

from django.db import transaction

from conversations.actions.locks import lock_user
from conversations.core.errors import Conflict, Invalid, NotFound
from conversations.models import User
from conversations.models.connections import Connection, OwnKey
from conversations.queries.catalogue import all_connections, base_url_of
from conversations.queries.own_keys import address_mark


@transaction.atomic
def save_own_key(user: User, connection_name: str, key: str, seen_address: str) -> None:
    lock_user(user.pk)
    # Or it could be saved between a change of URL and the deletion of the keys.
    list(Connection.objects.select_for_update().filter(name=connection_name).values_list("pk"))
    connection = next((each for each in all_connections() if each.name == connection_name), None)
    if connection is None or not connection.takes_own_keys:
        raise NotFound("This connection does not take people’s own keys.")
    if seen_address != address_mark(connection, base_url_of(connection)):
        raise Conflict(f"The address of {connection.name} has changed. Check it, and give your key again.")
    if urlsplit(base_url_of(connection)).username:
        # Both go in one header, and the login wins.
        raise Invalid(f"{connection.name} has a login in its URL, so your key would not be used.")
    own, _ = OwnKey.objects.get_or_create(user=user, connection=connection)
    own.address_mark = seen_address
    own.set_key(key)
    own.save()


def remove_own_key(user: User, connection_name: str) -> None:
    OwnKey.objects.filter(user=user, connection__name=connection_name).delete()
