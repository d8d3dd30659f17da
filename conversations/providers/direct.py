"""What the readers that make their own HTTP calls share: the key's header, and what a fault means."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import aiohttp

from conversations.core.errors import ProviderError
from conversations.core.events import Finished
from conversations.core.usage import Usage
from conversations.providers.deltas import Output
from conversations.providers.error_text import error_message, policy_block
from conversations.providers.failures import Failures
from conversations.providers.outcome import MALFORMED
from conversations.providers.protocol import Endpoint

_MOST_ERROR_BYTES = 64 * 1024
_UNREACHABLE = (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL)


def headers_of(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.api_key.strip()
    # A password in the URL takes the same header.
    return {"Authorization": f"Bearer {key}"} if key and not urlsplit(endpoint.base_url).username else {}


async def error_body(response: aiohttp.ClientResponse, seconds: float) -> str:
    try:
        async with asyncio.timeout(seconds):
            start = await response.content.readexactly(_MOST_ERROR_BYTES)
    except asyncio.IncompleteReadError as whole:
        start = whole.partial
    return start.decode(errors="replace")


async def blocked_or_raise(response: aiohttp.ClientResponse, failures: Failures, seconds: float) -> Finished:
    body = await error_body(response, seconds)
    if reason := policy_block(response.status, body):
        return Finished("content_filter", reason, Usage(), failures.quotable(error_message(body)))
    raise failures.of_status(response.status, body, response.headers)


@contextmanager
def explaining_faults(failures: Failures, output: Output, silence_seconds: float) -> Iterator[None]:
    try:
        yield
    except (ProviderError, TimeoutError, aiohttp.ClientError, *MALFORMED) as error:
        failure = _failure_of(error, failures, silence_seconds)
        if output.has_begun:
            failure.retry_after = None
        # Unchained, or a logged traceback would show the request's headers.
        raise failure from None


def _failure_of(error: BaseException, failures: Failures, silence_seconds: float) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    if isinstance(error, _UNREACHABLE):
        return failures.unreachable(error)
    if isinstance(error, TimeoutError):
        return failures.silent(silence_seconds)
    if isinstance(error, aiohttp.ClientConnectionError | aiohttp.ClientPayloadError):
        return failures.cut()
    return failures.not_an_api()
