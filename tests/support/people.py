import secrets

from django.conf import settings
from django.test import Client

from conversations.actions.accounts.users import create_user
from tests.support.clients import http_client


def new_user(password=None, *, admin=False):
    return create_user(f"user-{secrets.token_hex(4)}", password, admin=admin)


def client_for(user):
    client = Client()
    client.force_login(user)
    return client


def session_cookie(user):
    name = settings.SESSION_COOKIE_NAME
    return name, client_for(user).cookies[name].value


def browser_like_client(server, user):
    """For a real server, with a CSRF token. With no user it is signed out."""
    token = secrets.token_hex(16)
    cookies = {settings.CSRF_COOKIE_NAME: token} | dict([session_cookie(user)] if user else [])
    return http_client(server.url, cookies=cookies, headers={"X-CSRFToken": token}, follow_redirects=True)
