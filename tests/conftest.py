"""Each worker's tests share one database and one real server, and keep apart by having users of their own."""

import atexit
import functools
import gc
import os
import shutil
import tempfile
from contextlib import suppress

import django
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.fake_provider import FakeProvider
from tests.support import services
from tests.support.api import Api
from tests.support.environment import isolated_environment
from tests.support.server import MANAGE, Server
from tests.support.storage import OnServices, OnSqlite
from tests.tools.servers import http_server

# Each has a server and a browser of its own.
_MOST_WORKERS = 8

# Children inherit this. With more threads than cores, each wake-up would otherwise interrupt another.
with suppress(AttributeError, OSError):  # Only Linux has it, and some sandboxes refuse it.
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

# Done on import, as the other conftest files import models before any hook runs.
_fake = FakeProvider().__enter__()
_data_dir = tempfile.mkdtemp(prefix="coppice-tests-")
_storage = OnServices() if services.ARE_WANTED else OnSqlite()
atexit.register(_storage.close)

_environment = isolated_environment(_data_dir, _fake) | _storage.empty()
_environment["DJANGO_SETTINGS_MODULE"] = "tests.support.settings"
# The built-in model's threads spin while they wait for cores that other workers are using.
_environment["RAYON_NUM_THREADS"] = "1"
if _samples := os.environ.get("COPPICE_SAMPLES"):
    _environment["COPPICE_SAMPLES"] = _samples
os.environ.clear()
os.environ.update(_environment)
django.setup()


def pytest_addoption(parser):
    add = parser.getgroup("the walk").addoption
    add("--walk-seeds", help="how many, such as 200, or which, such as 17-17 or 100-150")
    add("--walk-steps", type=int, default=40, help="for each seed")
    add("--walk-shrink", type=float, default=30, help="seconds to spend on shortening a failure; 0 for none")
    add("--walk-skip", default="", help="operations and rules to do without, with commas between")


def pytest_configure(config):
    # The seeds are all in one file, which would give them all to one worker.
    if config.getoption("walk_seeds") and config.getoption("dist") == "loadfile":
        config.option.dist, config.option.maxschedchunk = "load", 1


def pytest_xdist_auto_num_workers(config):
    """More than the cores, since tests often wait. One file needs none."""
    files = {argument.partition("::")[0] for argument in config.args}
    is_one_file = len(files) == 1 and files.pop().endswith(".py")
    return 0 if is_one_file else min(os.cpu_count() + 1, _MOST_WORKERS)


def pytest_itemcollected(item):
    if services.can_change_the_outcome_of(item):
        item.add_marker("differs_on_services")


def pytest_collection_modifyitems(items):
    # Last, as its name puts it, the walk would keep one worker busy long after the others had ended.
    items.sort(key=lambda item: not item.nodeid.startswith("tests/walk/"))


def pytest_collection_finish():
    # Or each full collection would walk all that was just imported.
    gc.freeze()


def pytest_unconfigure():
    _fake.__exit__()
    shutil.rmtree(_data_dir)


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    call_command("migrate", verbosity=0)
    _storage.keep_a_template(tmp_path_factory.mktemp("template"))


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
def new_server(database, tmp_path):
    """Starts servers that share a new data folder. Unless it is to be empty, it has been migrated."""
    started, data_dir = [], tmp_path / "data"

    @functools.cache
    def storage(is_empty):
        return _storage.empty() if is_empty else _storage.migrated(data_dir)

    def start(provider=None, port=0, *, empty=False, program=MANAGE, **variables):
        environment = isolated_environment(data_dir, provider) | storage(empty) | variables
        started.append(Server(environment, port, program))
        return started[-1].__enter__()

    yield start
    for running in started:
        running.__exit__()


@pytest.fixture
def new_postgres_database():
    return _storage.postgres.new_database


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
    from conversations.actions.accounts.users import create_api_token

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
    Connection.objects.update(allowed_models=[], model_overrides={}, hidden_models=[], takes_own_keys=False)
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
    from conversations.actions.imports.files import import_files
    from conversations.formats.chats.reading import Input

    return lambda user, *paths, **how: import_files(user, [Input(path.name, path) for path in paths], **how)
