"""The connections for which a person can give their own key."""

from typing import NamedTuple

from conversations.models import User
from conversations.queries.catalogue import Catalogue, base_url_of
from conversations.queries.own_keys import address_mark, host_of, own_key_of


class KeySlot(NamedTuple):
    name: str
    host: str
    address_mark: str
    is_filled: bool


def key_slots(user: User, catalogue: Catalogue) -> list[KeySlot]:
    urls = ((each, base_url_of(each)) for each in catalogue.connections.values() if each.takes_own_keys)
    return [
        KeySlot(each.name, host_of(each, url), address_mark(each, url), bool(own_key_of(user.pk, each, url)))
        for each, url in urls
    ]
