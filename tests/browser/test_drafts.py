"""A draft stays where it was typed, can always be found, and is gone once it is sent."""

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.models import MODELS


@pytest.mark.parametrize("sender", [0, 1], ids=["typed in the sender", "typed in the other"])
def test_a_sent_draft_is_gone_from_every_tab(open_tab, api, sender):
    _, (_, reply) = api.chat("A")
    tabs = [open_tab(reply["url"])]
    tabs[0].message.fill("B")
    tabs.append(open_tab(reply["url"]))
    expect(tabs[1].message).to_have_value("B")
    tabs[sender].send("B, and more")
    other = tabs[1 - sender]
    for _ in range(2):
        other.shows("A", "Answer to: A", "B, and more", "Answer to: B, and more")
        expect(other.message).to_have_value("")
        expect(other.page.locator("#other-drafts")).to_be_empty()
        other.page.reload()


def test_a_draft_sent_from_new_chat_leaves_the_other_tab_empty(open_tab):
    first = open_tab()
    first.message.fill("Hello")
    second = open_tab()
    expect(second.message).to_have_value("Hello")
    first.send("Hello")
    expect(second.message).to_have_value("")


def test_a_tab_with_only_a_model_picked_or_an_editor_open_follows(open_tab, api):
    conversation, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.act(tab.turns.first, "Edit")
    expect(tab.page.locator(".editor")).to_be_visible()
    api.send(conversation, reply, "B")
    expect(tab.turns).to_have_count(4)
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])
    expect(tab.page.locator(".editor")).to_be_visible()


def test_a_draft_on_another_branch_is_one_click_away(open_tab, api):
    _, (question, reply) = api.chat("A")
    api.edit(question, "B")
    tab = open_tab(reply["url"])
    tab.message.fill("mine")
    tab.turns.first.get_by_role("link", name="Next version").click()
    expect(tab.page.locator("#other-drafts")).to_contain_text("mine")
    tab.page.get_by_role("link", name="Go to your unsent draft").click()
    tab.shows("A", "Answer to: A")
    expect(tab.message).to_have_value("mine")
    tab.turns.first.get_by_role("link", name="Next version").click()
    tab.page.get_by_role("button", name="Move it here").click()
    tab.shows("B", "Answer to: B")
    expect(tab.message).to_have_value("mine")
    expect(tab.page.locator("#other-drafts")).to_be_empty()


def test_a_prune_and_its_undo_join_no_drafts(open_tab, api):
    _, turns = api.chat("A", "B")
    tab = open_tab(f"{turns[1]['url']}?fork=1")
    tab.message.fill("above")
    tab.open(turns[3]["url"])
    tab.message.fill("below")
    tab.act(tab.turns.nth(2), "Prune…")
    tab.dialog.get_by_role("button", name="Prune").click()
    expect(tab.message).to_have_value("above")
    expect(tab.page.locator("#other-drafts")).to_contain_text("below")
    tab.page.get_by_role("button", name="Undo").click()
    expect(tab.message).to_have_value("below")
    expect(tab.page.locator("#other-drafts")).to_contain_text("above")


def test_a_draft_follows_a_running_replay(open_tab, api, fake):
    _, turns = api.chat("A", "B")
    fake.script(held := Reply("Held up", pause_after=1))
    replay = api.ok("POST", f"/turns/{turns[3]['id']}/replay", onto=None, wait=False)
    tab = open_tab(replay["turns"][-1]["url"])
    tab.message.fill("next")
    held.resume()
    tab.shows("A", "Held up", "B", "Answer to: B")
    expect(tab.message).to_have_value("next")


def test_starting_like_another_chat_replaces_the_settings_chosen_before(open_tab, api, fake):
    _, (_, reply) = api.chat("A", system_prompt="Be brief.")
    tab = open_tab()
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.page.get_by_text("System prompt, tools and settings").click()
    tab.page.locator("#new-setup [name=system_prompt]").fill("Be long.")
    tab.message.fill("Hello")
    tab.open(reply["url"])
    tab.page.get_by_role("button", name="Conversation menu").click()
    tab.page.get_by_role("link", name="New chat like this").click()
    expect(tab.message).to_have_value("Hello")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[0])
    expect(tab.page.locator("#new-setup [name=system_prompt]")).to_have_value("Be brief.")


def test_a_typed_system_prompt_stays_with_the_preset_that_it_was_typed_under(open_tab, api, fake):
    conversation = api.create(system_prompt="Be brief.")
    api.ok("POST", f"/conversations/{conversation}/preset", name="Brief")
    tab = open_tab()
    prompt, preset = tab.page.locator("#setup-prompt"), tab.page.get_by_role("link", name="Brief", exact=True)
    tab.page.get_by_text("System prompt, tools and settings").click()
    prompt.fill("Be long.")
    preset.click()
    expect(prompt).to_have_value("Be brief.")
    tab.page.go_back()
    expect(prompt).to_have_value("Be long.")
    preset.click()
    expect(prompt).to_have_value("Be brief.")
    tab.page.locator("#new-setup").evaluate("details => details.open = true")
    prompt.fill("Be brief and kind.")
    preset.evaluate("link => link.classList.add('before')")
    preset.click()
    expect(tab.page.locator("a.before")).to_have_count(0)
    tab.send("Hello")
    assert fake.requests[-1].messages[0] == ("system", "Be brief and kind.")

    tab.open("/")
    expect(prompt).to_have_value("Be long.")
    tab.page.get_by_role("button", name="Discard my changes").click()
    expect(prompt).to_have_value("")
    expect(tab.page.locator("#reset-setup")).to_be_hidden()
    preset.click()
    expect(prompt).to_have_value("Be brief.")


@pytest.mark.parametrize("sender", [0, 1])
def test_a_draft_that_another_tab_carried_along_is_still_one_draft(open_tab, api, fake, sender):
    fake.script(Reply("Cut", finish="length"), Reply(" short"))
    _, (_, reply) = api.chat("A")
    first = open_tab(reply["url"])
    first.message.fill("My words")
    second = open_tab(reply["url"])
    second.act(second.last, "Continue")
    second.shows("A", "Cut short")
    expect(first.page.locator("#fork-mark")).to_be_visible()
    for tab in (first, second):
        expect(tab.message).to_have_value("My words")
        expect(tab.page.locator("#other-drafts")).to_be_empty()
    (first, second)[sender].message.press("Enter")
    for tab in (first, second):
        expect(tab.message).to_have_value("")
        expect(tab.page.locator("#other-drafts")).to_be_empty()


@pytest.mark.parametrize("added", ["", ", and more"], ids=["as it was", "added to"])
def test_a_draft_that_is_carried_twice_is_gone_from_both_tabs_once_sent(open_tab, api, added):
    _, turns = api.chat("A", "B")
    first = open_tab(turns[3]["url"])
    first.message.fill("My words")
    second = open_tab(turns[3]["url"])
    expect(second.message).to_have_value("My words")
    second.message.press("End")
    second.message.press_sequentially(added)
    second.act(second.last, "Regenerate")
    expect(second.last.locator(".pager")).to_contain_text("2 / 2")
    second.act(second.turns.nth(2), "Prune…")
    second.dialog.get_by_role("button", name="Prune").click()
    second.shows("A", "Answer to: A")
    expect(second.message).to_have_value(f"My words{added}")
    second.send(f"My words{added}")
    for tab in (first, second):
        expect(tab.message).to_have_value("")
        expect(tab.page.locator("#other-drafts")).to_be_empty()
