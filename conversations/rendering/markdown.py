"""Renders a whole reply."""

from conversations.rendering.layout import as_shown, lay_out
from conversations.rendering.sanitiser import safe_html
from conversations.rendering.shielding import normalise


def render_markdown(text: str) -> str:
    """Safe HTML to put in a `.prose` container: a sequence of elements, with nothing between them."""
    return safe_html(as_shown(lay_out(normalise(text)).children))
