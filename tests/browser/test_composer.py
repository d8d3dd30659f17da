import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply

MARKUP = '<img src=x onerror="alert(1)"> <hx-partial hx-target="body">x</hx-partial> {{ 7 }} & </textarea>'


def test_enter_sends_and_shift_enter_breaks_the_line(open_tab, fake):
    tab = open_tab()
    expect(tab.message).to_be_focused()
    tab.page.keyboard.type("  one")
    tab.page.keyboard.press("Shift+Enter")
    tab.page.keyboard.type("two ")
    tab.page.keyboard.press("Enter")
    expect(tab.last).to_have_attribute("data-role", "assistant")
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert fake.requests[0].messages == [("user", "  one\ntwo ")]
    expect(tab.message).to_have_value("")
    expect(tab.message).to_be_focused()


@pytest.mark.parametrize("composing", [{"isComposing": True}, {"keyCode": 229}])
def test_enter_that_confirms_an_ime_candidate_sends_nothing(open_tab, composing):
    tab = open_tab()
    tab.message.fill("にほん")
    tab.message.dispatch_event("keydown", {"key": "Enter"} | composing)
    tab.send("日本")
    tab.shows("日本", "Answer to: 日本")


def test_a_new_chats_draft_model_and_system_prompt_survive_a_reload(open_tab, fake):
    tab = open_tab()
    tab.page.get_by_text("System prompt, tools and settings").click()
    tab.page.get_by_role("textbox", name="System prompt").fill("Be brief.")
    tab.page.get_by_label("Model", exact=True).select_option("openai/model-b")
    tab.message.fill("hello")
    tab.page.reload()
    expect(tab.message).to_have_value("hello")
    tab.message.press("Enter")
    tab.shows("hello", "Answer to: hello")
    assert fake.requests[0].model == "model-b"
    assert fake.requests[0].messages == [("system", "Be brief."), ("user", "hello")]
    tab.act(tab.last, "What was sent")
    expect(tab.page.get_by_role("dialog")).to_contain_text("Be brief.")
    expect(tab.open("/").message).to_have_value("")


def test_what_is_typed_while_a_message_is_on_its_way_is_kept(open_tab):
    tab = open_tab()
    held = []
    tab.page.route("**/send/", lambda route: held.append(route))
    tab.message.fill("one")
    tab.message.press("Enter")
    tab.message.press("Enter")
    tab.page.keyboard.type("two")
    [route] = tab.until(lambda: held)
    route.continue_()
    tab.shows("one", "Answer to: one")
    tab.page.reload()
    expect(tab.message).to_have_value("two")


def test_a_message_over_the_limit_is_refused_and_kept(open_tab):
    tab = open_tab()
    tab.message.evaluate("(box, text) => { box.value = text }", ("é" * 79 + "\n") * 6600)
    tab.message.press("Enter")
    expect(tab.notice).to_contain_text("COPPICE_MAX_MESSAGE_BYTES")
    assert len(tab.message.input_value()) == 80 * 6600


def test_markup_stays_text_everywhere(open_tab, fake):
    fake.script(Reply(f'{MARKUP}\n\n![cat](http://127.0.0.1:9/cat.png "<hx-a hx-get=/ >")'))
    tab = open_tab()
    tab.send(MARKUP)
    expect(tab.bodies.first).to_have_text(MARKUP)
    expect(tab.last).to_contain_text(MARKUP)
    expect(tab.last.get_by_role("link", name="cat")).to_have_attribute("title", "<hx-a hx-get=/ >")
    expect(tab.map_rows.first).to_contain_text("<img src=x")
    expect(tab.page.get_by_role("navigation")).to_contain_text("<img src=x")
    tab.act(tab.turns.first, "Edit")
    expect(tab.page.get_by_role("textbox", name="Edited text")).to_have_value(MARKUP)
    expect(tab.page.locator("img")).to_have_count(0)


def test_a_leading_think_block_is_reasoning_and_a_mention_is_text(open_tab, fake):
    fake.script(Reply(["<th", "ink>pri", "vate</thi", "nk>Public."]), Reply("Use a <think> tag."))
    tab = open_tab()
    tab.send("one")
    expect(tab.last.locator("details .prose")).to_have_text("private")
    expect(tab.last.locator(".turn__body > .prose")).to_have_text("Public.")
    tab.send("two")
    expect(tab.bodies.last).to_have_text("Use a <think> tag.")
    assert fake.requests[1].messages[1] == ("assistant", "Public.")


def test_thoughts_with_no_opening_tag_fold_away_while_the_reply_runs(open_tab, fake):
    reply = Reply(["pri", "vate", "</think>", "Public", " words."], delay=0.1, pause_after=4)
    fake.script(reply)
    tab = open_tab()
    tab.send("one", until="streaming")
    expect(tab.last.locator(".turn__body > .prose")).to_have_text("Public")
    expect(tab.last.locator("details .prose")).to_have_text("private")
    reply.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    tab.send("two")
    assert fake.requests[1].messages[1] == ("assistant", "Public words.")


def test_typing_after_a_click_goes_into_the_message(open_tab):
    tab = open_tab()
    tab.message.fill("one")
    tab.page.get_by_role("button", name="Send").click()
    tab.shows("one", "Answer to: one")
    tab.page.keyboard.type("and then what?")
    expect(tab.message).to_have_value("and then what?")
    tab.page.keyboard.press("Control+Shift+O")
    tab.shows()


def test_the_second_half_of_a_double_click_does_nothing(open_tab, fake):
    fake.script(Reply("one two", pause_after=1))
    tab = open_tab()
    tab.send("go", until="streaming")
    tab.message.fill("half typed")
    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.page.get_by_role("button", name="Send")).to_be_visible()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.send("all typed")
    expect(tab.bodies.nth(2)).to_have_text("all typed")


def test_what_is_typed_after_sending_is_kept_even_if_the_tab_then_leaves(open_tab, api):
    api.chat("other")
    tab = open_tab(api.chat("first")[1][-1]["url"])
    held = []
    tab.page.route("**/send/", lambda route: held.append(route))
    tab.message.fill("one")
    tab.message.press("Enter")
    tab.page.keyboard.type("next thought")
    tab.page.get_by_role("link", name="other").click()
    tab.shows("other", "Answer to: other")
    with tab.page.expect_response("**/c/*/*/?latest=1"):
        tab.until(lambda: held)[0].continue_()
    tab.page.get_by_role("link", name="first").click()
    tab.shows("first", "Answer to: first", "one", "Answer to: one")
    expect(tab.message).to_have_value("next thought")


def test_a_closed_tabs_draft_outlives_what_another_tab_sends_from_there(open_tab):
    staying, closing = open_tab(), open_tab()
    closing.message.fill("from the closed tab")
    closing.page.close()
    staying.send("from this one")
    staying.page.get_by_role("link", name="New chat").click()
    expect(staying.message).to_have_value("from the closed tab")


def test_a_draft_goes_along_when_the_reply_above_it_is_retried(open_tab, fake):
    fake.script(Reply("half", ending="cut"))
    tab = open_tab()
    tab.send("go", until="failed")
    tab.message.fill("a follow-up")
    tab.page.get_by_role("button", name="Retry").click()
    tab.shows("go", "Answer to: go")
    expect(tab.message).to_have_value("a follow-up")
