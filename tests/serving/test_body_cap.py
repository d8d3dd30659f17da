"""A body is judged by its route, its declared length and its sender, before any of it is read."""

import re
import socket
from contextlib import contextmanager
from uuid import uuid4

import pytest
from django.conf import settings
from django.test import Client

from conversations.http.routes import LITTLE_BYTES, Route
from tests.review.routes import PAGE_PATHS
from tests.review.who_may import CASES
from tests.serving.inputs import api_operations, body_schemas, form_schemas
from tests.support.people import browser_like_client, client_for

FOR_A_FILE_ONLY = 20 * 2**20
# JSON spends six bytes on a control character.
FOR_A_MESSAGE = 6 * settings.MAX_MESSAGE_BYTES + 1000

# Any other string in a body counts as a person's text, so a new one fails until it has room or is listed.
SHORT_FIELDS = {
    *("model", "models", "picked", "other_model", "also", "tools", "title", "name", "preset_name", "format"),
    *("call_id", "approve", "deny", "without_files", "reason", "note", "q", "seen", "cell"),
}
# These read a system prompt under names that no form declares.
WITH_SETUPS = {"launch", "estimate_launch", "add_variant", "estimate_variant"}
NOT_TEXT = {"/sidebar/export/", "/uploads/", "/api/v1/uploads", "/import/", "/import/{import_id}/{number}/"}
NOT_TEXT |= {"/transcribe/", "/api/v1/transcriptions"}
# These have a box for each model: see views/test_many_models.py.
NOT_TEXT |= {
    "/settings/new-connection/",
    "/settings/connections/{name}/",
    "/settings/connections/{name}/hidden/",
}


@contextmanager
def connected(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as client:
        yield client


def head_of(target, length, method="POST"):
    return f"{method} {target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n".encode()


def first_answer(client, target, length, method="POST"):
    client.sendall(head_of(target, length, method) + b"Expect: 100-continue\r\n\r\n")
    return int(client.recv(1000).split()[1])


def whole_refusal(client):
    refusal = b""
    while not refusal.endswith(b"}"):
        more = client.recv(1000)
        assert more, "the server closed the connection"
        refusal += more
    return refusal.decode()


@pytest.mark.parametrize(
    ("target", "length", "status"),
    [
        ("/send/", 9_999_999_999, 413),
        ("/send/", "9" * 5000, 400),
        ("/send/", FOR_A_FILE_ONLY, 413),
        ("/send/?next=/uploads", FOR_A_FILE_ONLY, 413),
        ("/no/such/uploads", LITTLE_BYTES + 1, 413),
        ("/accounts/login/", LITTLE_BYTES, 100),
        ("/api/v1/uploads", FOR_A_FILE_ONLY, 100),
        ("/api/v1/%75ploads?from=script", FOR_A_FILE_ONLY, 100),
        ("/api/v1/uploads", 2 * FOR_A_FILE_ONLY, 413),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_an_upload_may_be_as_large_as_a_file(server, target, length, status):
    with connected(server) as client:
        assert first_answer(client, target, length) == status


def test_each_request_on_a_kept_connection_has_its_own_limit(server):
    with connected(server) as client:
        client.sendall(head_of("/api/v1/uploads", 0) + b"\r\n")
        assert whole_refusal(client).startswith("HTTP/1.1 401")
        assert first_answer(client, "/send/", FOR_A_FILE_ONLY) == 413


def has_text(schemas):
    is_free = lambda schema: not schema.keys() & {"format", "enum", "const", "contentSchema"}  # noqa: E731
    return any(
        schema.get("type") == "string" and is_free(schema) and name not in SHORT_FIELDS
        for name, schema in schemas
    )


def test_the_routes_with_a_persons_text_take_a_whole_message_and_the_others_little(server):
    pages = ((method, name) for name, method in CASES if name in PAGE_PATHS)
    wanted = {(method, PAGE_PATHS[name]): has_text(form_schemas(name)) for method, name in pages}
    wanted |= {("POST", PAGE_PATHS[name]): True for name in WITH_SETUPS}
    wanted |= {(method, path): has_text(body_schemas(each)) for method, path, each in api_operations()}
    wrong = []
    for (method, path), takes_text in wanted.items():
        if method == "POST" and path in NOT_TEXT:
            continue
        takes_text &= method not in ("GET", "DELETE")
        target = re.sub(r"{\w+}", "1", re.sub(r"{(?!flag|preset|prompt|token)\w+_id}", str(uuid4()), path))
        with connected(server) as client:
            status = first_answer(client, target, FOR_A_MESSAGE if takes_text else LITTLE_BYTES + 1, method)
        if status != (100 if takes_text else 413):
            wrong.append(f"{method} {path} {'must' if takes_text else 'need not'} take a message")
    assert not wrong
    assert wanted["POST", "/send/"] & wanted["POST", "/api/v1/threads"]


def test_a_route_that_anyone_can_reach_cannot_declare_more():
    with pytest.raises(ValueError, match="only small bodies"):
        Route("anyone", "file")


def test_a_whole_message_arrives_from_a_page_and_in_chunks_from_a_script(server, api, user):
    conversation, (turn, _) = api.chat("One")
    text = "é" * (settings.MAX_MESSAGE_BYTES // 2)
    with browser_like_client(server, user) as client:
        assert client.post(f"/turns/{turn['id']}/fact/", data={"text": text}).status_code == 204
    assert api.turn(turn)["fact"] == text
    pieces = [b'{"parent": null, "reply": false, "text": "', *[b"oak " * 8192] * 4, b'"}']
    added = api.http.post(f"/conversations/{conversation}/turns", content=iter(pieces))
    assert added.json()["turn"]["text"] == "oak " * 32768
    assert api.http.put(f"/turns/{turn['id']}/name", content=iter(pieces)).status_code == 413


@pytest.mark.parametrize(
    ("target", "header", "status", "cause"),
    [
        ("/accounts/login/", "", 413, "at most 65,536 bytes"),
        ("/uploads/", "Cookie: coppice_session=ended; coppice_csrf=" + "a" * 32, 401, "signed out"),
        ("/api/v1/uploads", "Authorization: Bearer wrong", 401, "valid token"),
    ],
)
def test_a_visitors_large_form_is_refused_before_it_is_sent(server, target, header, status, cause):
    headers = ["Content-Type: multipart/form-data; boundary=b", *filter(None, [header]), "", ""]
    with connected(server) as client:
        client.sendall(head_of(target, 23_000_000) + "\r\n".join(headers).encode())
        refusal = whole_refusal(client)
    assert (int(refusal.split()[1]), cause in refusal) == (status, True)


def test_a_form_of_many_small_fields_is_refused_in_words(server, api, user):
    field = b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n'
    # Twisted's own parser would hang up on it, as it has no end.
    form = {"content": field * 100_000, "headers": {"Content-Type": "multipart/form-data; boundary=b"}}
    with browser_like_client(server, user) as page, browser_like_client(server, None) as visitor:
        for response in (page.post("/uploads/", **form), api.http.post("/uploads", **form)):
            assert (response.status_code, "at most 1,000 fields" in response.text) == (422, True)
        assert visitor.post("/uploads/", **form).status_code == 401


@pytest.mark.parametrize(("is_signed_in", "status"), [(False, 401), (True, 403)])
def test_the_csrf_check_reads_a_form_only_once_its_sender_is_known(user, is_signed_in, status):
    client = Client(enforce_csrf_checks=True, headers={"HX-Request": "true"})
    if is_signed_in:
        client.force_login(user)
    client.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    response = client.post("/send/", {"text": "x"})
    assert (response.status_code, hasattr(response.wsgi_request, "_post")) == (status, is_signed_in)


def test_the_limits_hold_under_another_server(user):
    response = client_for(user).post("/settings/tokens/", {"name": "x" * LITTLE_BYTES})
    assert (response.status_code, "at most 65,536 bytes" in response.text) == (413, True)
