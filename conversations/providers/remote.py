"""Models on other servers. Ollama, and OpenAI's dialect at a given URL, are read without LiteLLM."""

import asyncio
import gc
import importlib
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from typing import Any

from conversations.core.events import StreamEvent
from conversations.core.requests import ModelRequest
from conversations.providers.capabilities import is_openai_reasoner
from conversations.providers.failures import check_endpoint
from conversations.providers.kinds import CUSTOM_SERVER_KINDS
from conversations.providers.litellm.setup import load_litellm
from conversations.providers.openai_rules import must_use_responses
from conversations.providers.protocol import Endpoint
from conversations.providers.quirks import adapting
from conversations.providers.repeats import as_new_words

LEAN, LITELLM = "conversations.providers.lean.stream", "conversations.providers.litellm.stream"
OLLAMA = "conversations.providers.ollama.stream"

# A thread for each: waiters queue behind their own import, and leave the loop's default executor free.
_importers = {
    reader: ThreadPoolExecutor(1, thread_name_prefix="import") for reader in (LEAN, LITELLM, OLLAMA)
}
_loaded: dict[str, ModuleType] = {}


def reader_for(kind: str, base_url: str, request: ModelRequest | None = None) -> str:
    if kind == "ollama":
        return OLLAMA
    if kind == "openai" and request and request.tools and is_openai_reasoner(request.model_id):
        # Only LiteLLM knows which of these take tools through the Responses API alone.
        return LITELLM
    return LEAN if kind in CUSTOM_SERVER_KINDS or (kind == "openai" and base_url.strip()) else LITELLM


async def warm_up(reader: str = LITELLM) -> ModuleType:
    """Imports a reader, which takes seconds the first time, without holding up the event loop."""
    if reader not in _loaded:
        await asyncio.get_running_loop().run_in_executor(_importers[reader], _load, reader)
    return _loaded[reader]


async def shut_down() -> None:
    if _loaded:
        from conversations.outside.aiohttp_client import close_connections

        await close_connections()


async def _reader_of(endpoint: Endpoint, request: ModelRequest) -> ModuleType:
    usual = reader_for(endpoint.kind, endpoint.base_url, request)
    return await warm_up(LITELLM if usual == LEAN and must_use_responses(endpoint, request) else usual)


def _load(reader: str) -> None:
    if reader == LITELLM:
        load_litellm()
    _loaded[reader] = importlib.import_module(reader)
    # Or each full collection would walk all that was just imported, and pause every stream.
    gc.freeze()


@dataclass(frozen=True)
class RemoteProvider:
    endpoint: Endpoint
    silence_seconds: float

    async def stream(self, request: ModelRequest) -> AsyncGenerator[StreamEvent, None]:
        endpoint, request = self._routed(request)
        check_endpoint(endpoint)
        attempt = partial(self._attempt, endpoint, request)
        events = as_new_words(adapting(endpoint, request.model_id, attempt), request)
        async with aclosing(events):
            async for event in events:
                yield event

    async def body_of(self, request: ModelRequest) -> dict[str, Any] | None:
        endpoint, request = self._routed(request)
        reader = await _reader_of(endpoint, request)
        body: dict[str, Any] | None = await reader.body_of(replace(endpoint, api_key=""), request)
        return body

    async def _attempt(self, endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[StreamEvent, None]:
        reader = await _reader_of(endpoint, request)
        async with aclosing(reader.read_stream(endpoint, request, self.silence_seconds)) as events:
            async for event in events:
                yield event

    def _routed(self, request: ModelRequest) -> tuple[Endpoint, ModelRequest]:
        """LiteLLM would let Ollama drop messages, so the models that it names for Ollama go our own way."""
        provider, _, model_id = request.model_id.partition("/")
        if self.endpoint.kind == "litellm" and provider in ("ollama", "ollama_chat") and model_id:
            return replace(self.endpoint, kind="ollama"), replace(request, model_id=model_id)
        return self.endpoint, request
