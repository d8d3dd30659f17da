"""Requests to one server. The HTTP library's errors end here."""

import json
import re
import socket
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address
from typing import Any
from urllib.parse import urlsplit

import httpx2

from coppice._errors import ConnectionFailed, RequestRefused
from coppice._parts import File

Json = dict[str, Any]
Events = Generator[tuple[str, Json], None, None]

_CONNECT_SECONDS = 10


class Http:
    def __init__(self, url: str, token: str, timeout: float | None) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"{url!r} is not an address that starts with http:// or https://.")
        # Otherwise the HTTP library would refuse it in an error that quotes it.
        if not re.fullmatch("[!-~]+", token):
            raise ValueError("The token has a space or an unusual character in it. Copy it again.")
        self.origin = url.rstrip("/").removesuffix("/api/v1")
        self._client = httpx2.Client(
            base_url=f"{self.origin}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
            # A proxy named in the environment cannot reach this machine, and should not see the token.
            transport=httpx2.HTTPTransport() if _is_this_machine(address.hostname) else None,
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: str | None) -> Json:
        return self._json("GET", path, params={name: value for name, value in query.items() if value})

    def post(self, path: str, body: Mapping[str, object]) -> Json:
        return self._json("POST", path, **_as_content(body))

    def put(self, path: str, body: Mapping[str, object]) -> Json:
        return self._json("PUT", path, **_as_content(body))

    def patch(self, path: str, body: Mapping[str, object]) -> Json:
        return self._json("PATCH", path, **_as_content(body))

    def delete(self, path: str) -> None:
        with self._answer("DELETE", path):
            pass

    def upload(self, file: File) -> Json:
        # It is sent at once. If that fails, it must not outlive a temporary chat.
        return self._json("POST", "/uploads?temporary=true", files={"file": (file.name or "file", file.data)})

    def download(self, path: str) -> bytes:
        with self._answer("GET", path) as response:
            return response.read()

    def events(self, path: str, body: Mapping[str, object]) -> Events:
        with self._answer("POST", path, **_as_content({**body, "stream": True})) as response:
            # The first and last events hold whole turns.
            for event in httpx2.EventSource(response, max_event_size=None):
                data = json.loads(event.data)
                if event.event == "error":
                    raise RequestRefused(data["detail"], 404)
                yield event.event, data
                if event.event == "done":
                    return
        raise ConnectionFailed(f"The connection to {self.origin} closed before the reply had ended.")

    def _json(self, method: str, path: str, **request: Any) -> Json:
        with self._answer(method, path, **request) as response:
            return self._read_json(response)

    @contextmanager
    def _answer(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        try:
            with self._client.stream(method, path, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx2.ConnectError as error:
            raise ConnectionFailed(
                f"Cannot reach {self.origin} ({error}). Is Coppice running there?"
            ) from None
        except httpx2.TimeoutException:
            raise ConnectionFailed(f"{self.origin} sent nothing for too long.") from None
        except httpx2.RequestError as error:
            raise ConnectionFailed(f"The connection to {self.origin} failed: {error}") from None

    def _refusal(self, response: httpx2.Response) -> Exception:
        if response.status_code == 401:
            detail = "The server does not know this token. It may have been revoked: make one in Settings."
        else:
            detail = self._read_json(response).get("detail") or response.reason_phrase
        return RequestRefused(detail, response.status_code)

    def _read_json(self, response: httpx2.Response) -> Json:
        try:
            if isinstance(data := json.loads(response.read()), dict):
                return data
        except ValueError:
            pass
        moved = f", pointing to {response.headers['Location']}" if "Location" in response.headers else ""
        raise ConnectionFailed(
            f"The answer from {self.origin} is not Coppice's (HTTP {response.status_code}{moved}). "
            "Check the address, and any proxy."
        )


def given(**fields: object) -> Json:
    """Without those that were left out."""
    return {name: value for name, value in fields.items() if value is not None}


def _is_this_machine(host: str) -> bool:
    address: IPv4Address | IPv6Address | None = None
    with suppress(OSError, ValueError):
        address = IPv4Address(socket.inet_aton(host))  # It reads short forms too, such as 127.1.
    with suppress(ValueError):
        address = IPv6Address(host).ipv4_mapped or IPv6Address(host)
    if address:
        return address.is_loopback or address.is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _as_content(body: Mapping[str, object]) -> Json:
    """As ASCII, so that half of a surrogate pair reaches the server, which says what is wrong."""
    return {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
