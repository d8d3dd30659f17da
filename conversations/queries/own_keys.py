"""The keys that people give for their own calls."""

from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from conversations.db.prepared import prepared
from conversations.models.connections import Connection, OwnKey
from conversations.providers.kinds import api_url
from conversations.providers.protocol import Endpoint


def own_key_of(user_id: int, connection: Connection, base_url: str) -> OwnKey | None:
    """Only one that was given for this address, which the environment can change without our knowing."""
    mark = address_mark(connection, base_url)
    return next((key for key in _keys(user_id, connection.pk) if key.address_mark == mark), None)


def address_mark(connection: Connection, base_url: str) -> str:
    """Keyed, since pages carry it and an address from the environment can hold a password."""
    return salted_hmac("coppice.own-keys", _address(connection, base_url), algorithm="sha256").hexdigest()


def host_of(connection: Connection, base_url: str) -> str:
    return urlsplit(_address(connection, base_url)).netloc.rpartition("@")[2]


def _address(connection: Connection, base_url: str) -> str:
    return api_url(Endpoint(connection.name, connection.kind, base_url))


@prepared
def _keys(user_id: int, connection_id: int) -> QuerySet[OwnKey]:
    return OwnKey.objects.filter(user=user_id, connection=connection_id)
