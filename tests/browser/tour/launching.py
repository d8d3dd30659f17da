"""The dialogs around an experiment, and a chat that has one."""

from playwright.sync_api import expect


def launching(tour):
    page, tab = tour.page, tour.tab
    _, turns = tour.api.chat("I want a refund.", "It arrived broken.", system_prompt="Be warm.")
    tab.open(turns[-1]["url"]).choose("Experiment…")
    tab.dialog.get_by_label("Add a model").select_option("openai/model-b")
    tour.press("Add a setup")
    expect(tab.dialog).to_contain_text("is the same as")
    yield "dialog-new-experiment"
    tour.press("Start")
    expect(page.locator("#chat-header")).to_contain_text("8 of 8")
    if tour.is_narrow:
        tour.press("Experiment menu")
    tour.press("Add a variant")
    expect(tab.dialog).to_contain_text("2 calls")
    yield from tour.dialog("Add a variant")
    page.get_by_role("button", name="Save as preset").first.click()
    yield from tour.dialog("Save as preset")
    tab.open(turns[-1]["url"])
    tour.press("Experiments")
    yield from tour.dialog("Experiments")
