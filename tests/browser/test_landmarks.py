"""Names, stars, the main line and the keys."""

from playwright.sync_api import expect


def test_a_name_follows_its_branch_in_the_header_and_on_the_map(open_tab):
    tab = open_tab()
    tab.send("One")
    tab.choose("Name this branch…")
    tab.dialog.get_by_label("Name").fill("<b>the plan</b>")
    tab.page.keyboard.press("Enter")
    name = tab.page.locator("#branch-name")
    expect(name).to_have_text("<b>the plan</b>")
    tab.send("Two")
    expect(tab.map_rows.filter(has_text="the plan")).to_contain_text("Answer to: Two")
    tab.fork_at(tab.turns.nth(1))
    tab.send("Aside")
    expect(name).to_have_count(0)


def test_one_key_returns_to_the_end_of_the_main_line(open_tab):
    tab = open_tab()
    tab.send("One")
    tab.choose("Make this the main line")
    expect(tab.page.locator("#on-main-line")).to_be_visible()
    tab.send("Two")
    tab.edit(tab.turns.first, "Uno")
    tab.shows("Uno", "Answer to: Uno")
    tab.page.keyboard.press("Alt+m")
    tab.shows("One", "Answer to: One", "Two", "Answer to: Two")


def test_keys_walk_the_tree_and_act_on_a_turn(open_tab, api):
    _, turns = api.chat("One", "Two")
    api.edit(turns[2], "Dos")
    tab = open_tab(turns[3]["url"])
    expect(tab.map_rows).to_have_count(6)
    focused, press = tab.page.locator("article:focus .turn__body"), tab.page.keyboard.press
    tab.message.press("Escape")
    for key, text in [("k", "Two"), ("l", "Dos"), ("ArrowLeft", "Two"), ("j", "Answer to: Two")]:
        press(key)
        expect(focused).to_have_text(text)
    press("s")
    expect(tab.last.get_by_role("img", name="Starred")).to_be_visible()
    press("r")
    expect(tab.last.locator(".pager")).to_contain_text("2 / 2")
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(tab.map_rows).to_have_count(7)
    press("k")
    press("e")
    expect(tab.page.get_by_role("textbox", name="Edited text")).to_be_focused()
    press("Escape")
    press("k")
    expect(focused).to_have_text("Answer to: One")
    press("?")
    expect(tab.dialog).to_contain_text("Previous and next sibling")
    press("Escape")
    press("f")
    expect(tab.page.locator("#fork-mark")).to_be_visible()
    expect(tab.message).to_be_focused()
    expect(tab.message).to_have_value("")


def test_letters_typed_after_a_click_on_a_turn_go_to_the_message(open_tab, api):
    _, turns = api.chat("One")
    tab = open_tab(turns[1]["url"])
    tab.bodies.last.click()
    tab.page.keyboard.type("refs")
    expect(tab.message).to_have_value("refs")
    assert len(api.turns(turns[0]["conversation_id"])) == 2
