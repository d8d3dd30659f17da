"""Whether a reply has the passage that a side question quotes."""

from functools import partial
from uuid import UUID

from conversations.core.errors import Invalid
from conversations.models import User
from conversations.queries import access
from conversations.queries.replies import whole_through
from conversations.rendering.passages import has_passage
from conversations.rendering.workers import run_anywhere


def check_quote(user: User, turn_id: UUID, quote: str) -> None:
    text = whole_through(access.own_turn(user, turn_id)).text
    if not run_anywhere(partial(has_passage, text, quote), [text], otherwise=lambda: quote in text):
        raise Invalid("The quote is not in that turn. Copy a passage from its text.")
