"""Carries out a command that may start replies."""

import hashlib
import re
from collections.abc import Callable

from django.http import HttpRequest

from conversations.actions.receipts import once
from conversations.actions.tree.growth import Added
from conversations.generation.supervisor import supervisor
from conversations.models import User

_PLACE_FIELDS = re.compile(rb"&?\b(shown|shows_fork|column)=[^&]*")


def carry_out(request: HttpRequest, user: User, command: Callable[[], Added]) -> Added:
    """The same `Idempotency-Key` on the same route and body gives the first result again."""
    key = request.headers.get("Idempotency-Key")
    if key:
        key = hashlib.sha256(f"{key}\n{request.path}\n".encode() + _asked(request)).hexdigest()
    added = once(user, key or None, command)
    supervisor.start(added.replies)
    return added


def _asked(request: HttpRequest) -> bytes:
    """The body, without where the tab was: the first try may have changed that."""
    return _PLACE_FIELDS.sub(b"", request.body) if "HX-Request" in request.headers else request.body
