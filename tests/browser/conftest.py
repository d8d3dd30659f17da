from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.devices import DESKTOP
from tests.browser.tab import KEEP_THE_MAP_OPEN, Tab
from tests.support.chromium import chromium_path
from tests.support.people import session_cookie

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
        chromium = playwright.chromium.launch(executable_path=chromium_path())
        yield chromium
        chromium.close()


@pytest.fixture
def context(browser, request, new_server):
    """A signed-out browser profile. Any error in its console fails the test, unless the test names it."""
    # It takes `new_server` only so as to close before those servers stop.
    errors = []

    def note(message):
        if message.type == "error":
            errors.append(f"{message.text} {message.location.get('url', '')}")

    device = getattr(request, "param", DESKTOP)
    profile = browser.new_context(**device, permissions=["clipboard-read", "clipboard-write"])
    profile.set_default_timeout(90_000)
    profile.on("console", note)
    profile.on("weberror", lambda error: errors.append(error.error.stack))
    yield profile
    profile.close()
    named = [words for mark in request.node.iter_markers("console_errors") for words in mark.args]
    assert [error for error in errors if not any(words in error for words in named)] == []


@pytest.fixture
def open_first_tab(context, server, user, fake):
    """In a browser that has never chosen to show or hide the map."""
    name, value = session_cookie(user)
    context.add_cookies([{"name": name, "value": value, "url": server.url}])
    return lambda path="/": Tab(context.new_page(), server.url).open(path)


@pytest.fixture
def open_tab(context, open_first_tab):
    """For someone who keeps the map open."""
    context.add_init_script(KEEP_THE_MAP_OPEN)
    return open_first_tab
