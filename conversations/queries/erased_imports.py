"""What an import must not bring back, because its owner has erased it."""

from collections.abc import Container

from conversations.core.batches import batches
from conversations.formats.chats.chat import Chat, Found
from conversations.models import Conversation, ErasedImport, User
from conversations.queries.known_turns import key_of


def was_erased(user: User, found: Found) -> bool:
    own = ErasedImport.objects.filter(owner=user)
    if own.filter(conversation_key=key_of(found.chat.id), turn_key=None).exists():
        return True
    roots = [key_of(turn.id) for turn in found.chat.turns if found.joins_by_turn and turn.parent is None]
    return any(own.filter(turn_key__in=some).exists() for some in batches(roots))


def erased_among(conversation: Conversation, chat: Chat, known: Container[str]) -> set[str]:
    """The ids of the chat's turns that were erased from this conversation, and of all below them."""
    rows = ErasedImport.objects.filter(owner=conversation.owner_id, conversation_key=conversation.key)
    keys = set(rows.values_list("turn_key", flat=True))
    erased: set[str] = set()
    for turn in chat.turns if keys else []:
        if turn.parent in erased or (turn.id not in known and key_of(turn.id) in keys):
            erased.add(turn.id)
    return erased
