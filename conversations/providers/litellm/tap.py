"""Stands between a provider and LiteLLM: reads what LiteLLM would lose, and hands it a tidy stream."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import httpx

from conversations.core.events import Cited, Drew
from conversations.providers.chunks import DONE, UNREADABLE, Chunk, ChunkParser
from conversations.providers.extras import Extras
from conversations.providers.outcome import MALFORMED, Outcome

_STREAM = "text/event-stream"
_CHAT_PATHS = ("/chat/completions", "/messages")

_current: ContextVar["Tap | None"] = ContextVar("tap", default=None)


class Tap:
    def __init__(self, outcome: Outcome, extras: Extras) -> None:
        self._outcome, self._extras = outcome, extras
        self._found: list[Cited | Drew] = []

    @contextmanager
    def listening(self) -> Iterator[None]:
        """To the requests that this task makes meanwhile."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def take_found(self) -> list[Cited | Drew]:
        found, self._found = self._found, []
        return found

    async def events_of(self, response: httpx.Response) -> AsyncIterator[bytes]:
        """One at a time, so that what is found stays in step with LiteLLM's text. A failure ends them."""
        async for chunk in _chunks_of(response):
            try:
                self._outcome.note(chunk)
                self._found += self._extras.read(chunk)
                _remove_pictures(chunk)
            except MALFORMED:
                self._outcome.note(UNREADABLE)
                return
            if self._outcome.failure:
                if last := _output_of(chunk):
                    yield _event(last)
                return
            # LiteLLM fails on an empty piece of a call's arguments.
            if chunk.get("delta") != "":
                yield _event(chunk)
            if chunk is DONE:
                return


def tapped(request: httpx.Request, response: httpx.Response) -> httpx.Response:
    """Bedrock's binary streams, and the calls for an access token, pass as they are."""
    tap = _current.get()
    if not (tap and response.status_code == 200 and _is_answer(request, response)):
        return response
    headers = httpx.Headers(response.headers)
    headers["content-type"] = _STREAM
    for name in ("content-encoding", "content-length"):
        headers.pop(name, None)
    return httpx.Response(200, headers=headers, stream=_Body(tap, response), request=request)


class _Body(httpx.AsyncByteStream):
    def __init__(self, tap: Tap, response: httpx.Response) -> None:
        self._tap, self._response = tap, response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._tap.events_of(self._response)

    async def aclose(self) -> None:
        await self._response.aclose()


def _is_answer(request: httpx.Request, response: httpx.Response) -> bool:
    if _STREAM in response.headers.get("content-type", "") or request.url.params.get("alt") == "sse":
        return True
    return request.url.path.endswith(_CHAT_PATHS) and bool(json.loads(request.content).get("stream"))


async def _chunks_of(response: httpx.Response) -> AsyncIterator[Chunk]:
    parser = ChunkParser()
    async for received in response.aiter_bytes():
        for chunk in parser.feed(received):
            yield chunk
    for chunk in parser.finish():
        yield chunk


def _remove_pictures(chunk: Chunk) -> None:
    """LiteLLM would copy their megabytes, and give Gemini's signatures of them to the text."""
    match chunk:
        case {"choices": [{"delta": {"images": _} as delta}, *_]}:
            del delta["images"]
        case {"candidates": [{"content": {"parts": list(parts)}}, *_]}:
            parts[:] = [{"text": ""} if "inlineData" in part else part for part in parts]


def _output_of(failed: Chunk) -> Chunk | None:
    """LiteLLM would drop the words that share a chunk with an error."""
    if choices := failed.get("choices"):
        kept = {name: failed[name] for name in ("id", "object", "created", "model") if name in failed}
        return kept | {"choices": [{"index": 0, "delta": choices[0].get("delta") or {}}]}
    return {"candidates": failed["candidates"]} if failed.get("candidates") else None


def _event(chunk: Chunk) -> bytes:
    name = f"event: {chunk['type']}\n" if "type" in chunk else ""
    return f"{name}data: {'[DONE]' if chunk is DONE else json.dumps(chunk)}\n\n".encode(errors="replace")
