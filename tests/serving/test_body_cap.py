"""A body is judged by its declared length, before any of it is sent."""

import socket

import pytest

FOR_A_FILE_ONLY = 20 * 2**20


def head_of(target, length):
    return f"POST {target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n".encode()


def first_answer(client, target, length):
    client.sendall(head_of(target, length) + b"Expect: 100-continue\r\n\r\n")
    return int(client.recv(1000).split()[1])


@pytest.mark.parametrize(
    ("target", "length", "status"),
    [
        ("/send/", 9_999_999_999, 413),
        ("/send/", FOR_A_FILE_ONLY, 413),
        ("/send/?next=/uploads", FOR_A_FILE_ONLY, 413),
        ("/api/v1/uploads", FOR_A_FILE_ONLY, 100),
        ("/api/v1/uploads?from=script", FOR_A_FILE_ONLY, 100),
        ("/api/v1/uploads", 2 * FOR_A_FILE_ONLY, 413),
    ],
)
def test_only_an_upload_may_be_as_large_as_a_file(server, target, length, status):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as client:
        assert first_answer(client, target, length) == status


def test_each_request_on_a_kept_connection_has_its_own_limit(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as client:
        client.sendall(head_of("/api/v1/uploads", 0) + b"\r\n")
        refusal = b""
        while not refusal.endswith(b"}"):
            more = client.recv(1000)
            assert more, "the server closed the connection"
            refusal += more
        assert refusal.startswith(b"HTTP/1.1 401")
        assert first_answer(client, "/send/", FOR_A_FILE_ONLY) == 413
