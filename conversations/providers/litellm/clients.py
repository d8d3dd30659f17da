"""Gives LiteLLM our clients. Its own follow redirects with x-api-key, and take loopback to a proxy."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import httpx
import litellm
from litellm.llms.custom_httpx.aiohttp_transport import LiteLLMAiohttpTransport
from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler, HTTPHandler, get_default_headers

from conversations.outside import httpx_client
from conversations.outside.aiohttp_client import reuse_headers, shared_session
from conversations.outside.proxy import proxy_for
from conversations.providers.litellm.tap import tapped

# Only for the calls that LiteLLM makes by itself, such as for a provider's access token.
_DEFAULT_SECONDS = 60

_held_back: ContextVar[list[bytes] | None] = ContextVar("held_back", default=None)


@contextmanager
def holding_back() -> Iterator[list[bytes]]:
    """Meanwhile this task's requests fail unsent, and their bodies are collected."""
    bodies: list[bytes] = []
    token = _held_back.set(bodies)
    try:
        yield bodies
    finally:
        _held_back.reset(token)


def replace_clients() -> None:
    """Passing a client with each call is not enough: many of its routes drop it, and make their own."""
    AsyncHTTPHandler.create_client = _async_client  # type: ignore[method-assign]
    HTTPHandler.create_client = _client  # type: ignore[method-assign]
    # For the providers that it reaches through OpenAI's SDK.
    litellm.aclient_session = _async_client()
    litellm.client_session = _client()


def _async_client(*_: Any, timeout: Any = None, **__: Any) -> httpx_client.AsyncClient:
    transport = _Transport(shared_session, owns_session=False)
    return httpx_client.async_client(
        transport, timeout=timeout or _DEFAULT_SECONDS, headers=get_default_headers()
    )


def _client(*_: Any, **__: Any) -> httpx_client.Client:
    return httpx_client.client(timeout=_DEFAULT_SECONDS, headers=get_default_headers())


class _Transport(LiteLLMAiohttpTransport):
    """aiohttp costs less for each token than httpx's own transport."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if (bodies := _held_back.get()) is not None:
            bodies.append(await request.aread())
            raise RuntimeError("This request was only to be looked at.")
        request.headers.update(reuse_headers(str(request.url)))
        return tapped(request, await super().handle_async_request(request))

    def get_valid_client_session(self) -> Any:
        return shared_session()

    async def _get_proxy_settings(self, request: httpx.Request) -> str | None:
        return proxy_for(str(request.url))
