"""A branch's own setup: its rule in the thread, a pending change, and the dialog at an earlier turn."""

from playwright.sync_api import expect

_PROMPT = "You are a {} analyst. Answer in two sentences, and name your source."


def setups(tour):
    api, page, tab = tour.api, tour.page, tour.tab
    conversation, turns = api.chat("Why did churn rise?", system_prompt=_PROMPT.format("friendly"))
    change = {"system_prompt": _PROMPT.format("sceptical"), "temperature": 0.2, "tools": ["calculator"]}
    turns += api.send(conversation, turns[-1], "Test the price idea.", setup=change)
    turns += api.send(conversation, turns[-1], "And the other one?")
    tab.open(turns[-1]["url"])
    page.get_by_role("button", name="This branch’s setup").click()
    tab.dialog.get_by_label("Output limit").first.fill("500")
    tab.dialog.get_by_role("button", name="Apply").click()
    expect(page.locator("#next-setup")).to_be_visible()
    tab.turns.nth(3).locator("summary").click()
    yield "setup-marks"
    tab.act(tab.turns.nth(3), "Change setup from here…")
    expect(tab.dialog.get_by_label("Replay what follows")).to_be_visible()
    yield "setup-from-here"
