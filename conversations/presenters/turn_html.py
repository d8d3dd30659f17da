"""A turn's HTML. Every send, switch and reload shows up to 40 turns again, nearly all of them unchanged."""

import hashlib
import threading

from cachetools import LRUCache
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from conversations.presenters.turns import TurnView

_MOST_CHARACTERS = 20_000_000
_UNSHOWN = ("branch_id", "chosen_child_id", "revision")

_rendered: LRUCache[bytes, SafeString] = LRUCache(_MOST_CHARACTERS, getsizeof=len)
_lock = threading.Lock()


def turn_html(view: TurnView) -> SafeString:
    if _shows_other_rows(view) or not view.turn.is_finished:
        return _render(view)
    key = _digest(view)
    with _lock:
        if key in _rendered:
            return _rendered[key]
    html = _render(view)
    if len(html) < _MOST_CHARACTERS:
        with _lock:
            _rendered[key] = html
    return html


def _render(view: TurnView) -> SafeString:
    return mark_safe(render_to_string("turns/_turn.html", {"view": view}))


def _shows_other_rows(view: TurnView) -> bool:
    return bool(view.has_sources or view.side_questions or view.with_facts or view.is_last_before_cut)


def _digest(view: TurnView) -> bytes:
    """Of all that the template is given, so that nothing ever has to be invalidated."""
    fields = [field for field in view.turn._meta.concrete_fields if field.name not in _UNSHOWN]
    columns = [getattr(piece, field.attname) for piece in view.whole.pieces for field in fields]
    marks = (view.is_unseen, view.is_abandoned, view.is_continued, view.left_behind)
    setups = [mark.signature for mark in view.setup_marks]
    return hashlib.sha256(repr((columns, view.pagers, view.notices, marks, setups)).encode()).digest()
