"""A branch's own setup, as a person changes it in the page."""

import re

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.support.waiting import eventually

TERSE = {"system_prompt": "Be terse."}


def sent(fake, count=1):
    """The system prompt and temperature of the latest requests."""
    return [(dict(each.messages).get("system"), each.temperature) for each in fake.requests[-count:]]


def press(holder, name):
    holder.get_by_role("button", name=name, exact=True).click()


def test_a_change_waits_in_its_branchs_draft_and_goes_with_the_next_message(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two", system_prompt="Be warm.", temperature=0.5)
    api.send(conversation, turns[1], "Aside")
    tab = open_tab(turns[-1]["url"])
    page, prompt = tab.page, tab.dialog.get_by_role("textbox", name="System prompt")
    pending, ring = page.locator("#next-setup"), page.locator("#meter")
    words = "Be terse. " * 100

    page.locator("#system-prompt button").click()
    prompt.fill(words)
    press(tab.dialog, "Change this branch alone…")
    expect(tab.dialog.get_by_role("heading")).to_have_text("This branch’s setup")
    expect(prompt).to_have_value(words)
    tab.dialog.get_by_label("calculator").check()
    # The dialog is now stale, and must not send this field back.
    api.ok("PATCH", f"/conversations/{conversation}", temperature=0.9)
    press(tab.dialog, "Apply")
    expect(pending.locator("summary")).to_have_text(
        re.compile("next message: .*“Be terse.*…”, with calculator$")
    )
    expect(page.get_by_role("button", name="Tools 1")).to_be_visible()
    expect(ring).to_have_attribute("aria-label", re.compile(r"Context: [34]\d\d "))

    tab.choose("Experiment…")
    press(tab.dialog, "Add your next message’s setup")
    expect(prompt.first).to_have_value("Be warm.")
    expect(prompt.last).to_have_value(words)
    expect(tab.dialog).to_contain_text("temperature 0.9 · calculator")
    press(tab.dialog, "Cancel")

    tab.map_row("Answer to: Aside").click()
    expect(pending).to_have_count(0)
    tab.send("Elsewhere")
    assert sent(fake) == [("Be warm.", 0.9)]
    page.go_back()
    expect(pending).to_be_visible()
    page.reload()
    expect(pending).to_be_visible()
    ring.click()
    expect(tab.dialog).to_contain_text("Set on this branch: system prompt and tools from this reply on.")
    press(tab.dialog, "Close")
    tab.send("Three")
    assert sent(fake) == [(words, 0.9)]
    expect(pending).to_have_count(0)
    expect(tab.map_row("Answer to: Three")).to_contain_text("new setup")

    tab.last.locator("summary").click()
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="Be kindly.")
    expect(tab.last.locator("del").first).to_contain_text("kindly")
    page.get_by_role("button", name="Tools 1").click()
    tab.dialog.get_by_label("Use the conversation’s system prompt").check()
    expect(prompt).to_have_value("Be kindly.")
    press(tab.dialog, "Apply")
    expect(pending).to_contain_text("the conversation’s system prompt")
    press(pending, "Remove the change to the setup")
    tab.send("Four")
    assert sent(fake) == [(words, 0.9)]


def test_an_earlier_turn_gets_a_new_take_from_a_preset_and_the_rest_is_replayed(open_tab, api, fake):
    api.ok("POST", f"/conversations/{api.create(**TERSE, temperature=0.1)}/preset", name="Terse")
    conversation, turns = api.chat("One", "Two", "Three", system_prompt="Be warm.")
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.nth(2), "Change setup from here…")
    expect(tab.dialog.locator(".estimate")).to_contain_text("2 calls")
    tab.dialog.get_by_label("Fill in from a preset").select_option(label="Terse")
    tab.dialog.get_by_label("Replay what follows").check()
    tab.dialog.get_by_role("button", name="Add a take").dblclick()
    api.all_complete(conversation, 9)
    assert sent(fake, 3) == [("Be warm.", None), ("Be terse.", 0.1), ("Be terse.", 0.1)]
    expect(tab.turns.nth(3).locator("summary")).to_have_text(
        "From here: system prompt “Be terse.”, temperature 0.1"
    )
    expect(tab.page.locator(".setup-mark")).to_have_count(1)


@pytest.mark.differs_on_services
def test_a_change_for_columns_reaches_each_of_them_and_no_other_columns(open_tab, api, fake):
    conversation, (_, plain) = api.chat("One")
    terse, third = api.regenerate(plain, setup=TERSE), api.regenerate(plain)
    address = f"/c/{conversation}/compare/?turns={plain['id']},"
    tab = open_tab(address + terse["id"])
    expect(tab.page.locator(".column__setup")).to_have_text(
        ["The conversation’s system prompt", "System prompt “Be terse.”"]
    )
    press(tab.page, "Tools")
    tab.dialog.get_by_label("Temperature", exact=True).fill("0.3")
    press(tab.dialog, "Apply")
    expect(tab.page.locator("#next-setup")).to_contain_text("to each: temperature 0.3")
    tab.open(address + third["id"])
    expect(tab.message).to_be_editable()
    expect(tab.page.locator("#composer [name=setup]")).to_have_value("")
    tab.open(address + terse["id"])
    expect(tab.page.locator("#next-setup")).to_be_visible()
    api.send(conversation, plain, "Meanwhile")
    expect(tab.columns.first).to_contain_text("Answer to: Meanwhile")
    expect(tab.columns.first.locator("article").last).to_have_attribute("data-status", "complete")
    expect(tab.page.locator("#next-setup")).to_be_visible()
    tab.message.fill("Two")
    tab.message.press("Enter")
    eventually(lambda: len(fake.requests) == 6)
    assert set(sent(fake, 2)) == {(None, 0.3), ("Be terse.", 0.3)}
    expect(tab.page.locator("#next-setup")).to_have_count(0)


def test_a_change_for_columns_stays_with_their_message_whatever_is_done_in_one(open_tab, api, fake):
    fake.script(Reply("Cut off", finish="length"))
    conversation, (_, plain) = api.chat("One")
    address = f"/c/{conversation}/compare/?turns={plain['id']},{api.regenerate(plain, setup=TERSE)['id']}"
    typed_in = open_tab(address)
    press(typed_in.page, "Tools")
    typed_in.dialog.get_by_label("System prompt", exact=True).fill("Rhyme.")
    press(typed_in.dialog, "Apply")
    expect(typed_in.page.locator("#next-setup")).to_be_visible()
    typed_in.message.fill("Two")
    typed_in.page.close()

    tab = open_tab(address)
    replies = [column.locator("article").last for column in (tab.columns.first, tab.columns.last)]
    fake.script(Reply(" and on."), Reply("Another."))
    press(tab.columns.first, "Continue")
    expect(replies[0]).to_contain_text("and on.")
    expect(replies[0]).to_have_attribute("data-status", "complete")
    expect(tab.page.locator("#next-setup")).to_contain_text("Rhyme.")
    tab.act(replies[1], "Regenerate")
    expect(replies[1]).to_contain_text("Another.")
    expect(replies[1]).to_have_attribute("data-status", "complete")
    expect(tab.page.locator("#next-setup")).to_contain_text("Rhyme.")
    tab.message.press("Enter")
    eventually(lambda: len(fake.requests) == 6)
    assert sent(fake, 2) == [("Rhyme.", None)] * 2
    expect(tab.page.locator("#next-setup")).to_have_count(0)


def prune(tab, turn):
    tab.act(turn, "Prune…")
    press(tab.dialog, "Prune")


def go_on_with_a_column(tab):
    tab.page.get_by_role("link", name="Go on with this").first.click()
    expect(tab.columns).to_have_count(0)


def prune_a_column(tab):
    prune(tab, tab.columns.last.locator("article").first)
    expect(tab.columns).to_have_count(0)


def prune_a_column_and_undo(tab):
    prune_a_column(tab)
    expect(tab.page.locator("#next-setup")).to_be_visible()
    press(tab.page, "Undo")
    expect(tab.columns).to_have_count(2)


def edit_in_a_column_and_go_back(tab):
    tab.edit(tab.columns.last.locator("article").first, "Edited")
    expect(tab.columns.last).to_contain_text("Answer to: Edited")
    tab.page.go_back()
    expect(tab.columns.last).to_contain_text("Answer to: Right")


def prune_the_end_of_a_thread(tab):
    go_on_with_a_column(tab)
    prune(tab, tab.turns.nth(2))
    expect(tab.page.locator("#thread")).not_to_contain_text("Answer to: Left")


@pytest.mark.parametrize(
    ("move", "calls"),
    [
        (go_on_with_a_column, 1),
        (prune_a_column, 1),
        (prune_a_column_and_undo, 2),
        (edit_in_a_column_and_go_back, 2),
        (prune_the_end_of_a_thread, 1),
    ],
)
def test_a_change_goes_wherever_its_unsent_message_does(open_tab, api, fake, move, calls):
    conversation, (_, shared, _, left) = api.chat("One", "Left")
    right = api.send(conversation, shared, "Right", setup=TERSE)[1]
    tab = open_tab(f"/c/{conversation}/compare/?turns={left['id']},{right['id']}")
    tab.message.fill("Unsent")
    press(tab.page, "Tools")
    tab.dialog.get_by_label("System prompt", exact=True).fill("Rhyme.")
    press(tab.dialog, "Apply")
    expect(tab.page.locator("#next-setup")).to_be_visible()
    move(tab)
    expect(tab.message).to_have_value("Unsent")
    expect(tab.page.locator("#next-setup")).to_contain_text("Rhyme.")
    tab.message.press("Enter")
    eventually(lambda: sum(each.last_user_text == "Unsent" for each in fake.requests) == calls)
    assert sent(fake, calls) == [("Rhyme.", None)] * calls
    expect(tab.page.locator("#next-setup")).to_have_count(0)


def test_what_is_typed_while_the_branchs_dialog_loads_goes_into_it(context, open_tab, api):
    _, (_, reply) = api.chat("One")
    tab = open_tab(reply["url"])
    tab.choose("Conversation settings")
    release = tab.hold_back(lambda url: url.endswith("/setup/"))
    press(tab.dialog, "Change this branch alone…")
    tab.until(lambda: tab.page.evaluate("import('/static/js/composer/next-setup.js').then(() => true)"))
    tab.dialog.get_by_label("System prompt", exact=True).fill("Typed late.")
    release()
    expect(tab.dialog.locator("#next-setup-form textarea")).to_have_value("Typed late.")
