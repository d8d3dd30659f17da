"""Says where a file differs from what an earlier import stored, since a stored turn never changes."""

from collections.abc import Iterator, Mapping

from conversations.core.parts import files_of, text_of
from conversations.core.text import counted
from conversations.formats.chats.chat import Chat
from conversations.models import Turn

_START_AFRESH = "delete the conversation and import it again."
FLATTENED = f"It came in earlier as one line of messages. To get its branches, {_START_AFRESH}"


def differences(chat: Chat, known: Mapping[str, Turn]) -> Iterator[str]:
    pairs = [(turn, known[turn.id]) for turn in chat.turns if turn.id in known]
    moved = sum(
        turn.parent is not None and (turn.parent not in known or known[turn.parent].id != stored.parent_id)
        for turn, stored in pairs
    )
    pairs = [(turn, stored) for turn, stored in pairs if not stored.redaction]
    if any(len(files) > len(stored.files) for turn, stored in pairs if (files := files_of(turn.parts))):
        yield (
            "Its files were not added, as their turns came in earlier without them. "
            f"To get them, {_START_AFRESH}"
        )
    if moved:
        yield (
            f"This file has {counted(moved, 'turn')} in another place than the earlier import gave, and "
            f"turns are never moved. To get this file's branches, {_START_AFRESH}"
        )
    reworded = (pair for pair in pairs if pair[0].id in chat.findings.own_words)
    # The text of a message that is only a file says whether the file came, which is told above.
    if count := sum(text_of(new.parts) not in ("", old.text) and not old.files for new, old in reworded):
        yield (
            f"This file would give {counted(count, 'turn')} with other links, documents or layout than the "
            f"earlier import did. To have that, {_START_AFRESH}"
        )


def in_trash_among(chat: Chat, known: Mapping[str, Turn]) -> set[str]:
    """The ids of the chat's turns that have been pruned here, and of the new ones below them."""
    trashed: set[str] = set()
    for turn in chat.turns:
        if known[turn.id].is_in_trash if turn.id in known else turn.parent in trashed:
            trashed.add(turn.id)
    return trashed
