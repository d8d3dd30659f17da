import pytest
from playwright.sync_api import expect

from tests.support.waiting import eventually

STORED = "[localStorage, sessionStorage].flatMap(Object.keys).filter((key) => key.includes(':draft:'))"


@pytest.mark.console_errors("401")
def test_deleting_an_account_clears_its_drafts_from_every_tab_and_nobody_elses(context, open_first_tab, user):
    anothers = f"coppice:{user.pk}0:draft:new"
    first, second = open_first_tab().page, open_first_tab().page
    for page in (first, second):
        page.locator("#composer textarea[name=text]").fill("Private words")
        assert len(page.evaluate(STORED)) == 2
    first.evaluate("(key) => localStorage.setItem(key, '[]')", anothers)
    first.goto(f"{first.url}accounts/delete/")
    first.get_by_label("Type your username").fill(user.username)
    first.get_by_role("button", name="Delete my account").click()
    for page in (first, second):
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        eventually(lambda page=page: page.evaluate(STORED) == [anothers], 15)

    # As for a tab that asked for this page before the cookie was set, and got it after the others were told.
    context.clear_cookies(name="coppice_deleted")
    second.evaluate("(key) => sessionStorage.setItem(key, '{}')", f"coppice:{user.pk}:draft:new")
    second.reload()
    eventually(lambda: second.evaluate(STORED) == [anothers], 15)
