"""Asks a model for a conversation's title, and reads its answer."""

import re

from conversations.core.requests import Message

TITLE_LENGTH = 60
TITLE_INSTRUCTION = (
    "Write a title of at most six words for the conversation below, in its language. "
    "Answer with the title alone."
)
_EXCERPT_LENGTH = 1500
# Only what goes around the whole title: a heading's mark, a label, stars, quotes, or a sentence's full stop.
_WRAPPED = re.compile(
    r"""\#+\ (.*) | \*\*((?:(?!\*\*).)+)\*\* | \**Title\**:\**\ (.*) | \*([^*]+)\*
    | "([^"]+)" | “([^“”]+)” | ((?:.*\s)?[^\s.]+)\.""",
    re.VERBOSE,
)


def title_messages(question: str, answer: str) -> list[Message]:
    excerpt = f"User: {question[:_EXCERPT_LENGTH]}\n\nAssistant: {answer[:_EXCERPT_LENGTH]}"
    return [{"role": "user", "content": f"{TITLE_INSTRUCTION}\n\n{excerpt}"}]


def read_title(answer: str) -> str:
    """Empty where the model wrote something other than a title."""
    lines = answer.strip().splitlines()
    if len(lines) != 1:
        return ""
    title = lines[0]
    while len(title) <= _EXCERPT_LENGTH and (wrapped := _WRAPPED.fullmatch(title.strip())):
        title = "".join(filter(None, wrapped.groups()))
    title = title.strip()
    return title if len(title) <= TITLE_LENGTH else ""
