"""A take with an instruction, and choosing a word to continue from."""

from playwright.sync_api import expect

from tests.fake_provider import Reply

TALE = (
    "The lamp went out at nine, and **Mara** climbed the stairs to see why. At the top she found:\n\n"
    "- an open window\n- a wet coat\n\nNobody had been up there since the spring."
)


def onward(tour):
    tab, api = tour.tab, tour.api
    first = api.chat("Tell me a ghost story.")[1][-1]
    tour.fake.script(Reply([TALE]))
    tab.open(api.regenerate(first, instruction="Shorter, and set in a lighthouse")["url"])
    tab.act(tab.last, "Continue from a word…")
    tab.dialog.locator("strong").click()
    expect(tab.dialog.get_by_role("status")).to_contain_text("Mara")
    yield "continue-from-a-word"
