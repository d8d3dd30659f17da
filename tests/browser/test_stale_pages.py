"""What was true when a page or a dialog was drawn may not be any longer."""

import pytest
from playwright.sync_api import expect

from tests.browser.tab import OF_A_LOST_SERVER
from tests.fake_provider import Reply
from tests.support.models import MODELS


@pytest.mark.parametrize("device", ["phone"])
def test_back_closes_a_dialog_and_a_drawer(open_tab, api):
    _, (question, reply) = api.chat("A")
    api.edit(question, "B")
    tab = open_tab(reply["url"])
    tab.turns.first.get_by_role("link", name="Next version").click()
    tab.shows("B", "Answer to: B")
    tab.choose("Rename")
    expect(tab.dialog).to_be_visible()
    tab.page.go_back()
    expect(tab.dialog).to_be_hidden()
    tab.shows("A", "Answer to: A")
    tab.page.get_by_role("button", name="Conversations", exact=True).click()
    expect(tab.page.locator("#sidebar")).to_be_visible()
    tab.page.go_forward()
    expect(tab.page.locator("#sidebar")).to_be_hidden()


def test_undoing_the_deletion_of_another_chat_leaves_the_tab_where_it_is(open_tab, api):
    other, _ = api.chat("Other")
    _, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    link = tab.page.locator(f"#listing [data-conversation='{other}']")
    link.hover()
    link.locator("..").get_by_role("button").first.click()
    tab.page.get_by_role("button", name="Delete").click()
    tab.dialog.get_by_role("button", name="Delete").click()
    expect(link).to_have_count(0)
    tab.page.get_by_role("button", name="Undo").click()
    expect(link).to_be_visible()
    expect(tab.page.locator("#undo")).to_be_empty()
    assert tab.path == reply["url"]


@pytest.mark.console_errors("status of 409")
def test_a_prune_asks_again_and_its_undo_goes_with_the_trash(open_tab, api):
    conversation, turns = api.chat("A", "B")
    tab = open_tab(turns[3]["url"])
    tab.act(tab.turns.nth(2), "Prune…")
    expect(tab.dialog).to_contain_text("Prune 2 turns?")
    api.send(conversation, turns[3], "C")
    tab.dialog.get_by_role("button", name="Prune").click()
    expect(tab.dialog).to_contain_text("Prune 4 turns?")
    expect(tab.dialog).to_contain_text("has changed")
    tab.dialog.get_by_role("button", name="Prune").click()
    expect(tab.page.locator("#undo")).to_contain_text("4 turns")
    api.http.delete("/trash").raise_for_status()
    expect(tab.page.locator("#undo")).to_be_empty()


@pytest.mark.console_errors("status of 409", *OF_A_LOST_SERVER)
def test_a_notice_goes_once_its_cause_has(open_tab, fake, context):
    fake.script(held := Reply("Held up", pause_after=1))
    tab = open_tab()
    tab.send("A", until="streaming")
    tab.message.fill("B")
    tab.message.press("Enter")
    expect(tab.notice).to_contain_text("still being written")
    held.resume()
    expect(tab.notice).to_be_hidden()
    context.set_offline(True)
    tab.message.press("Enter")
    expect(tab.notice).to_contain_text("cannot be reached")
    context.set_offline(False)
    expect(tab.notice).to_be_hidden()
    expect(tab.message).to_have_value("B")


def test_a_bad_setting_that_is_folded_away_is_shown(open_tab):
    tab = open_tab()
    folded, temperature = tab.page.locator("#new-setup > summary"), tab.page.locator("[name=temperature]")
    folded.click()
    temperature.fill("5")
    folded.click()
    tab.message.fill("A")
    tab.message.press("Enter")
    expect(temperature).to_be_focused()


def test_a_slow_double_click_regenerates_once(open_tab, api):
    conversation, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    regenerate = tab.last.get_by_role("button", name="Regenerate", exact=True)
    regenerate.click()
    expect(tab.page.locator(".pager")).to_contain_text("2 / 2")
    expect(tab.last).to_have_attribute("data-status", "complete")
    regenerate.hover()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.send("B")
    assert len(api.turns(conversation)) == 5


def test_retry_calls_the_model_that_the_picker_shows(open_tab, api, fake):
    conversation, (_, reply) = api.chat("A")
    fake.script(Reply(status=401))
    _, failed = api.send(conversation, reply, "B", model=MODELS[1])
    tab = open_tab(failed["url"])
    tab.page.locator("#composer-model").select_option(MODELS[0])
    tab.act(tab.last, "Retry")
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert api.turns(conversation)[-1]["model"] == MODELS[0]


def test_the_pager_stays_under_the_pointer(open_tab, api, fake):
    fake.script(*(Reply(["A line.\n\n" * count]) for count in (60, 90, 40)))
    _, (_, reply) = api.chat("A")
    tab = open_tab([api.regenerate(reply) for _ in range(2)][-1]["url"])
    pager = tab.page.locator(".pager")
    top = pager.bounding_box()["y"]
    for number in (2, 1):
        pager.get_by_role("link", name="Previous version").click()
        expect(pager).to_contain_text(f"{number} / 3")
        assert pager.bounding_box()["y"] == pytest.approx(top, abs=1.5)


def test_three_columns_fit_beside_the_map(open_tab, api):
    conversation = api.create()
    _, *takes = api.send(conversation, None, "A", models=MODELS)
    tab = open_tab(f"/c/{conversation}/compare/?turns={','.join(take['id'] for take in takes)}")
    size = tab.page.viewport_size
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    assert tab.page.locator("#columns").evaluate("each => each.scrollWidth - each.clientWidth") == 0
    tab.page.set_viewport_size(size)


def test_a_side_question_has_a_lane_of_its_own_and_leaves_other_tabs_alone(open_tab, api):
    _, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    api.ok("POST", f"/turns/{reply['id']}/ask", quote="Answer", text="Why?")
    expect(tab.map_row("Why?")).to_have_attribute("aria-level", "2")
    expect(tab.last.get_by_role("link", name="Why?")).to_be_visible()
    assert tab.path == reply["url"]
