import functools
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.devices import DEVICES
from tests.browser.profiles import KeptProfile, failing_on_console_errors, new_profile
from tests.browser.tab import KEEP_THE_MAP_OPEN, Tab
from tests.support.chromium import chromium_path
from tests.support.people import session_cookie

# Or each new tab would start a process, which costs more than loading the page.
_FEW_PROCESSES = ["--process-per-site", "--renderer-process-limit=1"]
# Messages between processes are much of the browser's work.
_FEW_PROCESSES += ["--in-process-gpu", "--disable-gpu", "--enable-features=NetworkServiceInProcess2"]
# A microphone that beeps, and a name for this machine that the browser takes for plain HTTP anywhere.
_FOR_DICTATION = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
_FOR_DICTATION += ["--host-resolver-rules=MAP ip6-localhost 127.0.0.1"]

# Generous, because it only ever delays a test that is going to fail.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser(server):
    with launched_chromium() as chromium:
        yield chromium


@contextmanager
def launched_chromium():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop on this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(
            executable_path=chromium_path(), args=_FEW_PROCESSES + _FOR_DICTATION
        )
        yield chromium
        chromium.close()


@pytest.fixture
def device():
    return "desktop"


@pytest.fixture
def context(browser, device, request, new_server):
    """A new, signed-out profile, which the test may change in any way."""
    # It takes `new_server` only so as to close before those servers stop.
    profile = new_profile(browser, DEVICES[device])
    with failing_on_console_errors(profile, request.node), profile:
        yield profile


@pytest.fixture(scope="package")
def kept_profile_for(browser, server):
    return functools.cache(lambda device: KeptProfile(browser, DEVICES[device], server.url))


@pytest.fixture
def profile(request, device, kept_profile_for):
    """Where the test's tabs open: in its `context` if it asks for one, else in a kept profile."""
    if "context" in request.fixturenames:
        yield request.getfixturevalue("context")
    else:
        kept = kept_profile_for(device)
        with failing_on_console_errors(kept.profile, request.node), kept.emptied():
            yield kept.profile


@pytest.fixture
def open_first_tab(profile, server, user, fake):
    """In a browser that has never chosen to show or hide the map."""
    name, value = session_cookie(user)
    profile.add_cookies([{"name": name, "value": value, "url": server.url}])
    return lambda path="/": Tab(profile.new_page(), server.url).open(path)


@pytest.fixture
def open_tab(profile, open_first_tab):
    """For someone who keeps the map open."""
    with profile.add_init_script(KEEP_THE_MAP_OPEN):
        yield open_first_tab


@pytest.fixture
def open_elsewhere(browser, server, user, request):
    """The same person, on a second device."""
    profile = new_profile(browser, DEVICES["desktop"])
    name, value = session_cookie(user)
    profile.add_cookies([{"name": name, "value": value, "url": server.url}])
    with failing_on_console_errors(profile, request.node), profile:
        yield lambda path="/": Tab(profile.new_page(), server.url).open(path)
