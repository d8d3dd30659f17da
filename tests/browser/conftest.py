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
def context(browser, request):
    """A signed-out browser profile. A script error or a breach of the page's policy fails the test."""
    problems = []

    def note(message):
        # The browser itself logs each refusal and each lost connection, which tests cause on purpose.
        if message.type == "error" and not message.text.startswith(("Failed to load", "WebSocket conn")):
            problems.append(message.text)

    device = getattr(request, "param", DESKTOP)
    profile = browser.new_context(**device, permissions=["clipboard-read", "clipboard-write"])
    profile.set_default_timeout(90_000)
    profile.on("console", note)
    profile.on("weberror", lambda error: problems.append(error.error.stack))
    yield profile
    profile.close()
    assert [problem for problem in problems if not problem.startswith("htmx: htmx:ws:error")] == []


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
