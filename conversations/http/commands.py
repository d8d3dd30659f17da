"""What makes two requests the same command, and carrying out one that may start replies."""

import hashlib
import re
from collections.abc import Callable

from django.http import HttpRequest

from conversations.actions.receipts import once
from conversations.actions.tree.growth import Added
from conversations.generation.supervisor import supervisor
from conversations.models import User

# Django masks it afresh for each page, so every form has a key, the admin's and allauth's included.
_FORM_KEY = re.compile(rb"(?:^|&)csrfmiddlewaretoken=(\w{64})(?:&|$)")


def identity_of_form(request: HttpRequest, most_bytes: int) -> bytes | None:
    """Its key, address and fields. None if it has no key, or is too large to be let in."""
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    if request.content_type != "application/x-www-form-urlencoded" or size > most_bytes:
        return None
    in_form = _FORM_KEY.search(request.body)
    key = request.headers.get("Idempotency-Key") or (in_form and in_form[1].decode())
    return f"{key}\n{request.get_full_path()}\n".encode() + request.body if key else None


def key_of(request: HttpRequest) -> str | None:
    key = request.headers.get("Idempotency-Key")
    return hashlib.sha256(f"{key}\n{request.path}\n".encode() + request.body).hexdigest() if key else None


def carry_out(request: HttpRequest, user: User, command: Callable[[], Added]) -> Added:
    """The same `Idempotency-Key` on the same route and body gives the first result again."""
    added = once(user, key_of(request), command)
    supervisor.start(added.replies)
    return added
