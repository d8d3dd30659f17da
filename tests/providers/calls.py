"""Short ways to call a provider and look at what came of it."""

import asyncio
import json
import threading
from collections.abc import AsyncGenerator, Iterable, Sequence

import pytest

from conversations.core.errors import ProviderError
from conversations.core.events import PartGrew, StreamEvent
from conversations.core.requests import ModelRequest, Sampling, ToolSpec
from conversations.providers.capabilities import capabilities_of, settings_for
from conversations.providers.kinds import KINDS
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import FakeProvider

PATIENCE_SECONDS = 60
DONE = "data: [DONE]\n\n"
Stream = AsyncGenerator[StreamEvent, None]


def chunk(finish_reason: str | None = None, **delta: object) -> str:
    """An event in OpenAI's dialect."""
    choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    fields = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
    return f"data: {json.dumps(fields)}\n\n"


def endpoint_at(fake: FakeProvider, kind: str, key: str | None = None) -> Endpoint:
    url = fake.url if KINDS[kind].version_path else fake.openai_url
    return Endpoint("work", kind, url, (fake.key or "") if key is None else key)


def ask(
    endpoint: Endpoint,
    model_id: str = "model-a",
    silence_seconds: float = PATIENCE_SECONDS,
    tools: Sequence[ToolSpec] = (),
) -> Stream:
    messages = [{"role": "user", "content": "How are you?"}]
    settings, _ = settings_for(capabilities_of(endpoint.name, endpoint.kind, model_id), Sampling())
    request = ModelRequest(model_id, messages, settings, tools)
    return RemoteProvider(endpoint, silence_seconds).stream(request)


async def events_of(stream: Stream) -> list[StreamEvent]:
    return [event async for event in stream]


async def failure_of(stream: Stream) -> tuple[str, ProviderError]:
    """The text that came before the error, and the error."""
    events = []
    with pytest.raises(ProviderError) as raised:  # noqa: PT012
        async for event in stream:
            events.append(event)
    return joined(events), raised.value


def joined(events: Iterable[StreamEvent], part_type: str = "text") -> str:
    return "".join(event.text for event in events if isinstance(event, PartGrew) and event.type == part_type)


async def happens(event: threading.Event) -> bool:
    return await asyncio.to_thread(event.wait, PATIENCE_SECONDS / 4)
