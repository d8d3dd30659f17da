"""The setup that holds on each branch of a chat."""

from collections.abc import Collection, Mapping
from typing import Any

from conversations.core.parts import files_of, text_of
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


def lift_system_messages(chat: Chat, system_ids: Collection[str]) -> None:
    """One that stands above everything else on its branch becomes that branch's system prompt."""
    answered = {turn.parent for turn in chat.turns}
    named = {label.tip for label in chat.labels} | {each.turn for turn in chat.turns for each in turn.sources}
    prompts: dict[str | None, str] = {None: chat.system_prompt}
    kept = []
    for turn in chat.turns:
        if turn.parent in prompts:
            above = prompts[turn.parent]
            is_plain = not (turn.left_out or turn.notices or files_of(turn.parts))
            # With nothing below it, a note is the only place for its words.
            if turn.id in system_ids and is_plain and turn.id in answered and turn.id not in named:
                prompts[turn.id] = "\n\n".join(dict.fromkeys(filter(None, [above, text_of(turn.parts)])))
                continue
            turn.parent = None
            if above != chat.system_prompt:
                turn.setup = Change(system_prompt=above).then(turn.setup or NO_CHANGE)
        kept.append(turn)
    chat.turns = kept


def follow_recorded(chat: Chat, recorded: Mapping[str | None, Mapping[str, Any]]) -> None:
    """For apps that record, by reply, some of the settings that it was given.

    Those of the open branch's last reply count as the chat's, so that it goes on as it would have there.
    """
    turns = {turn.id: turn for turn in chat.turns}
    latest: dict[str, Any] = {}
    step = chat.selected
    while step:
        latest, step = {**recorded.get(step, {}), **latest}, turns[step].parent
    usual = stated_in(chat.setup)
    changes: dict[str | None, Change] = {None: NO_CHANGE}
    for turn in chat.turns:
        given, above = recorded.get(turn.id, {}), changes[turn.parent]
        reset = [name for name in given for each in (latest, usual) if each.get(name, ...) == given[name]]
        own = {name: value for name, value in given.items() if name not in reset}
        if news := given and Change.model_validate(own | {"reset": reset}).news_after(above):
            turn.setup = (turn.setup or NO_CHANGE).then(news)
        changes[turn.id] = above.then(news) if news else above
