import re

import pytest
from playwright.sync_api import expect

from tests.browser.devices import on_a_phone
from tests.browser.relay import Relay
from tests.fake_provider import Reply
from tests.support.grids import start_grid
from tests.support.waiting import eventually

LONG = "\n\n".join(f"Paragraph {number}." for number in range(30))
# Without what its reader has opened.
MARKUP = """() => ["grid-bar", "grid", "grid-send"].map((id) => {
    const copy = document.getElementById(id).cloneNode(true);
    for (const each of copy.querySelectorAll("[data-unclamps]")) each.remove();
    for (const each of [copy, ...copy.querySelectorAll("*")]) {
        const kept = [...each.attributes].filter(({ name }) => !/^(open|data-htmx)/.test(name));
        for (const { name } of [...each.attributes]) each.removeAttribute(name);
        for (const { name, value } of kept.sort((a, b) => a.name.localeCompare(b.name)))
            each.setAttribute(name, value);
    }
    return copy.outerHTML.replace(/>\\s+/g, ">").replace(/\\s+</g, "<");
})"""


def cell(tab, row, column):
    return tab.page.locator(".grid__row").nth(row).get_by_role("article").nth(column)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def assert_equals_a_fresh_page(tab, open_tab):
    fresh = open_tab(tab.path).page
    eventually(lambda: tab.page.evaluate(MARKUP) == fresh.evaluate(MARKUP))
    fresh.close()


@pytest.mark.console_errors("WebSocket conn", "htmx:ws:error")
def test_a_grid_streams_and_keeps_its_readers_place_through_a_lost_socket(open_tab, context, api, fake):
    relay = Relay(context)
    running = Reply(["| So |\n|---|\n| **far** |\n", "| so |\n", "\nGood."], delay=0.3, pause_after=2)
    replies = {
        (0, 0): Reply(LONG, reasoning="Hm."),
        (1, 1): running,
        (1, 2): Reply(status=400, message="Away."),
    }
    grid = start_grid(api, fake, lambda *at: replies.pop(at, None), wait=False)
    tab = open_tab(grid["page"])
    page, progress = tab.page, tab.page.locator("#grid-progress")
    expect(progress).to_have_text("8 of 12 replies · 1 failed")
    expect(cell(tab, 1, 1).locator("td")).to_have_text(["far", "so"])
    expect(cell(tab, 2, 1)).to_contain_text("Waits for the turn above")
    expect(page.get_by_role("rowheader").nth(1)).to_contain_text("2 of 4 replies")
    expect(page.locator(".grid__setup mark").first).to_have_text("Apologise once.")

    press(cell(tab, 0, 0), "Show all")
    cell(tab, 0, 0).get_by_text("Thought").click()
    page.get_by_label("Message all 4").fill("And a voucher?")
    cell(tab, 0, 1).locator(".prose p").select_text()
    relay.cut()
    expect(page.locator("#offline")).to_be_visible()
    api.ok("PUT", f"/experiments/{grid['id']}/picks/0", column=0)
    relay.mend()
    expect(cell(tab, 0, 0)).to_contain_text("Your pick")
    running.resume()
    expect(progress).to_have_text("10 of 12 replies · 1 failed")
    assert page.evaluate("String(getSelection())") == "Answer to: I want a refund."
    expect(cell(tab, 0, 0).get_by_text("Hm.")).to_be_visible()
    expect(cell(tab, 0, 0).get_by_role("button", name="Show less")).to_be_visible()

    expect(cell(tab, 1, 2)).to_contain_text("Add a variant to try another model or setup.")
    press(cell(tab, 1, 2), "Retry")
    expect(page.locator("#announcer")).to_contain_text("Every reply has arrived.")
    page.get_by_label("Message all 4").press("Enter")
    expect(progress).to_have_text("16 of 16 replies")
    expect(cell(tab, 3, 0)).to_be_in_viewport()
    expect(page.get_by_label("Message all 4")).to_have_value("")

    press(page, "Menu for Warm · model-b")
    press(page.locator(":popover-open"), "Remove…")
    press(tab.dialog, "Remove")
    expect(page.get_by_label("Message all 3")).to_be_visible()
    assert_equals_a_fresh_page(tab, open_tab)


def test_judging_blind_by_keyboard_then_going_on_and_coming_back(open_tab, api, fake):
    grid = start_grid(api, fake, lambda row, column: Reply(f"Good {row}" if column == 2 else "Poor"))
    tab = open_tab(grid["page"])
    page, keys = tab.page, tab.page.keyboard
    page.get_by_label("Message all 4").fill("Unsent")
    page.get_by_role("button", name="Judge blind").dblclick(delay=150)
    expect(page.get_by_role("columnheader")).to_have_text(["Prompt", *(f"Reply {each}" for each in "ABCD")])
    page.get_by_label("Message all 4").press("Escape")
    for row in range(3):
        while "Good" not in page.locator(":focus").inner_text():
            keys.press("ArrowRight")
        keys.press("p")
        expect(page.locator(":focus")).to_contain_text(re.compile(rf"Good {row}\s*Your pick"))
        keys.press("ArrowDown")
        keys.press("Home")
    expect(page.locator(":focus")).to_contain_text("3 of 3 judged")
    keys.press("Tab")
    keys.press("Enter")
    expect(tab.dialog.get_by_role("heading")).to_have_text("Terse · model-a wins")
    expect(page.locator(".grid__foot").nth(2)).to_contain_text("3 picks")

    tab.dialog.get_by_role("link", name="Go on with this").click()
    expect(tab.last).to_contain_text("Good 2")
    expect(tab.message).to_have_value("Unsent")
    expect(tab.map_rows.first).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_contain_text("2 models")
    press(cell(tab, 0, 2), "Your pick")
    expect(page.locator(".grid__foot").nth(2)).to_contain_text("2 picks")
    assert_equals_a_fresh_page(tab, open_tab)

    page.get_by_label("Message all 4").fill("Still unsent")
    assert api.http.delete(f"/experiments/{grid['id']}").is_success
    expect(tab.notice).to_contain_text("The experiment has been deleted")
    expect(page.locator("#grid")).to_have_count(0)


@on_a_phone
def test_on_a_phone_each_row_swipes_by_itself(open_tab, api, fake):
    tab = open_tab(start_grid(api, fake)["page"])
    last = cell(tab, 0, 3)
    expect(last).not_to_be_in_viewport()
    last.get_by_role("button", name="Pick").tap()
    expect(last.locator(".grid__own-name")).to_have_text("Terse model-b 4 of 4")
    expect(tab.page.get_by_role("rowheader").first).to_contain_text("Terse · model-b")
    expect(cell(tab, 1, 0)).to_be_in_viewport(ratio=0.9)
    assert tab.page.locator("#grid").evaluate("grid => grid.scrollWidth <= innerWidth")
