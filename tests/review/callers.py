"""People who call the real server's pages and API, all through one HTTP client."""

import secrets

import pytest
from django.conf import settings
from django.http import HttpRequest
from django.middleware.csrf import get_token

from conversations.actions.accounts.users import create_api_token
from conversations.models import User
from tests.support.clients import http_client
from tests.support.people import session_cookie
from tests.support.waiting import eventually

SIGN_IN = "sent to sign in"


@pytest.fixture(scope="module")
def http(server):
    with http_client(server.url) as client:
        yield client


class Caller:
    def __init__(self, http, user):
        """With no user it is signed out."""
        self.http, self.user = http, user
        token = secrets.token_hex(16)
        cookies = [(settings.CSRF_COOKIE_NAME, token), *([session_cookie(user)] if user else [])]
        # Given with each request, so that the client's jar never lends one person's cookies to another.
        self._for_pages = {"Cookie": "; ".join(map("=".join, cookies)), "X-CSRFToken": token}
        self._for_api = {"Authorization": f"Bearer {create_api_token(user)}"} if user else {}

    def ask(self, request, headers=None):
        own = self._for_pages | (self._for_api if request["url"].startswith("/api/") else {})
        return self.http.request(**request, headers=own | (headers or {}))

    def masked_token(self):
        """As a page would put it in a form."""
        request = HttpRequest()
        request.META["CSRF_COOKIE"] = self._for_pages["X-CSRFToken"]
        return get_token(request)

    def outcome_of(self, request):
        response = self.ask(request)
        if response.status_code in (400, 409, 422):
            # Shown if the test fails, as the status alone does not say what the request lacks.
            print(response.text)
        return SIGN_IN if "/login/?next=" in response.headers.get("Location", "") else response.status_code


def wait_until_idle(users):
    """Or a reply that one test started would reach the fake provider during the next."""
    users = User.objects.filter(pk__in=[user.pk for user in users])
    # Replies come last: between two of its own, an experiment or a replay has none running.
    busy = [
        users.filter(conversations__experiments__variants__status="running"),
        users.filter(conversations__replays__status="running"),
        users.filter(imports__status="running"),
        users.filter(conversations__turns__status="streaming"),
    ]
    eventually(lambda: not any(each.exists() for each in busy))
