"""Turns the bytes of a provider's answer into its chunks, for both readers. Keep-alives give none."""

import json
import re
from codecs import BOM_UTF8
from typing import Any

from conversations.providers.sse import Event, EventParser
from conversations.providers.whole_answers import as_chunks

Chunk = dict[str, Any]

DONE: Chunk = {"done": "[DONE]"}
UNREADABLE: Chunk = {"unreadable": True}
TOO_LARGE: Chunk = {"too_large": True}

# DeepSeek may queue a request for ten minutes, and the slowest models think for longer.
LONGEST_WAIT_SECONDS = 30 * 60

# Room for a drawn picture.
LONGEST_EVENT_BYTES = 32 * 1024 * 1024
_KEEP_ALIVES = ("ping", "keepalive", "keep-alive", "keep_alive", "heartbeat")
_COMPLAINT = re.compile(r"error|fail|exception|time.?out|timed out|unavailable|bad gateway", re.I)


def longest_wait(silence_seconds: float) -> float:
    """How long keep-alives alone can hold a call open."""
    return max(silence_seconds, LONGEST_WAIT_SECONDS)


class ChunkParser:
    def __init__(self) -> None:
        self._events = EventParser(_is_whole)
        self._start = bytearray()
        """All that has arrived, unless it has turned out to be a stream."""
        self._is_stream = False

    def feed(self, received: bytes) -> list[Chunk]:
        if not self._is_stream:
            self._start += received if self._start else received.lstrip()
            opening = bytes(self._start[:64]).removeprefix(BOM_UTF8).lstrip()
            # The content type is no guide: servers give each for the other.
            if BOM_UTF8.startswith(opening) or opening.startswith(b"{"):
                return [TOO_LARGE] if len(self._start) > LONGEST_EVENT_BYTES else []
            received, self._start, self._is_stream = bytes(self._start), bytearray(), True
        chunks = [chunk for event in self._events.feed(received) if (chunk := _chunk_of(event))]
        if self._events.held_bytes > LONGEST_EVENT_BYTES:
            return [*chunks, TOO_LARGE]
        # A server that leaves out blank lines may also keep its connection open.
        return chunks + self.feed(b"\n\n") if self._events.open_data == [b"[DONE]"] else chunks

    def finish(self) -> list[Chunk]:
        """What the end of the body completes. Half an event is a cut, which the lack of an ending shows."""
        if self._is_stream:
            return [chunk for chunk in self.feed(b"\n\n") if chunk is not UNREADABLE]
        try:
            answer = json.loads(self._start.decode("utf-8-sig", errors="replace"))
            return as_chunks(answer) + ([DONE] if answer.get("choices") else [])
        except (ValueError, RecursionError, AttributeError, TypeError, KeyError):
            return []


def _chunk_of(event: Event) -> Chunk | None:
    name, text = event[0], event[1].decode(errors="replace")
    if name and name.decode(errors="replace") in _KEEP_ALIVES:
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text.strip()
        if name != b"error" and value.startswith(("{", "[DONE]")):
            return DONE if value == "[DONE]" else UNREADABLE
    if not isinstance(value, dict):
        is_error = name == b"error" or _COMPLAINT.search(text)
        return {"type": "error", "error": value} if is_error else None
    if name == b"error":
        return value | {"type": "error", "error": value.get("error") or value}
    return None if value.get("type") in _KEEP_ALIVES else value


def _is_whole(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return not data.lstrip().startswith(b"{")
    return True
