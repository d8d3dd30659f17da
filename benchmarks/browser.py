"""Headless Chromium, signed in to either app."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.site import Site
from tests.support.chromium import chromium_path


@contextmanager
def new_page(site: Site, user: Any) -> Iterator[Page]:
    """With an empty cache."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(900_000)
        site.sign_in(page, user)
        yield page
        browser.close()
