from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.replies import CODE, START, carry_on


def test_a_continuation_streams_into_the_reply_that_it_carries_on(open_tab, api, fake):
    pieces = ["``", "`python\n", "b*25\n", "```\n\nThat is all."]
    fake.script(
        Reply(START, finish="length"), rest := Reply(pieces, reasoning="Where?", delay=0.1, pause_after=4)
    )
    _, (_, first) = api.chat("Write it")
    tab = open_tab(first["url"])
    tab.act(tab.last, "Continue")
    assert tab.until(rest.paused.is_set)
    for each in (tab, open_tab(first["url"])):
        expect(each.last).to_have_attribute("data-status", "streaming")
        expect(each.turns.locator("pre")).to_have_text([CODE])
        expect(each.last.locator(".reasoning .prose")).to_have_text("Where?")
    rest.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(tab.bodies).to_have_count(2)
    expect(tab.last.locator(".turn__body > .prose > p")).to_have_text(["Here:", "That is all."])
    expect(tab.map_rows.last).to_contain_text("continued")
    tab.message.press("Escape")
    tab.page.keyboard.press("k")
    expect(tab.turns.first).to_be_focused()


def test_a_prompt_is_marked_as_soon_as_its_reply_is_stopped_before_a_word(open_tab, fake):
    fake.script(Reply("Never said", pause_after=0))
    tab = open_tab()
    tab.send("Never mind", until="streaming")
    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.page.locator(".turn--unseen .tag")).to_have_text(["left out", "left out"])


def test_an_open_edit_outlives_a_continue_in_another_tab(open_tab, api, fake):
    fake.script(Reply("Dear Si", finish="length"), rest := Reply("r or Madam", pause_after=1))
    conversation, (_, first) = api.chat("Write a letter")
    tab = open_tab(first["url"])
    tab.act(tab.last, "Edit")
    edited = tab.page.get_by_label("Edited text")
    edited.fill("Dear Sid")
    carry_on(api, first, wait=False)
    expect(tab.last).to_have_attribute("data-status", "streaming")
    expect(edited).to_have_value("Dear Sid")
    rest.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(edited).to_have_value("Dear Sid")
    tab.page.reload()
    expect(edited).to_have_value("Dear Sid")
    tab.page.get_by_role("button", name="Save", exact=True).click()
    tab.shows("Write a letter", "Dear Sid")
    assert [turn["text"] for turn in api.turns(conversation)][1:] == ["Dear Si", "r or Madam", "Dear Sid"]
