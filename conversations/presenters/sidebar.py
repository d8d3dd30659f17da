"""The list of a user's conversations."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from itertools import groupby

from django.db.models import QuerySet

from conversations.db.prepared import prepared
from conversations.models import Conversation, User
from conversations.queries.access import own_conversations

FIRST_PAGE = 50
_AGES = ((0, "Today"), (1, "Yesterday"), (7, "Last 7 days"), (30, "Last 30 days"))


@dataclass(frozen=True)
class Sidebar:
    groups: list[tuple[str, list[Conversation]]]
    revision: int
    size: int
    has_more: bool
    archived: bool
    has_archive: bool

    @property
    def larger_size(self) -> int:
        # Doubling keeps the total work linear, although the whole list is sent each time.
        return self.size * 2


def sidebar(user: User, zone: tzinfo, *, size: int = FIRST_PAGE, archived: bool = False) -> Sidebar:
    owned = own_conversations(user)
    # `archived=False` would be written as NOT archived, which SQLite cannot look up in the index.
    listed = list(owned.filter(archived__in=[archived]).order_by("-pinned", "-active_at")[: size + 1])
    today = datetime.now(zone).date()
    groups = groupby(listed[:size], key=lambda conversation: _heading(conversation, today, zone))
    return Sidebar(
        groups=[(heading, list(group)) for heading, group in groups],
        revision=user.sidebar_revision,
        size=size,
        has_more=len(listed) > size,
        archived=archived,
        has_archive=owned.filter(archived__in=[True]).exists(),
    )


@prepared
def sidebar_revisions(user_id: int) -> QuerySet[User, int]:
    """One, or none if the account has gone or been disabled."""
    return User.objects.filter(pk=user_id, is_active=True).values_list("sidebar_revision", flat=True)


def _heading(conversation: Conversation, today: date, zone: tzinfo) -> str:
    if conversation.archived:
        return "Archived"
    if conversation.pinned:
        return "Pinned"
    day = conversation.active_at.astimezone(zone).date()
    return next((heading for days, heading in _AGES if (today - day).days <= days), f"{day:%B %Y}")
