"""Reaches an MCP server over streamable HTTP. The transport follows no redirect to another origin."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError

from conversations.outside.httpx2_client import async_client_for
from conversations.tools.mcp.servers import McpAddress

# Callers limit the wait for an answer.
_TIMEOUT = httpx2.Timeout(15, read=None)
_MAX_EVENT_BYTES = 32 * 2**20


class HttpLink:
    def __init__(self, address: McpAddress) -> None:
        self._address = address
        # The client's errors leave out the HTTP status, which is often the whole explanation.
        self._last_status: int | None = None

    @property
    def is_suspect(self) -> bool:
        """Servers differ in the status with which they refuse a session that they have forgotten."""
        return self._last_status is not None and self._last_status >= 400

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        # Making a client reads certificates and imports more modules.
        http = await asyncio.to_thread(
            async_client_for,
            self._address.url,
            headers=self._address.headers,
            timeout=_TIMEOUT,
            event_hooks={"response": [self._note_status]},
        )
        transport = streamable_http_client(
            self._address.url,
            http_client=http,
            max_sse_event_size=_MAX_EVENT_BYTES,
            keep_open_on_network_error=True,
        )
        async with http, transport as streams:
            yield streams

    def explain(self, error: BaseException | None) -> str | None:
        cause = error.__cause__ if error else None
        if isinstance(error, UnicodeError) or isinstance(cause, httpx2.LocalProtocolError):
            return "has a token or header with a character that HTTP does not allow."
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                return "has a TLS certificate that could not be verified."
            return "could not be reached. Check its URL, and that it is running."
        if isinstance(error, ConnectionClosedError):
            return None
        match self._last_status:
            case 401 | 403:
                return f"refused the credentials (HTTP {self._last_status}). Check its token or headers."
            case 404 | 405 if "session" not in str(error).lower():
                return f"is not at that URL (HTTP {self._last_status}). Such URLs often end in /mcp."
            case 301 | 302 | 303 | 307 | 308:
                return "redirects elsewhere, and that is not followed. Give its final URL."
            case int(status) if status == 429 or status >= 500:
                return f"is failing or busy (HTTP {status})."
        return None

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._last_status = response.status_code
