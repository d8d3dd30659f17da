from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from conversations.presenters.passages import underlined
from conversations.presenters.turn_html import turn_html
from conversations.rendering.direction import MOST_CHARACTERS_READ, direction_of
from conversations.rendering.typed import render_typed
from conversations.rendering.workers import render_anywhere

register = template.Library()
register.simple_tag(turn_html)
register.simple_tag(underlined)


@register.filter
def typed(text: str) -> SafeString:
    return mark_safe(render_anywhere(text, render_typed)) if "```" in text else escape(text)


@register.filter
def direction(text: str) -> str:
    return direction_of(escape(text[:MOST_CHARACTERS_READ]))
