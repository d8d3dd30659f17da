"""Tells from a request's headers alone whether its sender has an account."""

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie

from conversations.http.routes import Route
from conversations.queries.access import user_with_token


def is_known(route: Route, authorization: str, cookies: str) -> bool:
    """This only spares the server a stranger's body. The route still makes its own checks."""
    if route.sender == "token":
        return user_with_token(authorization.partition(" ")[2]) is not None
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME, ""))
    return get_user(request).is_authenticated
