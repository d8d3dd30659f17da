"""Anthropic stores a prefix only where a request marks it, and takes four marks."""

from collections.abc import Sequence

from conversations.core.requests import Message


def mark_for_cache(messages: Sequence[Message]) -> None:
    users = [index for index, message in enumerate(messages) if message["role"] == "user"]
    last = len(messages) - 1
    marked = {
        users[-1],  # A regenerated reply shares everything up to here.
        users[-1] - 1,  # An edit or a fork shares all but the last user message.
        # In a tool loop the next cycle reads this one. Otherwise this reads what the turn before stored,
        # which can lie further back than the 20 blocks that Anthropic searches from a mark.
        last if last > users[-1] else users[-2:][0],
    }
    if messages[0]["role"] == "system":
        marked.add(0)  # It outlasts trims and summaries, and covers the tool definitions too.
    for index in marked - {-1}:
        content = messages[index]["content"]
        # A tool's result is marked as a whole, even where it holds pictures.
        has_blocks = isinstance(content, list) and messages[index]["role"] != "tool"
        holder = content[-1] if has_blocks else messages[index]
        holder["cache_control"] = {"type": "ephemeral"}
