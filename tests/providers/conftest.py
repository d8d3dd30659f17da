import socket
from collections.abc import Iterator

import pytest

from conversations.providers import remote
from tests.fake_provider import FakeProvider


@pytest.fixture(autouse=True)
async def _close_connections():
    yield
    await remote.shut_down()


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
