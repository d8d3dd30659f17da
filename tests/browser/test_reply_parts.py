from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.parts.support import drawing


def test_a_picture_shows_as_it_arrives_and_sources_when_the_reply_is_stopped(open_tab, fake):
    pictures, sources = [drawing("green"), drawing("red")], ["https://oak.example/", "https://ash.example/"]
    fake.script(Reply(["Oaks[1] and ashes[2]."], citations=sources, images=pictures, pause_after=2))
    tab = open_tab()
    tab.send("Draw", until="streaming")
    expect(tab.last.locator(".made img")).to_have_js_property("naturalWidth", 640)
    fresh = open_tab(tab.path)
    expect(fresh.last.locator(".made img")).to_have_count(1)
    assert tab.last.locator(".turn__body").inner_text() == fresh.last.locator(".turn__body").inner_text()

    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.last.locator(".prose a")).to_have_text(["[1]", "[2]"])
    expect(tab.last.get_by_role("list", name="Sources").get_by_role("link")).to_have_count(2)
    expect(tab.last.locator(".made img")).to_have_count(1)
    expect(tab.map_rows.last).to_contain_text("stopped")
    fresh = open_tab(tab.path)
    expect(fresh.map_rows).to_have_count(2)
    assert tab.markup() == fresh.markup()
