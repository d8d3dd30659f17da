import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply


def test_the_model_remembers_and_each_branch_is_sent_its_own_path(open_tab, fake):
    fake.script(Reply("Noted."), Reply("It is Juniper."), Reply("Green."), Reply("Both noted."))
    tab = open_tab()
    tab.send("My cat is called Juniper.")
    tab.send("What is my cat called?")
    told = [("user", "My cat is called Juniper."), ("assistant", "Noted.")]
    assert fake.requests[1].messages == [*told, ("user", "What is my cat called?")]

    tab.fork_at(tab.turns.nth(1))
    tab.send("Name a colour.")
    assert fake.requests[2].messages == [*told, ("user", "Name a colour.")]

    tab.fork_at(tab.turns.nth(0))
    tab.send("And my dog is Moss.")
    assert fake.requests[3].messages == [("user", "My cat is called Juniper.\n\nAnd my dog is Moss.")]
    tab.shows("My cat is called Juniper.", "And my dog is Moss.", "Both noted.")

    expect(tab.map_rows).to_have_count(8)
    expect(tab.page.get_by_role("navigation").get_by_label("3 branches")).to_be_visible()
    tab.map_row("Green.").click()
    tab.shows("My cat is called Juniper.", "Noted.", "Name a colour.", "Green.")
    tab.map_row("It is Juniper.").click()
    tab.shows("My cat is called Juniper.", "Noted.", "What is my cat called?", "It is Juniper.")
    tab.map_row("Both noted.").click()
    tab.shows("My cat is called Juniper.", "And my dog is Moss.", "Both noted.")


def test_editing_the_first_turn_adds_a_second_root(open_tab, api):
    _, turns = api.chat("one", "two")
    tab = open_tab(turns[-1]["url"])
    tab.edit(tab.turns.first, "uno")
    tab.shows("uno", "Answer to: uno")
    expect(tab.turns.first.locator(".pager")).to_contain_text("2 / 2")
    tab.page.get_by_role("link", name="Previous version").click()
    tab.shows("one", "Answer to: one", "two", "Answer to: two")


def test_an_edited_reply_is_what_the_model_gets_and_the_original_is_its_sibling(open_tab, api, fake):
    _, turns = api.chat("one")
    tab = open_tab(turns[-1]["url"])
    tab.edit(tab.last, "My own words")
    expect(tab.last).to_contain_text("Edited by you")
    tab.send("two")
    assert fake.requests[-1].messages == [("user", "one"), ("assistant", "My own words"), ("user", "two")]
    tab.page.get_by_role("link", name="Previous version").click()
    tab.shows("one", "Answer to: one")


def test_edits_of_different_turns_in_two_tabs_are_both_kept(open_tab, api):
    conversation, turns = api.chat("one", "two")
    first, second = open_tab(turns[-1]["url"]), open_tab(turns[-1]["url"])
    first.act(first.turns.nth(2), "Edit")
    editor = first.page.get_by_role("textbox", name="Edited text")
    editor.fill("dos")
    second.edit(second.turns.nth(2), "deux")
    second.edit(second.turns.nth(0), "un")
    expect(first.turns.nth(0).locator(".pager")).to_contain_text("1 / 2")
    expect(editor).to_have_value("dos")
    editor.press("Enter")
    first.shows("one", "Answer to: one", "dos", "Answer to: dos")
    second.shows("un", "Answer to: un")
    typed = [turn["text"] for turn in api.turns(conversation) if turn["role"] == "user"]
    assert typed == ["one", "two", "deux", "un", "dos"]


def test_an_unfinished_edit_survives_a_reload_and_keeps_its_leading_blank_line(open_tab, api):
    _, turns = api.chat("\n  indented")
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Edit")
    editor = tab.page.get_by_role("textbox", name="Edited text")
    expect(editor).to_be_focused()
    tab.page.keyboard.type(" more")
    tab.page.reload()
    expect(editor).to_have_value("\n  indented more")
    tab.page.get_by_role("button", name="Cancel").click()
    tab.page.reload()
    tab.act(tab.turns.first, "Edit")
    expect(editor).to_have_value("\n  indented")


@pytest.mark.differs_on_services
def test_split_off_copies_the_path_and_links_back(open_tab, api):
    conversation, turns = api.chat("one", "two")
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.nth(1), "Split off")
    tab.shows("one", "Answer to: one")
    assert conversation not in tab.path
    expect(tab.map_rows).to_have_count(2)
    tab.page.locator("#thread").get_by_role("link", name="one").click()
    tab.shows("one", "Answer to: one", "two", "Answer to: two")


def test_a_branch_carries_on_with_the_model_that_last_answered(open_tab, api, fake):
    _, turns = api.chat("one")
    tab = open_tab(turns[-1]["url"])
    picker = tab.page.locator("#composer").get_by_label("Model", exact=True)
    tab.act(tab.last, "Regenerate with…")
    tab.page.get_by_role("dialog").get_by_label("Model", exact=True).select_option("anthropic/model-b")
    tab.page.get_by_role("button", name="Ask").click()
    expect(picker).to_have_value("anthropic/model-b")
    expect(tab.last).to_have_attribute("data-status", "complete")
    tab.send("two")
    tab.page.get_by_role("link", name="Previous version").click()
    expect(picker).to_have_value("openai/model-a")
    picker.select_option(label="Another model…")
    tab.page.get_by_placeholder("connection/model id").first.fill("gemini/unlisted")
    tab.send("three")
    expect(picker).to_have_value("gemini/unlisted")
    assert [(request.dialect, request.model) for request in fake.requests[1:]] == [
        ("anthropic", "model-b"),
        ("anthropic", "model-b"),
        ("gemini", "unlisted"),
    ]


def test_the_map_works_by_keyboard(open_tab, api):
    _, turns = api.chat("one")
    api.edit(turns[0], "uno")
    tab = open_tab(turns[-1]["url"])
    expect(tab.map_rows).to_have_count(4)
    tab.page.get_by_role("tree").press("ArrowDown")
    tab.page.keyboard.press("Enter")
    tab.shows("uno", "Answer to: uno")
