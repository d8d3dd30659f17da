from django import template

from conversations.presenters.turn_html import turn_html

register = template.Library()
register.simple_tag(turn_html)
