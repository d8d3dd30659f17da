"""Reaches an MCP server over streamable HTTP, or SSE. Neither follows a redirect to another origin."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio
import httpx2
from anyio.abc import ObjectSendStream
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError

from conversations.outside.httpx2_client import async_client_for
from conversations.tools.mcp.oauth import SignIn, cause_of
from conversations.tools.mcp.refusals import CredentialsWanted
from conversations.tools.mcp.servers import McpAddress, Records

if TYPE_CHECKING:
    from conversations.outside.httpx2_client import AsyncClient

# Callers limit the wait for an answer.
_TIMEOUT = httpx2.Timeout(15, read=None)
_MAX_EVENT_BYTES = 32 * 2**20

# A server that goes away is explained to the caller, and needs no traceback.
logging.getLogger("mcp.client.sse").addFilter(lambda record: not str(record.msg).startswith("Error in "))


@dataclass
class Exchange:
    """The client's errors leave out the HTTP status, which is often the whole explanation."""

    status: int = 0
    had_session: bool = False
    was_accepted: bool = False
    """So a later status is about another message, such as the answer to a ping while the tool runs."""


# The transport sends in its caller's context, so calls that run together each learn their own status.
_exchange: ContextVar[Exchange] = ContextVar("exchange")


def new_exchange() -> Exchange:
    """It describes this task's latest request from now on, and stays blank over stdio."""
    _exchange.set(exchange := Exchange())
    return exchange


class HttpLink:
    def __init__(self, address: McpAddress, records: Records | None, on_exit: Callable[[], None]) -> None:
        self._address, self._on_exit = address, on_exit
        self._auth = SignIn(address, records).auth if records and address.oauth.issuer else None
        self._relaying = anyio.CancelScope()
        self.is_sse = address.is_sse
        self.sent_keys: set[str] = set()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        # Making a client reads certificates and imports more modules.
        http = await asyncio.to_thread(
            async_client_for,
            self._address.url,
            headers=self._address.headers,
            auth=self._auth,
            timeout=_TIMEOUT,
            event_hooks={"response": [self._note]},
        )
        async with self._over_sse(http) if self.is_sse else self._streamable(http) as streams:
            yield streams

    def wants_credentials(self, error: BaseException | None, exchange: Exchange) -> CredentialsWanted | None:
        if isinstance(error, AuthorizationRequiredError):
            return CredentialsWanted(self._address.name, error.challenge.scopes if error.challenge else ())
        is_wanted = exchange.status == 401 and self._address.may_sign_in and not self._auth
        return CredentialsWanted(self._address.name) if is_wanted else None

    def explain(self, error: BaseException | None, exchange: Exchange) -> str | None:
        if isinstance(error, OAuthError):
            return f"could not be used with your sign-in: {cause_of(error)}."
        cause = error if isinstance(error, httpx2.RequestError) else error and error.__cause__
        if isinstance(error, UnicodeError) or isinstance(cause, httpx2.LocalProtocolError):
            return "has a token or header with a character that HTTP does not allow."
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                return "has a TLS certificate that could not be verified."
            return "could not be reached. Check its URL, and that it is running."
        match status := exchange.status:
            case 401 | 403:
                return f"refused the credentials (HTTP {status}). Check its token or headers."
            case 404 | 405 if not exchange.had_session:
                return f"is not at that URL (HTTP {status}). Such URLs often end in /mcp or /sse."
            case 301 | 302 | 303 | 307 | 308 if not isinstance(error, ConnectionClosedError):
                return "redirects elsewhere, and that is not followed. Give its final URL."
            case _ if status == 429 or status >= 500:
                return f"is failing or busy (HTTP {status})."
        return None

    @asynccontextmanager
    async def _streamable(self, http: "AsyncClient") -> AsyncIterator[Any]:
        transport = streamable_http_client(
            self._address.url,
            http_client=http,
            max_sse_event_size=_MAX_EVENT_BYTES,
            keep_open_on_network_error=True,
        )
        async with http, transport as streams:
            yield streams

    @asynccontextmanager
    async def _over_sse(self, http: "AsyncClient") -> AsyncIterator[Any]:
        def given(*_: Any, **__: Any) -> "AsyncClient":
            return http

        transport = sse_client(
            self._address.url, httpx_client_factory=given, max_sse_event_size=_MAX_EVENT_BYTES
        )
        relay, relayed = anyio.create_memory_object_stream[Any]()
        with relay, relayed:
            async with transport as (received, sent), anyio.create_task_group() as tasks:
                tasks.start_soon(self._relay_until_lost, received, relay)
                yield relayed, sent
                tasks.cancel_scope.cancel()

    async def _relay_until_lost(self, received: Any, relay: ObjectSendStream[Any]) -> None:
        """The client does not report a stream that ends while idle, so the next call would be lost."""
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async with relay:
                with self._relaying:
                    async for message in received:
                        await relay.send(message)
                self._on_exit()

    async def _note(self, response: httpx2.Response) -> None:
        request = response.request
        is_post = request.method == "POST"
        self.sent_keys.add(request.headers.get("Authorization", ""))
        if is_post or self.is_sse:
            exchange = _exchange.get()
            exchange.status = response.status_code
            exchange.was_accepted |= response.is_success
            exchange.had_session = is_post if self.is_sse else "Mcp-Session-Id" in request.headers
        is_left_to_auth = self._auth and response.status_code in (401, 403)
        # After a refused message, that transport sends no more, and leaves its callers waiting.
        if self.is_sse and is_post and response.is_error and not is_left_to_auth:
            self._relaying.cancel()
