"""The setup that holds on each branch of a chat."""

from collections.abc import Mapping
from typing import Any

from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.formats.chats.chat import Chat

COMMON_FIELDS = ("system_prompt", "temperature", "max_tokens", "reasoning_effort")
"""Those that other apps have too."""


def changes_through(chat: Chat) -> dict[str | None, Change]:
    """By turn, all that the path down to it changes."""
    changes: dict[str | None, Change] = {None: NO_CHANGE}
    for turn in chat.turns:
        above = changes[turn.parent]
        changes[turn.id] = above.then(turn.setup) if turn.setup else above
    return changes


def stated_in(setup: Setup) -> dict[str, Any]:
    """Without what it leaves to the model."""
    return {name: value for name in COMMON_FIELDS if (value := getattr(setup, name)) not in (None, "")}


def set_own(chat: Chat, values: Mapping[str, Any]) -> None:
    options = {name: value for name, value in values.items() if name != "system_prompt"}
    chat.system_prompt = values.get("system_prompt", chat.system_prompt)
    chat.options = chat.options.model_copy(update=options)
