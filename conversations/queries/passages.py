"""Whether a turn has the passage that a side question quotes."""

import html
from uuid import UUID

from django.utils.html import strip_tags

from conversations.core.errors import Invalid
from conversations.models import User
from conversations.queries import access
from conversations.queries.replies import whole_through
from conversations.rendering.workers import render_anywhere


def check_quote(user: User, turn_id: UUID, quote: str) -> None:
    """It may be as written or as shown. White space is ignored, as it is where the page underlines it."""
    text, wanted = whole_through(access.own_turn(user, turn_id)).text, _squeezed(quote)
    if wanted not in _squeezed(text) and wanted not in _squeezed(_as_shown(text)):
        raise Invalid("The quote is not in that turn. Copy a passage from its text.")


def _as_shown(markdown: str) -> str:
    return html.unescape(strip_tags(render_anywhere(markdown)))


def _squeezed(text: str) -> str:
    return "".join(text.split())
