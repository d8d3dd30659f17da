"""Correcting a story, and reading it as one text."""

from playwright.sync_api import expect

from tests.fake_provider import Reply

STORY = [
    "## The crossing\n\nThe ferryman was called Tomas, and he had worked the river for forty years. "
    "Nobody in the village could remember the water without him, nor the boat without its red sail.",
    "On the morning that the fog came, he had one passenger. She paid in coins that he had not seen since he "
    "was a boy.\n\n“To the other side,” she said, as if there were any choice.",
]


def long_texts(tour):
    tour.fake.script(*map(Reply, STORY))
    _, turns = tour.api.chat("Begin a story about a ferry.", "Go on.")
    tab = tour.tab.open(turns[-1]["url"])
    tab.act(tab.turns.nth(1), "Edit")
    tour.page.get_by_role("textbox", name="Edited text").fill(STORY[0].replace("Tomas", "Thomas"))
    tour.page.get_by_role("button", name="Save and keep what follows").click()
    expect(tab.last).to_contain_text("Written before the edit")
    # The edit's flash would keep its light colour when the tour goes dark.
    tab.turns.nth(1).evaluate("(edit) => edit.getAnimations().forEach((each) => each.finish())")
    yield "carried-turns"
    tab.open(f"/turns/{tab.last.get_attribute('data-turn-id')}/read/")
    yield "one-text"
