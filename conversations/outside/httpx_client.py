"""Clients for listing models, and for LiteLLM. One that is given a transport ignores the environment."""

import functools
import ssl
from typing import Any

import httpx

from conversations.outside.cookies import refusing_cookies
from conversations.outside.proxy import proxy_for

AsyncClient = httpx.AsyncClient
Client = httpx.Client


@functools.cache
def trusted_certificates() -> ssl.SSLContext:
    """The first call reads them from the disk, so make it off the event loop."""
    return httpx.create_ssl_context()


def async_client(transport: httpx.AsyncBaseTransport | None = None, **options: Any) -> AsyncClient:
    """A transport that is given must itself ask `proxy_for`."""
    return httpx.AsyncClient(
        transport=transport or _AsyncRoutes(), cookies=refusing_cookies(), follow_redirects=False, **options
    )


def client(**options: Any) -> Client:
    return httpx.Client(transport=_Routes(), cookies=refusing_cookies(), follow_redirects=False, **options)


def _route_of(request: httpx.Request) -> str | None:
    proxy = proxy_for(str(request.url))
    if proxy and not proxy.startswith(("http://", "https://")):
        raise httpx.ProxyError("The environment's proxy is not an HTTP proxy.")
    return proxy


class _AsyncRoutes(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._trusted = trusted_certificates()
        self._by_proxy: dict[str | None, httpx.AsyncBaseTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if (proxy := _route_of(request)) not in self._by_proxy:
            self._by_proxy[proxy] = httpx.AsyncHTTPTransport(self._trusted, proxy=proxy)
        return await self._by_proxy[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()


class _Routes(httpx.BaseTransport):
    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx.BaseTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if (proxy := _route_of(request)) not in self._by_proxy:
            self._by_proxy[proxy] = httpx.HTTPTransport(trusted_certificates(), proxy=proxy)
        return self._by_proxy[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()
