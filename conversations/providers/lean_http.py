"""The lean reader's HTTP sessions, one for each event loop."""

import asyncio
import functools
import ssl
import urllib.request
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx

_sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}
# The certificates that httpx trusts, as it is httpx that lists the same server's models.
_trusted: ssl.SSLContext = httpx.create_ssl_context()


async def post(url: str, headers: Mapping[str, str], body: Mapping[str, Any]) -> aiohttp.ClientResponse:
    # A redirect would take the key and the conversation to an address that no admin chose.
    return await _session().post(
        url, headers=headers, json=body, proxy=_proxy_for(url), allow_redirects=False
    )


async def close_connections() -> None:
    if session := _sessions.pop(asyncio.get_running_loop(), None):
        await session.close()


def _session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        _sessions[loop] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=_trusted),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            # A compressing proxy would hold tokens back until it had a block of them.
            headers={"Accept-Encoding": "identity", "User-Agent": "Coppice"},
        )
    return _sessions[loop]


@functools.lru_cache(maxsize=64)
def _proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would also send logins from ~/.netrc."""
    parts = urlsplit(url)
    is_direct = urllib.request.proxy_bypass(parts.netloc.rpartition("@")[2])
    return None if is_direct else urllib.request.getproxies().get(parts.scheme)
