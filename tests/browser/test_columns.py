"""Fan out, advance together and compare."""

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply


def test_a_prompt_fans_out_side_by_side_and_one_reply_is_picked(open_tab, fake):
    slow = Reply("Slow and steady", pause_after=1)
    answers = {"openai": slow, "anthropic": Reply(status=401), "gemini": Reply("Quick")}
    fake.respond = lambda request: answers[request.dialect]
    tab = open_tab()
    for model in ("anthropic/model-b", "gemini/model-a"):
        tab.page.get_by_label("Ask another model too").select_option(model)
    tab.message.fill("Hello")
    tab.message.press("Enter")
    first, second, third = (tab.columns.nth(index).locator("article") for index in range(3))
    expect(second).to_have_attribute("data-status", "failed")
    expect(third).to_contain_text("Quick")
    expect(first.locator(".turn__body")).to_have_text("Slow")
    assert first.bounding_box()["y"] == third.bounding_box()["y"]
    slow.resume()
    expect(first.locator(".turn__body")).to_have_text("Slow and steady")

    tab.columns.last.get_by_role("link", name="Go on with this").click()
    tab.shows("Hello", "Quick")
    tab.send("More")
    assert [request.dialect for request in fake.requests[3:]] == ["gemini"]


def test_samples_of_one_model_are_siblings_and_stop_one_by_one(open_tab, api, fake):
    _, (_, reply) = api.chat("One")
    fake.script(*(Reply("a b", pause_after=1) for _ in range(2)))
    tab = open_tab(reply["url"])
    tab.page.get_by_label("Ask another model too").select_option("same")
    tab.message.fill("Two")
    tab.message.press("Enter")
    replies = tab.columns.locator("article")
    expect(replies.locator(".turn__body")).to_have_text(["a", "a"])
    tab.columns.first.get_by_role("button", name="Stop").click()
    expect(replies.first).to_have_attribute("data-status", "stopped")
    expect(replies.last).to_have_attribute("data-status", "streaming")
    tab.page.get_by_role("button", name="Stop all").click()
    expect(replies.last).to_have_attribute("data-status", "stopped")


def test_leaves_selected_on_the_map_advance_together(open_tab, api, fake):
    conversation, (_, shared) = api.chat("One")
    api.send(conversation, shared, "Oak", model="anthropic/model-b")
    _, ash = api.send(conversation, shared, "Ash", model="gemini/model-a")
    tab = open_tab(ash["url"])
    tab.select("Answer to: Oak", "Answer to: Ash")
    tab.selection.get_by_role("button", name="Send to all").click()
    expect(tab.columns).to_have_count(2)
    for sent, text in enumerate(["Height?", "Age?"], start=2):
        tab.page.keyboard.type(f"{text}\n")
        expect(tab.columns.locator("article[data-role=assistant][data-status=complete]")).to_have_count(
            2 * sent
        )
    assert {
        request.dialect: [text for _, text in request.messages[::2]] for request in fake.requests[-2:]
    } == {
        "anthropic": ["One", "Oak", "Height?", "Age?"],
        "gemini": ["One", "Ash", "Height?", "Age?"],
    }


@pytest.mark.differs_on_services
def test_branches_are_compared_from_where_they_part_down_to_the_word(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two")
    fake.script(Reply("The oak is tall."), Reply("The ash is tall."))
    api.send(conversation, turns[3], "Oak?")
    _, ash = api.send(conversation, turns[3], "Ash?", model="gemini/model-a")
    tab = open_tab(ash["url"])
    tab.page.locator("#compare").click()
    tab.dialog.get_by_role("button", name="Compare").click()
    expect(tab.columns).to_have_count(2)
    tab.page.reload()
    tab.shows("Answer to: Two", "Ash?", "The ash is tall.", "Oak?", "The oak is tall.")

    tab.page.get_by_role("button", name="Differences").click()
    words = tab.dialog.get_by_role("group", name="Their words")
    expect(words.locator("del, ins")).to_have_text(["ash", "oak"])
    expect(tab.dialog.get_by_role("rowheader")).to_contain_text(
        ["Model", "Context", "Tokens", "Cost", "Time"]
    )
    expect(tab.dialog.locator(".difference__differs")).to_contain_text(["Ash?", "gemini/model-a"])
    tab.page.keyboard.press("Escape")
    tab.page.go_back()
    expect(tab.columns).to_have_count(0)
    expect(tab.turns).to_have_count(6)
