"""What stands around the thread, on a fresh page and in live frames alike."""

from typing import Any

from conversations.models import Conversation, Turn
from conversations.queries.branches import labels_of
from conversations.queries.replays import unfinished_replays


def surroundings(conversation: Conversation, end: Turn | None, *, is_fork: bool = False) -> dict[str, Any]:
    labels = labels_of(conversation)
    return {
        "conversation": conversation,
        "end": end,
        "is_fork": is_fork,
        "branch_name": labels.names.get(end.id, "") if end else "",
        "main_line": labels.main_line,
        "replays": unfinished_replays(conversation.id),
    }
