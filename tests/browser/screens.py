"""A walk through every screen and state of a new site. It pauses at each, and gives its name."""

import json

from playwright.sync_api import expect

from tests.browser.tab import Tab
from tests.browser.tour.grid import grid
from tests.browser.tour.launching import launching
from tests.browser.tour.long_texts import long_texts
from tests.browser.tour.map import branch_map
from tests.browser.tour.onward import onward
from tests.browser.tour.results import results
from tests.browser.tour.review import review, temporary_chat
from tests.browser.tour.search import searching
from tests.browser.tour.settings import admin_pages
from tests.browser.tour.setups import setups
from tests.browser.tour.sidebar import sidebar
from tests.browser.tour.voice import voice
from tests.browser.tour.writing import writing
from tests.fake_provider import Call, Reply
from tests.formats import samples
from tests.support import chatgpt
from tests.support.server import PASSWORD

PLAN = """Very little. **Lisbon, Coimbra and Porto** are on one fast line, so you only lose the coast.

| Day | Where | Train | Fare |
|---|---|---|--:|
| 1 to 3 | Lisbon, and an afternoon in Sintra | Local | €5 |
| 4 | Coimbra | 1 h 45 min | €26 |
| 5 to 7 | Porto | 1 h 10 min | €18 |
"""
RICH = r"""## Fares for two

1. Book the long legs early.
2. See [the timetable](https://example.com/timetable), and pay with `total()`.

```python
def total(fares: list[float], travellers: int = 2) -> float:  # A line that is too long for any phone
    return travellers * sum(fares)
```

$$\sum_{i=1}^{n} f_i = 5 + 26 + 18 + 24 + 24 + 18 + 26 + 5 = 2 \times 73 = 146$$

> Seats are reserved on the fast trains.

- [x] Lisbon
- [ ] Porto
"""
ARABIC = "## خطة الرحلة\n\nنبدأ من لشبونة (Lisbon) ثم شمالا.\n\n- اليوم الأول\n- اليوم الثاني\n\n> احجز"


class Tour:
    def __init__(self, context, server, fake, mcp_url):
        self.server, self.fake, self.mcp_url = server, fake, mcp_url
        self.page = context.new_page()
        self.tab = Tab(self.page, server.url)
        self.is_narrow = self.page.viewport_size["width"] < 760

    def __iter__(self):
        for part in (
            self.first_run,
            self.plain_chat,
            self.branches,
            self.dialogs,
            lambda: grid(self),
            self.approval,
            self.long_chat,
            lambda: sidebar(self),
            self.other_pages,
            lambda: results(self),
            lambda: onward(self),
            lambda: long_texts(self),
            lambda: admin_pages(self),
            lambda: voice(self),
            lambda: writing(self),
            lambda: setups(self),
            lambda: launching(self),
            lambda: temporary_chat(self),
            lambda: review(self),
            self.signed_out,
        ):
            yield from part()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()
        self.page.wait_for_load_state()

    def open_map(self):
        if self.is_narrow:
            self.press("Branches")
        expect(self.tab.map_rows.first).to_be_visible()

    def first_run(self):
        self.page.goto(self.server.printed(r"first admin at (\S+)"))
        yield "first-run"
        self.page.get_by_label("Username").fill("owner")
        self.page.get_by_label("Password", exact=True).fill(PASSWORD)
        self.page.get_by_label("Password confirmation").fill(PASSWORD)
        self.press("Create account")
        expect(self.tab.message).to_be_editable()
        self.api = self.server.api_for("owner")
        yield "empty"
        self.page.locator("#new-setup > summary").click()
        yield "empty-setup"

    def plain_chat(self):
        tab = self.tab.open("/")
        streaming = Reply(RICH, reasoning="Add up the fares.", pause_after=20)
        failing = Reply("The night train leaves at", ending="cut")
        self.fake.script(Reply("About two hours, by the fast train."), streaming, failing)
        tab.send("How far is Coimbra from Lisbon?")
        tab.send("And the fares for two?", until="streaming")
        expect(tab.last).to_contain_text("Book the long legs")
        yield "streaming"
        streaming.resume()
        expect(tab.last).to_have_attribute("data-status", "complete")
        yield "plain"
        tab.send("Any night trains?", until="failed")
        yield "failed"

        self.fake.script(Reply(ARABIC))
        files = [self.api.upload("map.png", samples.png()), self.api.upload("fares.pdf", samples.pdf("5"))]
        tab.open(self.api.send(self.api.create(), None, "ما خطة الرحلة؟", parts=files)[1]["url"])
        yield "right-to-left"

    def grow(self, parent, text, answer, **options):
        self.fake.script(Reply(answer))
        return self.api.send(self.trip, parent, text, **options)[1]

    def branches(self):
        api, tab = self.api, self.tab
        self.trip = api.create(title="A week in Portugal", tools=["calculator"])
        start = self.grow(None, "Plan a week in Portugal for two", "Start in Lisbon, then go north to Porto.")
        car = self.grow(start, "We could rent a car. Best route?", "Drive up through Óbidos and Nazaré.")
        self.car = self.grow(car, "What do tolls cost?", "Allow about €25 each way.", model="openai/model-b")
        train = self.grow(start, "Let’s do it all by train instead. What changes?", PLAN)
        douro = self.grow(train, "Is the Douro worth a detour?", "Yes, and a day trip from Porto is enough.")
        self.grow(train, "Any night trains?", "Not on this route.")
        note = {"sources": [douro["id"]], "text": "The Douro works as a day trip from Porto."}
        note = api.ok("POST", f"/turns/{train['id']}/bring-back", **note)
        self.fake.script(Reply(calls=[Call("calculator", {"expression": "2 * (5 + 26 + 18 + 24)"})]))
        self.end = self.grow(
            note, "Add that in, and total the fares", "With the Douro, it is **€146** for two."
        )
        for turn, name in [(self.car, "by car"), (douro, "Douro"), (self.end, "by train")]:
            api.ok("PUT", f"/turns/{turn['id']}/name", name=name)

        tab.open(self.end["url"])
        expect(tab.message).to_be_editable()
        yield "branches"
        yield from branch_map(self)
        tab.open(f"/c/{self.trip}/compare/?turns={self.end['id']},{self.car['id']}")
        expect(tab.columns).to_have_count(2)
        yield "compare"
        self.press("Differences")
        expect(tab.dialog).to_be_visible()
        yield "differences"

    def dialogs(self):
        tab = self.tab.open(self.end["url"])
        tab.last.get_by_role("button", name="More actions").click()
        yield "turn-menu"
        self.page.keyboard.press("Escape")
        for item in ["What was sent", "Regenerate with…", "Prune…"]:
            tab.act(tab.last, item)
            yield from self.dialog(item)
        for item in ["Conversation settings", "Usage", "Share…", "Export…", "Replay another branch here…"]:
            tab.choose(item)
            yield from self.dialog(item)
        tab.choose("Add from another branch…")
        tab.dialog.get_by_label("by car").check()
        self.press("Next")
        expect(tab.dialog.get_by_role("button", name="Add the note")).to_be_visible()
        yield from self.dialog("Add from another branch")
        tab.act(tab.turns.nth(2), "Edit")
        expect(self.page.get_by_role("textbox", name="Edited text")).to_be_focused()
        yield "editing"
        self.press("Cancel")
        tab.fork_at(tab.turns.nth(1))
        yield "fork"
        self.page.locator("#open-chat-menu").press("?")
        yield from self.dialog("Keyboard shortcuts")
        self.page.locator("#composer .picker__find").dispatch_event("click")
        expect(self.page.locator("#model-finder li").first).to_be_visible()
        yield "model-finder"
        self.page.keyboard.press("Escape")
        yield from searching(self)

    def dialog(self, item):
        expect(self.tab.dialog).to_be_visible()
        yield "dialog-" + item.lower().removesuffix("…").replace(" ", "-")
        self.page.keyboard.press("Escape")

    def approval(self):
        self.tab.open("/settings/new-mcp-server/")
        self.page.get_by_label("Name").fill("sums")
        self.page.get_by_label("URL").fill(self.mcp_url)
        self.press("Save and test")
        expect(self.page.get_by_role("status")).to_contain_text("Connected")
        yield "mcp-server"
        self.fake.script(Reply(calls=[Call("sums__add", {"a": 2, "b": 3})]))
        self.tab.open(self.api.chat("Add 2 and 3", tools=["sums__add"])[1][-1]["url"])
        expect(self.tab.message).to_be_editable()
        yield "approval"
        self.press("Approve")
        expect(self.tab.last).to_have_attribute("data-status", "complete")
        self.tab.last.locator(".tool summary").click()
        yield "tool"

    def long_chat(self):
        tab = self.tab.open("/import/")
        yield "import"
        chats = [chatgpt.conversation("a long one", [None, *range(199)]), {"title": "Torn", "mapping": 7}]
        export = {"name": "export.json", "mimeType": "application/json", "buffer": json.dumps(chats).encode()}
        self.page.locator("#files").set_input_files(export)
        expect(self.page.locator("#report")).to_be_visible()
        yield "imported"
        self.page.locator("#report").get_by_role("link").click()
        expect(tab.message).to_be_editable()
        tab.scroller.evaluate("scroller => scroller.scrollBy(0, -600)")
        expect(self.page.locator("#to-end")).to_be_visible()
        yield "long"
        tab.choose("Delete")
        tab.dialog.get_by_role("button", name="Delete").click()
        expect(self.page.get_by_role("button", name="Undo")).to_be_visible()
        yield "deleted"

    def other_pages(self):
        self.shared = self.api.ok("POST", f"/turns/{self.end['id']}/share", whole_tree=True)["url"]
        for name, path in {
            "trash": "/trash/",
            "settings": "/settings/",
            "connection": "/settings/new-connection/",
            "connection-models": "/settings/connections/openai/",
            "model": "/settings/connections/openai/model/?model_id=model-a",
            "privacy": "/settings/privacy/",
            "not-found": "/nowhere/",
        }.items():
            self.tab.open(path)
            yield name

    def signed_out(self):
        self.tab.open("/settings/")
        self.press("Sign out")
        expect(self.page.get_by_role("heading", name="Sign in")).to_be_visible()
        yield "sign-in"
        self.tab.open(self.shared)
        yield "shared"
        self.tab.open("/").sign_in()
        self.tab.send("Are you there?")
        self.server.process.terminate()
        expect(self.page.locator("#offline")).to_be_visible()
        yield "offline"
