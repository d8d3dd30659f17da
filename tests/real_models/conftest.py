import os

import pytest

from conversations.providers import remote
from tests.real_models.servers import LlamaCpp, Ollama

collect_ignore_glob = [] if os.environ.get("TEST_REAL_MODELS") else ["test_*.py"]


@pytest.fixture(scope="session")
def ollama():
    with Ollama() as running:
        yield running


@pytest.fixture(scope="session")
def llama(ollama):
    with LlamaCpp(ollama.gguf) as running:
        yield running


@pytest.fixture
async def close_connections():
    yield
    await remote.shut_down()
