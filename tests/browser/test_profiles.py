"""What the other browser tests rely on."""

import pytest

from tests.browser.profiles import failing_on_console_errors

STORED = "async () => [localStorage.length, document.cookie, await indexedDB.databases()]"


def test_a_kept_profile_passes_on_no_tab_cookie_or_stored_value(kept_profile_for, server):
    kept = kept_profile_for("desktop")
    for _ in range(2):
        with kept.emptied():
            page = kept.profile.new_page()
            page.goto(f"{server.url}/static/icon.svg")
            assert page.evaluate(STORED) == [0, "", []]
            page.evaluate("localStorage.a = 1; document.cookie = 'a=1; path=/'; indexedDB.open('a')")
            assert page.evaluate(STORED)[:2] == [1, "a=1"]
        assert page.is_closed()


@pytest.mark.parametrize("script", ["console.error('On purpose')", "throw new Error('On purpose')"])
def test_an_error_in_the_page_fails_its_test(kept_profile_for, request, script):
    kept = kept_profile_for("desktop")
    with (
        pytest.raises(AssertionError, match="On purpose"),
        failing_on_console_errors(kept.profile, request.node),
        kept.emptied(),
    ):
        kept.profile.new_page().goto(f"data:text/html,<script>{script}</script>")
