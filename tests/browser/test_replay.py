import pytest
from playwright.sync_api import expect

from conversations.presenters.window import WINDOW_TURNS
from tests.fake_provider import Reply
from tests.support.waiting import eventually


@pytest.mark.differs_on_services
def test_an_edit_replays_what_follows_after_showing_its_cost(open_tab, api, fake):
    _, turns = api.chat("One", "Two", "Three", model="openai/gpt-4o")
    fake.script(Reply("First."), slow := Reply("Second one.", pause_after=1))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    expect(tab.page.locator(".estimate")).to_contain_text("3 calls")
    expect(tab.page.locator(".estimate")).to_contain_text("$0.000")
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    progress = tab.page.locator("#replays")
    expect(progress).to_contain_text("Replaying: call 2 of 3")
    tab.shows("Uno", "First.", "Two", "Second")
    slow.resume()
    tab.shows("Uno", "First.", "Two", "Second one.", "Three", "Answer to: Three")
    expect(progress).to_have_text("")
    expect(tab.page.get_by_role("tree")).to_have_attribute(
        "data-cursor", tab.last.get_attribute("data-turn-id")
    )


def test_an_open_editor_replays_the_branch_that_is_shown_when_it_is_saved(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two")
    _, other = api.edit(turns[2], "Dos")
    _, end = api.send(conversation, other, "Tres")
    tab = open_tab(end["url"])
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    expect(tab.page.locator(".estimate")).to_contain_text("3 calls")
    tab.turns.nth(2).get_by_role("link", name="Previous version").click()
    expect(tab.page.locator(".estimate")).to_contain_text("2 calls")
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two")


def test_an_open_editor_offers_to_replay_once_a_prompt_follows(open_tab, api):
    _, turns = api.chat("One")
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    expect(tab.page.locator(".editor__replay button")).to_have_text(["Save and keep what follows"])
    tab.send("Two")
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two")


def test_a_tab_follows_a_replay_that_outran_its_page(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two", "Three")
    fake.script(Reply("A long paragraph.\n\n" * 60), slow := Reply("Second one.", pause_after=1))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    tab.delay_arrival("edit", lambda: eventually(lambda: len(api.turns(conversation)) == 10))
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    expect(tab.last).to_contain_text("Second")
    slow.resume()
    api.all_complete(conversation, 12)
    expect(tab.last).to_contain_text("Answer to: Three")
    end = api.turns(conversation)[-1]
    expect(tab.last).to_be_in_viewport()
    expect(tab.page.get_by_role("tree")).to_have_attribute("data-cursor", end["id"])
    assert tab.path == end["url"]


def test_a_replay_with_another_model_can_be_stopped_and_goes_on_after_a_failure(open_tab, api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(Reply("a b", pause_after=1), Reply("First."), Reply(status=401))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Replay from here…")
    tab.dialog.get_by_label("Model", exact=True).select_option("gemini/model-a")
    expect(tab.dialog.locator(".estimate")).to_contain_text("2 calls")
    tab.dialog.get_by_role("button", name="Replay").click()
    tab.shows("One", "a")
    progress = tab.page.locator("#replays")
    progress.get_by_role("button", name="Stop the replay").click()
    expect(progress).to_contain_text("stopped at call 1 of 2")
    progress.get_by_role("button", name="Go on").click()
    expect(progress).to_contain_text("halted at call 2 of 2")
    tab.page.reload()
    progress.get_by_role("button", name="Go on").click()
    tab.shows("One", "First.", "Two", "Answer to: Two")
    assert [request.dialect for request in fake.requests[2:]] == ["gemini"] * 4


def test_go_on_below_a_retry_calls_the_pickers_model_and_takes_the_draft_along(open_tab, api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(Reply(status=401), Reply("First."))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Replay from here…")
    tab.dialog.get_by_role("button", name="Replay").click()
    expect(tab.page.locator("#replays")).to_contain_text("halted at call 1 of 2")
    tab.page.locator("#composer-model").select_option("gemini/model-a")
    tab.page.get_by_role("button", name="Retry").click()
    tab.shows("One", "First.")
    tab.page.locator("#message").fill("Later")
    tab.page.locator("#replays").get_by_role("button", name="Go on").click()
    tab.shows("One", "First.", "Two", "Answer to: Two")
    assert fake.requests[-1].dialect == "gemini"
    expect(tab.page.locator("#message")).to_have_value("Later")


def test_an_editor_opens_with_the_model_that_was_just_picked(open_tab, api):
    _, turns = api.chat("One")
    tab = open_tab(turns[-1]["url"])
    tab.page.locator("#composer-model").select_option("gemini/model-a")
    tab.act(tab.turns.first, "Edit")
    expect(tab.page.locator(".editor select[name=model]")).to_have_value("gemini/model-a")


@pytest.mark.console_errors("net::ERR_FAILED")
def test_go_on_works_again_after_its_answer_was_lost_and_the_replay_halted_anew(open_tab, api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(Reply(status=401), Reply("First."), Reply(status=401))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Replay from here…")
    tab.dialog.get_by_role("button", name="Replay").click()
    progress = tab.page.locator("#replays")
    expect(progress).to_contain_text("halted at call 1 of 2")
    tab.lose_next_answer("resume")
    progress.get_by_role("button", name="Go on").click()
    expect(tab.notice).to_contain_text("cannot be reached")
    expect(progress).to_contain_text("halted at call 2 of 2")
    progress.get_by_role("button", name="Go on").click()
    tab.shows("One", "First.", "Two", "Answer to: Two")


def test_another_branch_is_replayed_below_the_open_one(open_tab, api):
    _, turns = api.chat("One", "Two")
    _, fixed = api.edit(turns[0], "Uno")
    tab = open_tab(fixed["url"])
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    expect(tab.dialog.get_by_role("listitem")).to_have_text(["Two"])
    tab.dialog.get_by_role("button", name="Replay").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two")


def test_a_draft_goes_along_when_a_replay_below_it_outruns_the_page(open_tab, api):
    conversation, turns = api.chat("One", "Two", "Three")
    _, fixed = api.edit(turns[0], "Uno")
    tab = open_tab(fixed["url"])
    tab.message.fill("My draft")
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    expect(tab.dialog.get_by_role("listitem")).to_have_text(["Two", "Three"])
    tab.delay_arrival("replay", lambda: api.all_complete(conversation, 12))
    tab.dialog.get_by_role("button", name="Replay").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two", "Three", "Answer to: Three")
    expect(tab.message).to_have_value("My draft")


def test_a_draft_goes_along_when_the_replay_has_run_past_the_window(open_tab, api):
    conversation, turns = api.chat(*[f"P{number}" for number in range(WINDOW_TURNS // 2 + 2)])
    _, fixed = api.edit(turns[0], "Uno")
    tab = open_tab(fixed["url"])
    tab.message.fill("My draft")
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    tab.delay_arrival("replay", lambda: api.all_complete(conversation, 2 * len(turns)))
    tab.dialog.get_by_role("button", name="Replay").click()
    expect(tab.bodies.last).to_have_text(turns[-1]["text"])
    expect(tab.message).to_have_value("My draft")


@pytest.mark.parametrize(
    ("action", "button"), [("Edit", "Save and replay what follows"), ("Replay from here…", "Replay")]
)
def test_a_replay_in_a_column_sends_that_columns_prompts(open_tab, api, fake, action, button):
    conversation, turns = api.chat("A", "B", "C")
    api.edit(turns[4], "Opened last")
    _, other = api.edit(turns[0], "Z")
    tab = open_tab(f"/c/{conversation}/compare/?turns={other['id']},{turns[-1]['id']}")
    tab.act(tab.page.locator(f"#turn-{turns[2]['id']}"), action)
    tab.page.get_by_role("button", name=button, exact=True).click()
    eventually(lambda: len(fake.requests) == 7)
    assert [request.last_user_text for request in fake.requests[5:]] == ["B", "C"]


def test_the_second_half_of_a_double_click_on_stop_does_not_go_on(open_tab, api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(Reply("a b", pause_after=1))
    tab = open_tab(turns[-1]["url"])
    tab.act(tab.turns.first, "Replay from here…")
    tab.dialog.get_by_role("button", name="Replay").click()
    tab.shows("One", "a")
    progress, posted = tab.page.locator("#replays"), []
    progress.get_by_role("button", name="Stop the replay").click()
    tab.page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    for name in ("Go on", "Give up the replay"):
        progress.get_by_role("button", name=name).hover()
        tab.page.mouse.down(click_count=2)
        tab.page.mouse.up(click_count=2)
    tab.page.reload()
    expect(progress).to_contain_text("stopped at call 1 of 2")
    assert posted == []


def test_a_replay_starts_from_the_prompt_that_is_chosen(open_tab, api):
    _, turns = api.chat("One", "Two")
    _, other = api.edit(turns[0], "Uno")
    tab = open_tab(other["url"])
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    tab.dialog.get_by_label("Model", exact=True).select_option("gemini/model-a")
    tab.dialog.get_by_label("Start from").select_option(label="One")
    expect(tab.dialog.get_by_role("listitem")).to_have_text(["One", "Two"])
    expect(tab.dialog.locator(".estimate")).to_contain_text("2 calls")
    expect(tab.dialog.get_by_label("Model", exact=True)).to_have_value("gemini/model-a")
    tab.dialog.get_by_role("button", name="Replay").click()
    tab.shows("Uno", "Answer to: Uno", "One", "Answer to: One", "Two", "Answer to: Two")


def test_a_model_picked_before_the_dialogs_script_has_come_stays_picked(context, open_tab, api):
    _, turns = api.chat("One", "Two")
    _, fixed = api.edit(turns[0], "Uno")
    tab = open_tab(fixed["url"])
    release = tab.hold_back("**/setup-fields.js")
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    model = tab.dialog.get_by_label("Model", exact=True)
    model.select_option("gemini/model-a")
    release()
    tab.page.evaluate("import('/static/js/composer/setup-fields.js').then(() => {})")
    expect(model).to_have_value("gemini/model-a")


def test_a_model_picked_while_the_start_is_changing_stays_picked(open_tab, api):
    _, turns = api.chat("One", "Two", "Three")
    _, fixed = api.edit(turns[0], "Uno")
    tab = open_tab(fixed["url"])
    tab.choose("Replay another branch here…")
    tab.dialog.get_by_role("button", name="Next").click()
    expect(tab.dialog.locator(".estimate")).to_contain_text("2 calls")
    release = tab.hold_back(lambda url: "/replay/?" in url)
    tab.dialog.get_by_label("Start from").select_option(label="Three")
    tab.dialog.get_by_label("Model", exact=True).select_option("gemini/model-a")
    expect(tab.dialog.locator(".estimate")).to_contain_text("1 call")
    release()
    expect(tab.dialog.get_by_role("listitem")).to_have_text(["Three"])
    expect(tab.dialog.get_by_label("Model", exact=True)).to_have_value("gemini/model-a")
