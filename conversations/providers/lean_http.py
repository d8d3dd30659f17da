"""The lean reader's connections, and its pace."""

import asyncio
import functools
import json
import ssl
import urllib.request
from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx

from conversations.core.pace import pace
from conversations.providers.batching import may_read_at_once

DONE = object()
UNREADABLE = object()

_BURST_BYTES = 32 * 1024
_LONGEST_EVENT_BYTES = 32 * 1024 * 1024

_sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}
_trusted: ssl.SSLContext = httpx.create_ssl_context()


async def post(url: str, headers: Mapping[str, str], body: Mapping[str, Any]) -> aiohttp.ClientResponse:
    # A redirect would take the key and the conversation to an address that no admin chose.
    return await _session().post(
        url, headers=headers, json=body, proxy=_proxy_for(url), allow_redirects=False
    )


async def close_connections() -> None:
    if session := _sessions.pop(asyncio.get_running_loop(), None):
        await session.close()


async def event_batches(
    response: aiohttp.ClientResponse, silence_seconds: float
) -> AsyncGenerator[list[Any], None]:
    """The parsed data of the events that arrive together. A keep-alive comment does not end a silence."""
    loop, unfinished, reads = asyncio.get_running_loop(), bytearray(), 0
    deadline = loop.time() + silence_seconds
    while not response.content.at_eof():
        async with asyncio.timeout_at(deadline):
            received = await response.content.readany()
        whole, newline, rest = received.rpartition(b"\n")
        if newline:
            lines, unfinished = (bytes(unfinished) + whole).splitlines(), bytearray(rest)
        else:
            lines = []
            unfinished += rest
        if len(unfinished) > _LONGEST_EVENT_BYTES:
            raise ValueError("an event has no end")
        if batch := [_parsed(line[5:]) for line in lines if line.startswith(b"data:") and line[5:].strip()]:
            # aiohttp drops what it has buffered when a connection breaks, so it must not read ahead.
            with _unread(response):
                yield batch
                reads += 1
                # Until the beat, tokens gather in the kernel, which costs no CPU.
                if not may_read_at_once(reads) and len(received) < _BURST_BYTES and response.connection:
                    await pace.next_beat()
            # Some servers keep the connection open after this.
            if DONE in batch:
                return
            deadline = loop.time() + silence_seconds
    if unfinished.startswith(b"data:") and (last := _parsed(bytes(unfinished[5:]))) is not UNREADABLE:
        yield [last]


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data.decode(errors="replace"))
    except ValueError:
        return DONE if data.strip() == b"[DONE]" else UNREADABLE


@contextmanager
def _unread(response: aiohttp.ClientResponse) -> Iterator[None]:
    transport = response.connection.transport if response.connection else None
    if transport:
        transport.pause_reading()
    try:
        yield
    finally:
        if transport and not transport.is_closing():
            transport.resume_reading()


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
