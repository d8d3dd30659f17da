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


def test_the_notice_of_an_upload_goes_when_it_has_finished(open_tab):
    tab = open_tab()
    release = tab.hold_back("**/uploads/")
    tab.page.set_input_files("#file-chooser", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Oak"})
    tab.message.fill("Read it")
    tab.message.press("Enter")
    expect(tab.page.locator("#notice")).to_contain_text("still uploading")
    release()
    expect(tab.page.locator("#notice")).to_be_hidden()


def test_a_file_can_be_added_in_an_edit(open_tab, api):
    _, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    tab.act(tab.turns.first, "Edit")
    editor = tab.page.locator(".editor")
    with tab.page.expect_file_chooser() as chooser:
        editor.get_by_role("button", name="Attach").click()
    chooser.value.set_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Hazel"})
    expect(editor.get_by_role("button", name="Remove notes.txt")).to_be_visible()
    editor.get_by_role("button", name="Save and send").click()
    expect(editor).to_have_count(0)
    expect(tab.turns.first).to_contain_text("notes.txt")
    expect(tab.page.locator("#draft-files")).to_be_empty()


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


def test_a_model_picked_while_a_message_is_on_its_way_answers_the_next(open_tab, api):
    _, turns = api.chat("A")
    tab = open_tab(turns[-1]["url"])
    release = tab.hold_back(lambda url: url.endswith("/send/"))
    tab.message.fill("B")
    tab.message.press("Enter")
    tab.page.locator("#composer-model").select_option(MODELS[1])
    release()
    tab.shows("A", "Answer to: A", "B", "Answer to: B")
    tab.send("C")
    replies = [tab.turns.nth(index).get_attribute("data-turn-id") for index in (3, 5)]
    assert [api.ok("GET", f"/turns/{each}")["model"] for each in replies] == list(MODELS[:2])


def test_a_picked_model_outlasts_a_prune_and_its_undo(open_tab, api):
    _, turns = api.chat("A", "B")
    tab = open_tab(turns[-1]["url"])
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.page.get_by_label("Ask another model too").select_option("same")
    tab.act(tab.turns.nth(2), "Prune…")
    tab.page.locator("#dialog").get_by_role("button", name="Prune").click()
    tab.shows("A", "Answer to: A")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])
    tab.page.get_by_role("button", name="Undo").click()
    tab.shows("A", "Answer to: A", "B", "Answer to: B")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])
    expect(tab.page.get_by_role("button", name="Remove Another sample")).to_be_visible()


def test_a_picked_model_outlasts_a_note(open_tab, api):
    _, turns = api.chat("A")
    _, other = api.edit(turns[0], "B")
    tab = open_tab(other["url"])
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.choose("Bring back from another branch…")
    tab.dialog.get_by_role("button", name="Next").click()
    tab.dialog.get_by_role("textbox", name="Note").fill("Noted")
    tab.dialog.get_by_role("button", name="Add the note").click()
    expect(tab.turns).to_have_count(3)
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])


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


def test_regenerating_another_branch_from_the_map_calls_the_picked_model(open_tab, api):
    _, turns = api.chat("A")
    _, other = api.edit(turns[0], "B")
    tab = open_tab(other["url"])
    expect(tab.map_row("Answer to: A")).to_be_visible()
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.page.locator("#map").focus()
    tab.page.keyboard.type("khjr", delay=30)
    expect(tab.turns.last).to_contain_text("2 / 2")
    assert api.ok("GET", f"/turns/{tab.turns.last.get_attribute('data-turn-id')}")["model"] == MODELS[1]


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


def test_a_pick_that_an_edit_has_used_does_not_stay_on_the_original_branch(open_tab, api):
    _, (_, reply) = api.chat("A")
    tab = open_tab(reply["url"])
    tab.page.locator("#composer-model").select_option(MODELS[1])
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_label("Edited text").fill("B")
    tab.page.get_by_role("button", name="Save and send").click()
    tab.shows("B", "Answer to: B")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[1])
    tab.page.go_back()
    tab.shows("A", "Answer to: A")
    expect(tab.page.locator("#composer-model")).to_have_value(MODELS[0])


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
