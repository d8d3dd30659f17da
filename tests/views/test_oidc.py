"""Against a provider that says what each test needs. tests/browser/test_oidc.py has a real one."""

import json
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.db import connection
from django.test import Client, override_settings

from conversations import migrations
from tests.support.people import client_for

BASIC, POST = "client_secret_basic", "client_secret_post"
CLIENT_ID, SECRET = "urn:coppice", "a+b/c"


class Answers(BaseHTTPRequestHandler):
    """Each first part of a path is an issuer."""

    def do_GET(self):
        provider, base = self.server, self.base
        if self.path.endswith("/userinfo"):
            return self.answer(200, {"sub": provider.subject})
        endpoints = {f"{name}_endpoint": f"{base}/{name}" for name in ("authorization", "token", "userinfo")}
        methods = {"token_endpoint_auth_methods_supported": provider.methods} if provider.methods else {}
        return self.answer(200, {"issuer": provider.issuer or base, "jwks_uri": base} | endpoints | methods)

    def do_POST(self):
        provider, body = (
            self.server,
            dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())),
        )
        given = {BASIC: self.headers["Authorization"], POST: body.get("client_secret")}
        right = {BASIC: "Basic " + b64encode(b"urn%3Acoppice:a%2Bb%2Fc").decode(), POST: SECRET}
        provider.tried += [method for method, secret in given.items() if secret]
        if given[provider.takes] != right[provider.takes]:
            return self.answer(401, {"error": "invalid_client"})
        claims = {"iss": provider.issuer or self.base, "sub": provider.subject, "aud": CLIENT_ID}
        token = jwt.encode(claims | {"exp": int(time.time()) + 600}, "k" * 32)
        return self.answer(200, {"access_token": "token", "id_token": token})

    @property
    def base(self):
        return f"{self.server.url}/{self.path.split('/')[1]}"

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(user):
    with HTTPServer(("127.0.0.1", 0), Answers) as server:
        vars(server).update(subject=f"sub-{user.pk}", issuer="", methods=None, takes=BASIC, tried=[])
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def pointed_at(provider, issuer):
    url = f"{provider.url}/{issuer}"
    app = {"provider_id": "sso", "name": "SSO", "client_id": CLIENT_ID, "secret": SECRET}
    providers = {"openid_connect": {"APPS": [app | {"settings": {"server_url": url}}]}}
    return override_settings(OIDC_URL=url, OIDC_NAME="SSO", SOCIALACCOUNT_PROVIDERS=providers)


def signed_in_as(provider, issuer, *, linking=None):
    client = client_for(linking) if linking else Client()
    with pointed_at(provider, issuer):
        sent_to = client.post("/accounts/oidc/" + "?process=connect" * bool(linking)).url
        state = dict(parse_qsl(urlsplit(sent_to).query))["state"]
        client.get("/accounts/oidc/sso/callback/", {"code": "code", "state": state})
    return int(client.session.get("_auth_user_id", 0)) or None


def link_as_released(user, provider, **more):
    extra_data = {"userinfo": {"sub": provider.subject}, **more}
    SocialAccount.objects.create(user=user, provider="sso", uid=provider.subject, extra_data=extra_data)


def test_the_same_subject_at_another_issuer_is_another_person(provider, user, stranger):
    signed_in_as(provider, "old", linking=user)
    assert signed_in_as(provider, "new") is None
    for issuer, words in {"old": "You can sign in with SSO", "new": "Link to SSO"}.items():
        with pointed_at(provider, issuer):
            assert words in client_for(user).get("/settings/").text
    signed_in_as(provider, "new", linking=stranger)
    assert [signed_in_as(provider, issuer) for issuer in ("old", "new")] == [user.pk, stranger.pk]


def test_a_link_from_the_first_release_works_at_its_own_issuer_alone(provider, user):
    link_as_released(user, provider, id_token={"iss": f"{provider.url}/old", "sub": provider.subject})
    assert signed_in_as(provider, "new") is None
    provider.issuer = f"{provider.url}/old"
    assert signed_in_as(provider, "new") is None
    assert [signed_in_as(provider, issuer) for issuer in ("old", "new", "old")] == [user.pk, None, user.pk]
    provider.subject = user.socialaccount_set.get().uid
    assert signed_in_as(provider, "old") is None


def test_the_upgrade_ties_a_link_that_names_no_issuer_to_the_provider_of_that_day(provider, user):
    link_as_released(user, provider)
    [file] = Path(migrations.__file__).parent.glob("*_budgets_and_sessions.py")
    with pointed_at(provider, "old"):
        migration = import_module(f"{migrations.__name__}.{file.stem}")
        migration.note_where_links_were_made(apps, SimpleNamespace(connection=connection))
    assert [signed_in_as(provider, issuer) for issuer in ("new", "old")] == [None, user.pk]


@pytest.mark.parametrize(
    ("methods", "tried"),
    [(None, [BASIC]), ([POST, BASIC], [BASIC]), ([POST], [POST]), ([BASIC, POST], [BASIC, POST])],
)
def test_the_token_request_authenticates_as_the_metadata_says(provider, user, methods, tried):
    provider.methods, provider.takes = methods, tried[-1]
    signed_in_as(provider, "old", linking=user)
    assert (provider.tried, user.socialaccount_set.count()) == (tried, 1)
