"""Who may hold a socket open."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest

from conversations.models import User
from conversations.serving.hosts import is_our_host


def comes_from_our_page(scope: Mapping[str, Any]) -> bool:
    """Channels' own validator accepts any port on the host, and cookies are shared between ports."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    scheme = "https" if scope.get("scheme") == "wss" else "http"
    ours = {f"{scheme}://{headers.get(b'host')}", settings.PUBLIC_URL} - {""}
    return headers.get(b"origin") in ours and is_our_host(headers.get(b"host", ""))


def session_key_in(scope: Mapping[str, Any]) -> str:
    return str(scope["cookies"].get(settings.SESSION_COOKIE_NAME, ""))


def signed_in_user(scope: Mapping[str, Any]) -> User | None:
    """Looks afresh each time. Channels' `scope["user"]` outlives signing out."""
    request = HttpRequest()
    request.session = SessionStore(session_key_in(scope))
    user = get_user(request)
    return user if isinstance(user, User) else None
