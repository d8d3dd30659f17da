"""Words and keys that come while something loads are meant for what is loading."""

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.models import MODELS


def test_what_is_typed_while_a_fork_loads_goes_to_the_fork_with_the_picked_model(open_tab, api, fake):
    _, turns = api.chat("A", "B")
    tab = open_tab(turns[-1]["url"])
    tab.message.fill("Old")
    tab.page.locator("#composer-model").select_option(MODELS[1])
    release = tab.hold_back(lambda url: "fork=1" in url)
    tab.act(tab.turns.nth(1), "Fork here")
    tab.page.keyboard.type("not\n")
    release()
    tab.shows("A", "Answer to: A")
    expect(tab.message).to_have_value("not")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])
    tab.page.go_back()
    expect(tab.message).to_have_value("Old")
    assert len(fake.requests) == 2


def test_what_is_typed_while_an_editor_loads_goes_to_the_editor(open_tab, api):
    _, turns = api.chat("A")
    tab = open_tab(turns[-1]["url"])
    release = tab.hold_back("**/edit/")
    tab.message.press("Escape")
    tab.page.keyboard.type("e for sure", delay=30)
    release()
    expect(tab.page.locator(".editor textarea")).to_have_value("Answer to: A for sure")
    expect(tab.message).to_have_value("")


@pytest.mark.parametrize("keys", ["Alt+M", "Control+Shift+O"])
def test_nothing_is_sent_to_a_place_that_is_being_left(open_tab, api, fake, keys):
    conversation, turns = api.chat("A")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[-1]["id"])
    _, other = api.edit(turns[0], "B")
    tab = open_tab(other["url"])
    release = tab.hold_back(lambda url: url.endswith(("/main/", f"{tab.origin}/")))
    tab.message.press(keys)
    tab.page.keyboard.type("For there\n")
    release()
    tab.shows(*(["A", "Answer to: A"] if keys == "Alt+M" else []))
    expect(tab.message).to_have_value("For there")
    assert len(fake.requests) == 2


def test_what_is_typed_in_an_editor_after_enter_goes_to_the_message_box(open_tab, api):
    _, turns = api.chat("A")
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Edit")
    tab.page.locator(".editor textarea").fill("B")
    release = tab.hold_back("**/edit/")
    tab.page.keyboard.type("\nAnd then", delay=30)
    release()
    tab.shows("B", "Answer to: B")
    expect(tab.message).to_have_value("And then")


@pytest.mark.parametrize("start", ["thread", "map"])
def test_keys_wait_for_the_branch_that_an_earlier_key_is_loading(open_tab, api, start):
    _, turns = api.chat("A")
    _, other = api.edit(turns[0], "B")
    tab = open_tab(other["url"])
    expect(tab.map_row("Answer to: A")).to_be_visible()
    release = tab.hold_back(lambda url: turns[0]["id"] in url)
    tab.message.press("Escape") if start == "thread" else tab.page.locator("#map").focus()
    tab.page.keyboard.type("khe for Jo, rather", delay=30)
    release()
    expect(tab.page.locator(".editor textarea")).to_have_value("A for Jo, rather")
    expect(tab.message).to_have_value("")


@pytest.mark.parametrize("first", ["m", "Alt+M", "r"])
def test_a_key_acts_where_the_one_before_it_leads(open_tab, api, first):
    conversation, turns = api.chat("A")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[-1]["id"])
    _, other = api.edit(turns[0], "B")
    tab = open_tab(other["url"])
    expect(tab.map_row("Answer to: A")).to_be_visible()
    release = tab.hold_back(lambda url: url.endswith(("/main/", "/regenerate/")))
    for key in ("Escape", first, "s"):
        tab.page.keyboard.press(key, delay=50)
    release()
    expect(tab.turns.last.get_by_label("Starred")).to_be_visible()
    assert not api.ok("GET", f"/turns/{other['id']}")["starred"]


def test_a_second_s_takes_back_a_star_that_is_still_on_its_way(open_tab, api):
    _, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    expect(tab.map_row("Answer to: A")).to_be_visible()
    release = tab.hold_back("**/mark/")
    for key in ("Escape", "s", "s"):
        tab.page.keyboard.press(key, delay=50)
    with tab.page.expect_response(lambda answer: answer.request.post_data == "starred=false"):
        release()
    assert not api.ok("GET", f"/turns/{reply['id']}")["starred"]


def test_words_after_an_edit_key_that_opens_nothing_are_no_shortcuts(open_tab, api, fake):
    fake.script(Reply("a b", pause_after=1))
    tab = open_tab()
    tab.send("A", until="streaming")
    tab.shows("A", "a")
    tab.message.press("Escape")
    tab.page.keyboard.type("e rather", delay=30)
    expect(tab.message).to_have_value(" rather")
    assert len(fake.requests) == 1
