"""The tests share one database with one real server, and keep apart by each having users of their own."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

import django
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.fake_provider import FakeProvider
from tests.support import services
from tests.support.api import Api
from tests.support.environment import isolated_environment
from tests.support.server import Server
from tests.tools.servers import http_server

# Done on import, as the other conftest files import models before any hook runs.
_fake = FakeProvider().__enter__()
_data_dir = tempfile.mkdtemp(prefix="coppice-tests-")
_environment = isolated_environment(_data_dir, _fake)
_services = ExitStack()
if services.ARE_WANTED:
    _postgres, _redis = (_services.enter_context(each()) for each in (services.Postgres, services.Redis))
    atexit.register(_services.close)


def _new_storage():
    """Nothing, which means SQLite, unless `bin/test --services` asked for PostgreSQL and Redis."""
    return {"DATABASE_URL": _postgres.new_database(), "REDIS_URL": _redis.url} if services.ARE_WANTED else {}


_environment |= _new_storage()
if _samples := os.environ.get("COPPICE_SAMPLES"):
    _environment["COPPICE_SAMPLES"] = _samples
os.environ.clear()
os.environ.update(_environment)
django.setup()


def pytest_unconfigure():
    _fake.__exit__()
    shutil.rmtree(_data_dir)


@pytest.fixture(scope="session")
def database():
    call_command("migrate", verbosity=0)


@pytest.fixture
def fake():
    """The provider behind the connections openai, anthropic and gemini."""
    _fake.reset()
    yield _fake
    refused = [request.refused for request in _fake.requests if "missing" not in request.model]
    _fake.reset()
    assert not any(refused)


@pytest.fixture(scope="session")
def server(database):
    with Server(os.environ) as running:
        yield running
    assert "Traceback" not in running.log


@pytest.fixture
def new_server(tmp_path):
    """Starts servers that share a new data folder."""
    started, storage = [], _new_storage()

    def start(provider=None, port=0, **variables):
        environment = isolated_environment(tmp_path / "data", provider) | storage | variables
        started.append(Server(environment, port))
        return started[-1].__enter__()

    yield start
    for running in started:
        running.__exit__()


@pytest.fixture
def new_postgres_database():
    return _postgres.new_database


@pytest.fixture
def user(database):
    from tests.support.people import new_user

    return new_user()


@pytest.fixture
def stranger(database):
    from tests.support.people import new_user

    return new_user()


@pytest.fixture
def admin(database):
    from tests.support.people import new_user

    return new_user(admin=True)


@pytest.fixture
def reviewer(admin):
    """In the Reviewer group, and not even staff."""
    from tests.support.people import new_user

    person = new_user()
    person.groups.set(admin.groups.all())
    return person


def _api_for(server, person):
    from conversations.actions.accounts import create_api_token

    client = Api(server.url, create_api_token(person))
    with client.http:
        yield client


@pytest.fixture
def api(server, user, fake):
    yield from _api_for(server, user)


@pytest.fixture
def restore_site(database):
    """For tests that change what every user sees."""
    from conversations.models import Connection, McpServer, SiteSettings

    yield
    Connection.objects.filter(from_environment=False).delete()
    Connection.objects.update(allowed_models=[], model_overrides={})
    McpServer.objects.all().delete()
    SiteSettings.objects.update(default_model="", builtin_model="", allows_sharing=True)


@pytest.fixture
def count_queries():
    def count(work):
        with CaptureQueriesContext(connection) as queries:
            work()
        return len(queries)

    return count


@pytest.fixture(scope="session")
def mcp_url():
    with http_server() as url:
        yield url


@pytest.fixture
def mcp(mcp_url, server, admin, restore_site):
    """An MCP server named sums, added as an admin would. Returns the admin's client."""
    from tests.support.people import browser_like_client

    with browser_like_client(server, admin) as client:
        page = client.post("/settings/new-mcp-server/", data={"name": "sums", "url": mcp_url, "test": "1"})
        assert "Connected. It has" in page.text
        yield client


@pytest.fixture
def other_api(server, stranger, fake):
    yield from _api_for(server, stranger)


@pytest.fixture
def bring_in(database):
    from conversations.actions.import_files import import_files
    from conversations.formats.chats.reading import Input

    return lambda user, *paths: import_files(user, [Input(path.name, path) for path in paths])
