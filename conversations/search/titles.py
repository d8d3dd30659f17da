"""Finds conversations by title. A search runs at each key press, so a long list is spelt out only once."""

import threading
from collections.abc import Sequence
from uuid import UUID

from cachetools import LRUCache
from django.db.models import QuerySet

from conversations.models import Conversation, User
from conversations.search.query import Phrase
from conversations.search.terms import spell_out

_KEPT_TITLES = range(100, 200_000)

# By owner: the revision of their list, and its titles.
_spelt: LRUCache[int, tuple[int, list[tuple[UUID, str]]]] = LRUCache(
    _KEPT_TITLES.stop, getsizeof=lambda kept: len(kept[1])
)
_lock = threading.Lock()


def ids_with_title(owner: User, all_theirs: QuerySet[Conversation], phrases: Sequence[Phrase]) -> list[UUID]:
    """Latest first."""
    found = _titles_of(owner, all_theirs) if phrases else []
    for spelling in {phrase.spelling for phrase in phrases}:
        found = [title for title in found if spelling in title[1]]
    return [pk for pk, _ in found]


def _titles_of(owner: User, all_theirs: QuerySet[Conversation]) -> list[tuple[UUID, str]]:
    with _lock:
        revision, titles = _spelt.get(owner.pk, (-1, []))
    if revision != owner.sidebar_revision:
        rows = all_theirs.order_by("-active_at", "id").values_list("id", "title")
        titles = [(pk, spell_out(title)) for pk, title in rows]
        if len(titles) in _KEPT_TITLES:
            with _lock:
                _spelt[owner.pk] = (owner.sidebar_revision, titles)
    return titles
