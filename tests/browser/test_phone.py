import pytest
from playwright.sync_api import expect

from tests.browser.devices import on_a_phone

pytestmark = on_a_phone


@pytest.fixture
def tab(open_tab, api):
    opened = open_tab(api.chat("One")[1][-1]["url"])
    expect(opened.message).to_be_editable()
    return opened


def test_enter_makes_a_new_line_and_the_button_sends(tab, fake):
    tab.message.tap()
    tab.page.keyboard.type("Oak\nAsh")
    tab.page.get_by_role("button", name="Send").tap()
    expect(tab.last).to_contain_text("Answer to: Oak")
    assert fake.requests[-1].last_user_text == "Oak\nAsh"


@pytest.mark.parametrize(
    ("name", "drawer", "outside"), [("Conversations", "#sidebar", 380), ("Branches", "#branches", 10)]
)
def test_a_drawer_holds_the_focus_until_a_tap_outside_closes_it(tab, name, drawer, outside):
    opener = tab.page.get_by_role("button", name=name, exact=True)
    opener.tap()
    expect(tab.page.locator(f"{drawer}:focus-within")).to_be_visible()
    for _ in range(14):
        tab.page.keyboard.press("Tab")
        assert tab.page.locator("main:focus-within, #skip:focus").count() == 0
    tab.page.touchscreen.tap(outside, 400)
    expect(tab.page.locator(drawer)).to_be_hidden()
    expect(opener).to_be_focused()


def test_turning_a_tablet_frees_the_chat_from_a_drawer(tab):
    tab.page.get_by_role("button", name="Conversations").tap()
    tab.page.set_viewport_size({"width": 844, "height": 390})
    tab.message.tap()
    expect(tab.message).to_be_focused()


def test_a_menu_taller_than_the_screen_scrolls(tab):
    tab.page.set_viewport_size({"width": 844, "height": 390})
    for item in ("Regenerate with…", "Prune…"):
        tab.last.get_by_role("button", name="More actions").tap()
        tab.last.get_by_role("button", name=item).tap()
        tab.dialog.get_by_role("button", name="Cancel").tap()
        expect(tab.dialog).to_be_hidden()
