"""The lean reader's server-sent events, taken from the socket a beat at a time."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp

from conversations.core.pace import pace
from conversations.providers.batching import may_read_at_once

DONE = object()
UNREADABLE = object()

_BURST_BYTES = 32 * 1024
_LONGEST_EVENT_BYTES = 32 * 1024 * 1024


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
