"""Save and keep what follows, in the page."""

import re

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.trees import chain, store_tree

KEEP = "Save and keep what follows"


def top_of(turn):
    return round(turn.bounding_box()["y"])


@pytest.mark.differs_on_services
def test_a_story_of_40_turns_is_corrected_at_turn_2_with_nothing_lost(open_tab, api, fake, user):
    story = [f"Part {number} of the story." for number in range(1, 41)]
    story[1] = "The ferryman was called Tomas."
    conversation, stored = store_tree(user, chain(40), story)
    api.ok("PUT", f"/turns/{stored[-1].id}/name", name="The ferry")
    tab = open_tab(stored[-1].get_absolute_url())
    tab.message.fill("Not yet sent")
    tab.act(tab.turns.nth(1), "Edit")
    editor, top = tab.page.get_by_role("textbox", name="Edited text"), top_of(tab.turns.nth(1))
    story[1] = "The ferryman was called Thomas."
    editor.fill(story[1])
    expect(tab.page.locator(".editor")).to_contain_text("The 38 turns below stay as they are")
    tab.page.get_by_role("button", name=KEEP).dblclick()
    expect(editor).to_have_count(0)
    tab.shows(*story)
    expect(tab.turns.nth(1)).to_be_focused()
    assert top_of(tab.turns.nth(1)) == pytest.approx(top, abs=2)
    expect(tab.page.get_by_text("Written before the edit")).to_have_count(38)
    expect(tab.page.locator("#chat-header")).to_contain_text("The ferry")
    expect(tab.message).to_have_value("Not yet sent")
    assert (len(api.turns(conversation.id)), fake.requests) == (79, [])

    # A prompt this time, by keyboard, on the branch that was itself carried.
    story[2] = "Part three."
    # The keys follow the map's tree, which comes after the thread.
    expect(tab.page.locator("#map")).to_have_attribute(
        "data-cursor", tab.turns.nth(1).get_attribute("data-turn-id")
    )
    tab.message.press("Escape")
    tab.page.keyboard.type("jje")
    expect(editor).to_have_value("Part 3 of the story.")
    editor.fill(story[2])
    editor.press("Control+Shift+Enter")
    expect(editor).to_have_count(0)
    tab.shows(*story)
    expect(tab.turns.nth(2)).to_be_focused()
    tab.send("And then?")
    assert [text for _, text in fake.requests[0].messages] == [*story, "And then?"]
    tab.open(stored[-1].get_absolute_url())
    expect(tab.turns.nth(1)).to_contain_text("called Tomas")


def test_an_open_editor_keeps_what_has_been_added_since_and_in_columns_takes_its_place(open_tab, api):
    conversation, turns = api.chat("One", "Two")
    other = api.edit(turns[2], "Other")[-1]
    tab = open_tab(f"/c/{conversation}/compare/?turns={turns[-1]['id']},{other['id']}")
    tab.act(tab.columns.first.locator("article").first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Dos")
    api.send(conversation, turns[-1], "Three")
    tab.page.get_by_role("button", name=KEEP).click()
    bodies = tab.columns.first.locator(".turn__body")
    expect(bodies).to_have_text(["Dos", "Answer to: Two", "Three", "Answer to: Three"])
    expect(tab.columns).to_have_count(2)


@pytest.mark.console_errors("409")
def test_a_refusal_keeps_the_words_and_a_second_open_editor_goes_along(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two")
    fake.script(slow := Reply("Slow one.", pause_after=1))
    tab = open_tab(api.send(conversation, turns[-1], "Three", wait=False)[-1]["url"])
    editors = tab.page.get_by_role("textbox", name="Edited text")
    for index, text in [(3, "Second."), (0, "Uno")]:
        tab.act(tab.turns.nth(index), "Edit")
        tab.turns.nth(index).get_by_role("textbox").fill(text)
    editors.first.press("Control+Shift+Enter")
    expect(tab.notice).to_contain_text("still being written")
    slow.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    editors.first.press("Control+Shift+Enter")
    expect(tab.bodies.first).to_have_text("Uno")
    expect(editors).to_have_value("Second.")
    tab.page.get_by_role("button", name=KEEP).click()
    tab.shows("Uno", "Answer to: One", "Two", "Second.", "Three", "Slow one.")
    expect(editors).to_have_count(0)


def test_a_draft_from_a_tab_that_has_closed_goes_along(open_tab, api):
    _, turns = api.chat("A", "B")
    closed = open_tab(turns[-1]["url"])
    closed.message.fill("Not yet sent")
    closed.act(closed.turns.nth(2), "Edit")
    closed.page.get_by_role("textbox", name="Edited text").fill("Not yet saved")
    closed.page.close()
    tab = open_tab(turns[-1]["url"])
    expect(tab.message).to_have_value("Not yet sent")
    editors = tab.page.get_by_role("textbox", name="Edited text")
    expect(editors).to_have_value("Not yet saved")
    tab.act(tab.turns.first, "Edit")
    expect(editors).to_have_count(2)
    editors.first.fill("Z")
    tab.page.get_by_role("button", name=KEEP).first.click()
    expect(tab.page.get_by_text("Written before the edit")).to_have_count(3)
    expect(editors).to_have_value("Not yet saved")
    expect(tab.message).to_have_value("Not yet sent")
    expect(tab.page.locator("#other-drafts")).to_be_empty()


def test_a_message_that_waited_at_the_end_goes_along_with_what_followed_an_edit(open_tab, api):
    _, turns = api.chat("One", "Two")
    tab = open_tab(turns[-1]["url"])
    tab.message.fill("Unsent")
    tab.act(tab.turns.nth(1), "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Mended.")
    tab.page.get_by_role("button", name="Save", exact=True).click()
    tab.shows("One", "Mended.")
    expect(tab.message).to_have_value("")
    tab.page.get_by_role("button", name="Keep what followed").click()
    tab.shows("One", "Mended.", "Two", "Answer to: Two")
    expect(tab.message).to_have_value("Unsent")
    expect(tab.page.get_by_text("Go to your unsent draft")).to_be_hidden()


def test_an_idle_tab_reopens_no_saved_edit_and_leaves_the_chat_on_the_correction(open_tab, api):
    conversation, turns = api.chat("One", "Two")
    tab, idle = open_tab(turns[-1]["url"]), open_tab(turns[-1]["url"])
    tab.act(tab.turns.nth(1), "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Mended.")
    held = []
    idle.page.route(re.compile("/edit/|follow=1"), lambda route: held.append(route))
    idle.page.reload()
    idle.until(lambda: held)
    tab.page.get_by_role("button", name="Save and keep what follows").click()
    tab.shows("One", "Mended.", "Two", "Answer to: Two")
    idle.until(lambda: held[1:])
    held[0].continue_()
    expect(idle.page.locator(".turn__editor.htmx-request")).to_have_count(0)
    expect(idle.page.locator(".editor")).to_have_count(0)
    with idle.page.expect_response(re.compile("follow=1")):
        held[1].continue_()
    tab.open(f"/c/{conversation}/")
    tab.shows("One", "Mended.", "Two", "Answer to: Two")
