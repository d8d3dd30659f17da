"""Read-only links to a branch or a tree."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q

from conversations.actions import limits
from conversations.actions.changes import touch_sidebar
from conversations.actions.growth import Added
from conversations.actions.import_chat import create_from
from conversations.core.errors import Conflict
from conversations.core.vocabulary import UNFINISHED
from conversations.formats.chats.chat import Found
from conversations.models import Share, SiteSettings, User
from conversations.models.conversations import TITLE_LENGTH
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import chosen_leaf
from conversations.queries.shares import SharedTree
from conversations.queries.titles import title_of_path


@transaction.atomic
def share(user: User, end_id: UUID, *, title: str = "", whole_tree: bool = False) -> Share:
    touch_sidebar(user.pk)
    end = access.own_turn(user, end_id)
    if not SiteSettings.load().allows_sharing:
        raise Conflict("An admin has turned sharing off.")
    if not end.is_finished:
        raise Conflict("This reply is still being written. Wait for it, or stop it.")
    limits.check_text(title, "title")
    hidden = end.conversation.turns.filter(Q(prune_batch__isnull=False) | Q(status__in=UNFINISHED))
    return end.conversation.shares.create(
        title=" ".join(title.split())[:TITLE_LENGTH] or title_of_path(end),
        end=end,
        whole_tree=whole_tree,
        last_sequence=end.conversation.last_sequence,
        hidden_sequences=list(hidden.values_list("sequence", flat=True)) if whole_tree else [],
    )


def revoke(user: User, token: str) -> None:
    access.own_share(user, token).delete()


def continue_in_copy(user: User, token: str, turn_id: UUID | None = None) -> Added:
    """The copy has just what the link shows, and opens on the path through that turn."""
    chat = SharedTree(access.open_share(token)).as_chat(turn_id)
    copy = create_from(user, Found(chat, "A shared link"), Catalogue(user).default_model(), is_copy=True)
    return Added(chosen_leaf(copy.chosen_root_id))


def allow_sharing(is_allowed: bool) -> None:
    """Links are kept while it is off, and open again when it is turned back on."""
    SiteSettings.objects.update_or_create(pk=1, defaults={"allows_sharing": is_allowed})
