"""Every connection here goes to our own server on loopback. Only the Host header differs."""

import socket

import httpx
import pytest
from django.test import override_settings
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from conversations.serving.hosts import is_our_host
from tests.support.people import session_cookie


def get(server, path, host):
    return httpx.get(f"{server.url}{path}", headers={"Host": host}, trust_env=False)


def open_socket(server, user, host):
    headers = {"Origin": f"http://{host}", "Cookie": "=".join(session_cookie(user))}
    to_our_server = socket.create_connection(("127.0.0.1", server.port))
    return connect(f"ws://{host}/ws/", sock=to_our_server, additional_headers=headers, proxy=None)


def test_loopback_names_addresses_and_the_machines_own_name_are_served(server):
    hosts = ["localhost:8000", "Chat.localhost", "192.0.2.7:8000", "[2001:db8::1]:80", socket.gethostname()]
    assert [get(server, "/accounts/login/", host).status_code for host in hosts] == [200] * len(hosts)


@pytest.mark.parametrize("host", ["other.test", "127.0.0.1.other.test", "localhost.other.test", "a b", ""])
def test_any_other_name_gets_a_page_that_names_the_setting(server, host):
    page, answer = get(server, "/accounts/login/", host), get(server, "/api/v1/conversations", host)
    assert (page.status_code, "COPPICE_PUBLIC_URL" in page.text, "<form" in page.text) == (400, True, False)
    assert (answer.status_code, "COPPICE_PUBLIC_URL" in answer.json()["detail"]) == (400, True)
    assert get(server, "/healthz", host).status_code == 200


def test_a_socket_is_refused_under_any_other_name(server, user):
    with open_socket(server, user, "localhost") as accepted:
        assert accepted.response.status_code == 101
    with pytest.raises(InvalidStatus, match="HTTP 403"), open_socket(server, user, "other.test"):
        pass


def test_a_name_that_only_starts_like_the_machines_is_not_its_own(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Box")
    monkeypatch.setattr("conversations.serving.hosts._full_name", lambda: "box.home.test")
    names = ["box", "box.local", "box.home.test", "box.other.test"]
    assert [is_our_host(name) for name in names] == [True, True, True, False]


def test_with_a_public_address_only_that_and_loopback_are_ours():
    with override_settings(PUBLIC_URL="https://chat.test", ALLOWED_HOSTS=["chat.test", "localhost"]):
        assert [is_our_host(name) for name in ("chat.test", "localhost", "192.0.2.7")] == [True, True, False]
