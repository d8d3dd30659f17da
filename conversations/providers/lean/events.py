"""The lean reader's chunks, taken from the socket a beat at a time."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager

import aiohttp

from conversations.core.pace import pace
from conversations.providers.batching import may_read_at_once
from conversations.providers.chunks import DONE, Chunk, ChunkParser, longest_wait
from conversations.providers.failures import Failures

_BURST_BYTES = 32 * 1024


async def chunk_batches(
    response: aiohttp.ClientResponse, silence_seconds: float, failures: Failures
) -> AsyncGenerator[list[Chunk], None]:
    """The chunks that arrive together. Any byte ends a silence, but keep-alives cannot go on for ever."""
    loop, parser, reads = asyncio.get_running_loop(), ChunkParser(), 0
    patience = longest_wait(silence_seconds)
    give_up_at = loop.time() + patience
    while not response.content.at_eof():
        async with asyncio.timeout(silence_seconds):
            received = await response.content.readany()
        if batch := parser.feed(received):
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
            give_up_at = loop.time() + patience
        elif loop.time() > give_up_at:
            raise failures.stalled(patience)
    yield parser.finish()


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
