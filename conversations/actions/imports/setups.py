"""Which changes of setup an import stores."""

from collections.abc import Mapping

from conversations.core.setup_change import NO_CHANGE, Change
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.setups import stated_in
from conversations.models import Conversation, Turn
from conversations.queries.branches import carrier_below
from conversations.queries.setups import setup_below


def without_tools(change: Change) -> Change:
    """A file can take tools away, but must not be able to give a model any."""
    return change.without(["tools"]) if change.tools else change


def keep_own_setup(chat: Chat, conversation: Conversation, known: Mapping[str, Turn]) -> None:
    """For a chat that joins another's tree. Where it branches off, its own prompt and settings start."""
    stated = stated_in(chat.setup)
    for turn in chat.turns if stated else []:
        parent = known.get(turn.parent or "")
        if turn.id in known or (turn.parent and not (parent and carrier_below(parent))):
            continue
        here = setup_below(parent) if parent else conversation.setup
        own = Change(**{name: value for name, value in stated.items() if getattr(here, name) != value})
        turn.setup = own.then(turn.setup or NO_CHANGE) or None
