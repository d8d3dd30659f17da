import socket
from collections.abc import Iterator

import pytest

from conversations.providers import quirks, remote
from tests.fake_provider import FakeProvider
from tests.providers.calls import ask, endpoint_at


@pytest.fixture(autouse=True)
async def _close_connections():
    yield
    await remote.shut_down()
    # A later server may get the same port.
    quirks._learned.clear()


@pytest.fixture
def fake() -> Iterator[FakeProvider]:
    with FakeProvider() as provider:
        yield provider


@pytest.fixture
def other() -> Iterator[FakeProvider]:
    """A second server, which takes any key."""
    with FakeProvider(key=None) as provider:
        yield provider


@pytest.fixture
def dead_url() -> Iterator[str]:
    """A port that is ours, and refuses connections."""
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unlistening.getsockname()[1]}"


@pytest.fixture(params=["openai", "openai by LiteLLM", "anthropic", "gemini", "compatible", "openrouter"])
def kind(request, monkeypatch):
    """The lean reader serves openai and compatible. Each of the others is different code in LiteLLM."""
    name, _, reader = request.param.partition(" by ")
    if reader:
        # As for OpenAI's own address, which no test may call.
        monkeypatch.setattr(remote, "reader_for", lambda *_: remote.LITELLM)
    return name


@pytest.fixture(params=["compatible", "openrouter", "openai", "litellm"])
def chat(request, fake, monkeypatch):
    """Makes a call in OpenAI's dialect: by the lean reader, and by three of LiteLLM's."""
    if request.param == "openai":
        monkeypatch.setattr(remote, "reader_for", lambda *_: remote.LITELLM)
    model_id = "groq/model-a" if request.param == "litellm" else "model-a"
    return lambda: ask(endpoint_at(fake, request.param), model_id)
