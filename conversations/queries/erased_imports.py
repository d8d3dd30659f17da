"""What an import must not bring back, because its owner has erased it or a reviewer has redacted it."""

from collections.abc import Container

from django.db.models import Q

from conversations.core.batches import batches
from conversations.formats.chats.chat import Chat, Found
from conversations.models import Conversation, ErasedImport, Turn, User
from conversations.queries.known_turns import key_of


def was_erased(user: User, found: Found) -> bool:
    own = ErasedImport.objects.filter(owner=user)
    ids = filter(None, [found.chat.id, found.chat.findings.flattened_id])
    if own.filter(conversation_key__in=list(map(key_of, ids))).exists():
        return True
    roots = [key_of(turn.id) for turn in found.chat.turns if found.joins_by_turn and turn.parent is None]
    return any(own.filter(turn_key__in=some).exists() for some in batches(roots))


def erased_among(conversation: Conversation, chat: Chat, known: Container[str]) -> set[str]:
    """The ids of the chat's turns that were erased from this conversation, and of all below them."""
    rows = ErasedImport.objects.filter(owner=conversation.owner_id, conversation_key=conversation.key)
    keys = set(rows.values_list("turn_key", flat=True))
    erased: set[str] = set()
    for turn in chat.turns if keys else []:
        if turn.id not in known and (turn.parent in erased or key_of(turn.id) in keys):
            erased.add(turn.id)
    return erased


def has_redactions_in_the_trash(user: User, found: Found) -> bool:
    """What is in the trash counts as new, so the file would bring the words back."""
    key = key_of(found.chat.id)
    same = Conversation.objects.filter(Q(pk=key) | Q(import_key=key)).values_list("pk", "owner")
    own = [conversation_id for conversation_id, owner_id in same if owner_id == user.pk]
    redacted = Turn.objects.filter(conversation__in=own).exclude(redaction="")
    return bool(own) and (
        redacted.in_trash().exists() or redacted.exclude(conversation__trashed_at=None).exists()
    )
