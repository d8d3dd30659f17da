"""Continue from here, and Regenerate with an instruction."""

from playwright.sync_api import expect

from tests.fake_provider import Reply

TALE = "🌳 The **oak** was “old”.\n\n- It creaked\n- It leaned\n\n```python\nage = 900\n```"
MARKED = "[...CSS.highlights.get('first-rewritten')].join()"


def kept_by(fake):
    return fake.requests[-1].messages[1][1]


def test_a_reply_goes_on_from_a_selection_a_chosen_word_or_its_edited_end(open_tab, api, fake):
    fake.script(Reply(TALE), Reply("ash fell."), Reply("- It sang"), Reply("to us."))
    _, (_, reply) = api.chat("Tell")
    tab = open_tab(reply["url"])
    page, keyboard = tab.page, tab.page.keyboard
    tab.last.locator("strong").dblclick()
    page.get_by_role("button", name="Continue from here").click()
    expect(tab.bodies.last).to_have_text("🌳 The ash fell.")
    expect(tab.last.locator(".pager")).to_have_text("2 / 2")

    page.go_back()
    expect(tab.bodies.last).to_contain_text("creaked")
    tab.act(tab.last, "Continue from a word…")
    expect(tab.dialog.get_by_role("status")).to_have_text("From “900”")
    tab.dialog.locator("strong").click()
    for key, word in [("ArrowRight", "was"), ("ArrowRight", "“old"), ("Home", "🌳"), ("ArrowDown", "It")]:
        keyboard.press(key)
        assert page.evaluate(MARKED) == word
    keyboard.press("PageDown")
    keyboard.press("Enter")
    expect(tab.bodies.last.locator("li")).to_have_text(["It creaked", "It sang"])
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert (kept_by(fake), page.evaluate(MARKED)) == ("🌳 The **oak** was “old”.\n\n- It creaked\n", "")

    tab.act(tab.last, "Edit")
    page.get_by_role("textbox", name="Edited text").press_sequentially(" loudly")
    page.get_by_role("button", name="Save and continue").click()
    expect(tab.bodies.last.locator("li").last).to_have_text("It sang loudly to us.")
    expect(tab.last.locator(".turn__credit")).to_contain_text("Edited by you · model-a")


def test_an_instruction_is_typed_or_chosen_and_is_shown_on_its_take(open_tab, api, fake):
    _, (_, reply) = api.chat("Tell")
    tab = open_tab(reply["url"])
    field = tab.dialog.get_by_role("textbox", name="Instruction")
    tab.act(tab.last, "Regenerate with…")
    expect(field).to_be_focused()
    tab.page.keyboard.type("in <b>verse")
    tab.page.keyboard.press("Escape")
    tab.act(tab.last, "Regenerate with…")
    expect(field).to_have_value("in <b>verse")
    field.press("Enter")
    expect(tab.last.locator(".turn__instruction q")).to_have_text("in <b>verse")
    expect(tab.last).to_have_attribute("data-status", "complete")

    tab.act(tab.last, "Regenerate with…")
    tab.dialog.get_by_role("button", name="Shorter").click()
    expect(tab.last.locator(".turn__instruction q")).to_have_text("Shorter")
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(tab.message).to_have_value("")

    tab.act(tab.last, "Regenerate with…")
    tab.dialog.get_by_label("Model", exact=True).select_option(label="Another model…")
    tab.dialog.get_by_placeholder("connection/model id").press_sequentially("openai/other\n")
    expect(tab.last.locator(".turn__credit")).to_contain_text("other")
    expect(tab.last.locator(".turn__instruction")).to_have_count(0)


def test_what_followed_a_rewritten_reply_is_offered_and_kept(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two")
    tab = open_tab(turns[-1]["url"])
    fake.script(Reply("Brief."))
    tab.act(tab.turns.nth(1), "Regenerate with…")
    tab.dialog.get_by_role("textbox", name="Instruction").fill("in the past tense")
    tab.dialog.get_by_role("button", name="Shorter").click()
    offer = tab.page.get_by_role("button", name="Keep what followed")
    expect(offer).to_be_visible()
    expect(tab.last.locator(".turn__instruction q")).to_have_text("Shorter, in the past tense")
    assert fake.requests[-1].messages[-1][1].endswith("\n\nShorter, in the past tense")

    api.send(conversation, turns[-1], "Three")
    tab.message.fill("Unsent")
    offer.click()
    tab.shows("One", "Brief.", "Two", "Answer to: Two", "Three", "Answer to: Three")
    expect(tab.page.get_by_text("Written before the edit")).to_have_count(4)
    expect(offer).to_have_count(0)
    expect(tab.message).to_have_value("Unsent")
