"""An experiment's grid, open and blind, and its result."""

from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.grids import start_grid


def grid(tour):
    page, usual = tour.page, tour.fake.respond
    replies = {(0, 1): Reply("We are sorry. " * 80, reasoning="Be kind."), (1, 3): Reply(status=400)}
    started = start_grid(tour.api, tour.fake, lambda *cell: replies.get(cell))
    tour.fake.respond = usual
    tour.api.ok("PUT", f"/experiments/{started['id']}/picks/0", column=0)
    tour.tab.open(started["page"])
    expect(page.get_by_label("Message all 4")).to_be_editable()
    yield "grid"
    tour.press("Judge blind")
    expect(page.locator("#grid-reveal")).to_be_attached()
    yield "grid-blind"
    tour.press("Reveal")
    expect(page.locator(".grid__foot")).to_have_count(4)
    yield from tour.dialog("Result")
