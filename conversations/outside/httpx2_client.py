"""Clients for MCP servers, and for downloading the built-in model."""

import asyncio
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import httpx2

from conversations.outside.cookies import refusing_cookies
from conversations.outside.proxy import proxy_for

if TYPE_CHECKING:
    AsyncClient = httpx2.AsyncClient
    """For annotations. Only this module makes one."""


def async_client_for(url: str, **options: Any) -> httpx2.AsyncClient:
    """For that origin alone. It reads certificates, so make it off the event loop."""
    transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(url))
    return httpx2.AsyncClient(
        transport=transport, cookies=refusing_cookies(), follow_redirects=False, **options
    )


class OriginNotAllowed(httpx2.TransportError):
    def __init__(self, origin: str) -> None:
        super().__init__(f"{origin} is not allowed")
        self.origin = origin


def origin_of(url: str | httpx2.URL) -> str:
    parsed = httpx2.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


def async_client_within(origins: Collection[str]) -> httpx2.AsyncClient:
    """For addresses that a server names. It refuses any other origin before it connects."""
    return httpx2.AsyncClient(transport=_Fence(origins), cookies=refusing_cookies(), follow_redirects=False)


class _Fence(httpx2.AsyncBaseTransport):
    def __init__(self, origins: Collection[str]) -> None:
        self._origins = origins
        self._opened: list[httpx2.AsyncBaseTransport] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (origin := origin_of(request.url)) not in self._origins:
            raise OriginNotAllowed(origin)
        transport = await asyncio.to_thread(httpx2.AsyncHTTPTransport, proxy=proxy_for(origin))
        self._opened.append(transport)
        return await transport.handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._opened:
            await transport.aclose()


def use_for_hugging_face() -> None:
    """The Hub redirects to where it keeps its files. httpx2 drops the token when the origin changes."""
    from huggingface_hub import get_session, set_client_factory

    # They keep HF_HUB_OFFLINE working.
    hooks = get_session().event_hooks
    set_client_factory(
        lambda: httpx2.Client(
            transport=_Routes(),
            cookies=refusing_cookies(),
            follow_redirects=True,
            timeout=None,
            event_hooks=hooks,
        )
    )


class _Routes(httpx2.BaseTransport):
    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx2.BaseTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if (proxy := proxy_for(str(request.url))) not in self._by_proxy:
            self._by_proxy[proxy] = httpx2.HTTPTransport(proxy=proxy)
        return self._by_proxy[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()
