from contextlib import ExitStack

import pytest

from tests.browser.conftest import context, device, launched_chromium  # noqa: F401
from tests.drill.site import Drill, Site
from tests.drill.writers import respond
from tests.fake_provider import FakeProvider
from tests.support.environment import isolated_environment
from tests.support.services import Postgres, Redis

SETTINGS = {
    "COPPICE_LOG_FORMAT": "json",
    "COPPICE_LOG_LEVEL": "info",
    "COPPICE_METRICS_TOKEN": "a-token-for-the-drill",
    "COPPICE_PROVIDER_SILENCE_SECONDS": "15",
    "COPPICE_SHUTDOWN_GRACE_SECONDS": "10",
}


@pytest.fixture(scope="package")
def browser():
    with launched_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="package")
def provider():
    with FakeProvider() as running:
        yield running


@pytest.fixture(autouse=True)
def fake(provider):
    provider.reset()
    provider.respond = respond
    yield provider
    provider.reset()


@pytest.fixture(scope="package")
def lasting_cluster(provider, tmp_path_factory):
    """Two servers behind a proxy, with a PostgreSQL and a Redis that nothing else uses."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        environment = isolated_environment(tmp_path_factory.mktemp("cluster"), provider) | SETTINGS
        site = Site(stack, environment | {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}, 2)
        site.postgres, site.redis = postgres, redis
        yield site


@pytest.fixture
def cluster(lasting_cluster):
    """So that a test which fails half-way does not fail all that follow."""
    for number, server in enumerate(lasting_cluster.servers):
        if server.process.poll() is not None:
            lasting_cluster.start_again(number)
    return lasting_cluster


@pytest.fixture
def one_machine(provider):
    with ExitStack() as stack:
        yield lambda folder, **own: Site(stack, isolated_environment(folder, provider) | SETTINGS | own, 1)


@pytest.fixture
def under_load(context):  # noqa: F811
    drills = []

    def start(site):
        drills.append(Drill(site, context))
        return drills[-1]

    yield start
    for drill in drills:
        drill.stop()
