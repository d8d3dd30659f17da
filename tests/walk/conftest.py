from collections import Counter
from contextlib import contextmanager

import pytest

from tests.browser.conftest import launched_chromium
from tests.browser.profiles import KeptProfile
from tests.browser.tab import KEEP_THE_MAP_OPEN
from tests.support.people import new_user, session_cookie
from tests.walk.operations import OPERATIONS
from tests.walk.tab import SCRIPT
from tests.walk.walk import Walk

_DEVICE = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, dash, last = (metafunc.config.getoption("walk_seeds") or "3").partition("-")
        metafunc.parametrize("seed", range(int(first), int(last) + 1) if dash else range(1, int(first) + 1))


def pytest_terminal_summary(terminalreporter, config):
    """An operation whose control has been renamed is never offered, and so never fails."""
    taken = Counter()
    for report in terminalreporter.getreports("passed"):
        taken.update(dict(report.user_properties).get("walked", {}))
    if taken and config.getoption("walk_seeds"):
        counts = ", ".join(f"{name} {taken[name]}" for name in sorted(OPERATIONS, key=taken.__getitem__))
        terminalreporter.write_line(f"The seeds that passed took {taken.total()} steps: {counts}")


@pytest.fixture(scope="package")
def browser(server):
    with launched_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="package")
def kept(browser, server):
    kept = KeptProfile(browser, _DEVICE, server.url)
    kept.profile.add_init_script(f"{KEEP_THE_MAP_OPEN};\n{SCRIPT}")
    return kept


@pytest.fixture
def new_walk(kept, server, fake, pytestconfig):
    """Each is a new person's, with two tabs on New chat."""
    skipped = pytestconfig.getoption("walk_skip").split(",")

    @contextmanager
    def start(patience):
        with kept.emptied():
            name, value = session_cookie(new_user())
            kept.profile.add_cookies([{"name": name, "value": value, "url": server.url}])
            pages = [kept.profile.new_page() for _ in range(2)]
            for page in pages:
                page.goto(server.url)
            walk = Walk(pages, fake, skipped=skipped, patience=patience)
            try:
                yield walk
            finally:
                walk.provider.close()

    return start
