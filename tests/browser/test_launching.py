"""The dialogs that lead into an experiment, and the ways back to it."""

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply

LONG = "You are a support agent.\n\n" + "Say “sorry” <once>, and no more. " * 200


def button(tab, name):
    return tab.dialog.get_by_role("button", name=name, exact=True)


def test_two_prompts_on_two_models_take_seven_clicks(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two", model="openai/model-a")
    tab = open_tab(turns[-1]["url"])
    page, prompts = tab.page, tab.dialog.get_by_label("System prompt")
    page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => clicks++, true)")

    page.get_by_role("button", name="Conversation menu").click()
    page.get_by_role("button", name="Experiment…").click()
    button(tab, "Browse all").click()
    page.locator("#model-finder [data-name='openai/model-b'] [data-choose]").click()
    prompts.click()
    page.keyboard.type("Be warm.")
    button(tab, "Add a setup").click()
    estimate = tab.dialog.get_by_role("status").last
    expect(estimate).to_contain_text("Setup 2 is the same as Setup 1")
    page.keyboard.type(" Be terse.")
    expect(estimate).not_to_contain_text("the same")
    expect(estimate).to_contain_text("8 calls · the price of model-a and model-b is unknown")
    expect(tab.dialog).to_contain_text("2 setups = 4 variants, of at most 16")
    assert len(fake.requests) == 2
    button(tab, "Start").click()
    page.wait_for_url("**/experiments/*/")
    assert page.evaluate("clicks") == 7

    api.all_complete(conversation, 20)
    assert sorted((each.model, dict(each.messages)["system"]) for each in fake.requests[2:]) == sorted(
        [(model, system) for model in ("model-a", "model-b") for system in ("Be warm.", "Be warm. Be terse.")]
        * 2
    )


@pytest.mark.console_errors("409")
def test_what_was_typed_outlasts_escape_a_reload_and_a_refusal(open_tab, api, fake):
    conversation, turns = api.chat("One", "Two", model="openai/model-a")
    preset = api.create(system_prompt="Rhyme.", temperature=0.3)
    api.ok("POST", f"/conversations/{preset}/preset", name="Poet")
    tab = open_tab(turns[-1]["url"])
    page, prompts = tab.page, tab.dialog.get_by_label("System prompt").filter(visible=True)
    tab.choose("Experiment…")
    button(tab, "Add a setup").click()
    prompts.last.fill(LONG)
    tab.dialog.get_by_label("Add from a preset").select_option(label="Poet")
    expect(tab.dialog).to_contain_text("temperature 0.3")
    tab.dialog.get_by_role("group", name="Setup 2").get_by_role("button", name="Remove this setup").click()
    expect(prompts).to_have_count(2)
    page.keyboard.press("Escape")
    page.reload()

    tab.act(tab.turns.nth(3), "Experiment from here…")
    expect(tab.dialog.get_by_text("What you typed earlier is still here")).to_be_visible()
    button(tab, "Bring back 1 removed setup").click()
    expect(prompts.nth(1)).to_have_value(LONG)
    expect(tab.dialog).to_contain_text("3 calls")
    api.send(conversation, turns[-1], "Three")
    button(tab, "Start").click()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("This branch has new prompts")
    expect(tab.dialog).to_contain_text("6 calls")
    expect(tab.dialog.get_by_role("group", name="Setup 2")).to_have_count(1)
    expect(prompts.nth(1)).to_have_value(LONG)
    button(tab, "Start").dblclick()
    page.wait_for_url("**/experiments/*/")
    (listed,) = api.ok("GET", f"/conversations/{conversation}/experiments")["items"]
    made = api.ok("GET", f"/experiments/{listed['id']}")
    assert [row["prompt"] for row in made["rows"]] == ["Two", "Three"]
    poet = {"system_prompt": "Rhyme.", "temperature": 0.3}
    assert [column["setup"] for column in made["columns"]] == [{}, {"system_prompt": LONG}, poet]

    page.go_back()
    expect(tab.turns).to_have_count(6)
    tab.choose("Experiment…")
    expect(prompts).to_have_count(1)
    for _ in range(7):
        button(tab, "Add a setup").press("Enter")
    tab.dialog.get_by_label("Add a model").select_option("openai/model-b")
    expect(tab.dialog).to_contain_text(
        "16 variants, of at most 16. There is no room for another model or setup"
    )
    expect(button(tab, "Add a setup")).to_be_disabled()
    for model in ("model-a", "model-b"):
        button(tab, f"Remove {model}").press("Enter")
    expect(tab.dialog).to_contain_text("Add a model.")
    expect(button(tab, "Start")).to_be_disabled()


def test_the_conversation_follows_an_experiment_and_leads_back_to_it(open_tab, api, fake):
    _, turns = api.chat("One", "Two", model="openai/model-a")
    tab = open_tab(turns[-1]["url"])
    page, experiments = tab.page, tab.page.get_by_role("button", name="Experiments")
    expect(tab.map_rows).to_have_count(4)
    expect(experiments).to_have_count(0)
    fake.script(slow := Reply("Slow to come.", pause_after=1))
    variants = [{"name": name, "setup": {"system_prompt": f"Be {name}."}} for name in ("Warm", "Terse")]
    made = api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", variants=variants, wait=False)
    expect(experiments).to_contain_text("2 of 4 replies")
    expect(page.locator("#thread")).to_contain_text("These prompts were tried in the experiment “2 setups")
    expect(tab.map_rows).to_contain_text(["One", "One", "Two", "Two", "Warm · model-a", "Terse · model-a"])
    expect(tab.map_rows).to_have_count(6)
    experiments.click()
    expect(tab.dialog).to_contain_text("2 of 4 replies")
    slow.resume()
    expect(tab.dialog).to_contain_text("done")
    tab.dialog.get_by_role("link").click()

    page.get_by_role("button", name="Add a variant").click()
    expect(tab.dialog).to_contain_text("This is the same as “Terse · model-a”")
    tab.dialog.get_by_text("More settings").click()
    tab.dialog.get_by_label("Output limit").fill("50")
    tab.dialog.get_by_label("Start from a copy of").select_option(label="Warm · model-a")
    expect(tab.dialog.get_by_label("System prompt")).to_have_value("Be Warm.")
    tab.dialog.get_by_label("Name", exact=True).fill("Short")
    page.set_viewport_size({"width": 800, "height": 900})
    tab.dialog.get_by_label("System prompt").press("Control+Enter")
    expect(page.get_by_role("columnheader", name="Short")).to_be_in_viewport(ratio=0.95)
    expect(page.locator("#chat-header")).to_contain_text("6 replies")
    added = api.ok("GET", f"/experiments/{made['id']}")["columns"][-1]
    assert (added["name"], added["setup"]) == ("Short", {"system_prompt": "Be Warm.", "max_tokens": 50})

    page.get_by_role("link", name="Go on with this").first.click()
    expect(page.locator("#experiments-below")).to_contain_text(
        "This is the variant “Warm” of the experiment “3 setups”"
    )
    tab.send("Three")
    expect(page.locator("#experiments-below")).to_have_text("")
    expect(page.locator("#experiments-above")).to_contain_text("This began as the variant “Warm”")
    experiments.click()
    button(tab, "Delete 3 setups").click()
    button(tab, "Delete").click()
    expect(experiments).to_have_count(0)
    expect(page.locator("#experiments-above")).to_have_text("")


@pytest.fixture
def running(open_tab, api, fake):
    """A tab on a conversation whose experiment has one reply to go, and what lets that end."""
    _, turns = api.chat("One", model="openai/model-a")
    fake.script(slow := Reply("Slow to come.", pause_after=1))
    variants = [{"name": name, "setup": {"system_prompt": f"Be {name}."}} for name in ("Warm", "Terse")]
    api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", variants=variants, wait=False)
    tab = open_tab(turns[-1]["url"])
    flask = tab.page.get_by_role("button", name="Experiments")
    expect(flask).to_contain_text("1 of 2 replies")

    def end():
        slow.resume()
        expect(tab.page.locator("#experiments")).to_have_text("")

    return tab, flask, end


def test_the_list_shows_what_changed_while_its_script_was_on_its_way(context, running):
    tab, flask, end = running
    let_through = tab.hold_back("**/launch/list.js")
    flask.click()
    expect(tab.dialog).to_contain_text("1 of 2 replies")
    end()
    let_through()
    expect(tab.dialog).to_contain_text("done")


@pytest.mark.console_errors("net::ERR_")
def test_the_list_is_fetched_again_after_a_failure(context, running):
    tab, flask, end = running
    lost = []
    tab.page.route("**/experiments/?rows", lambda route: lost.append(route.abort()))
    flask.click()
    expect(tab.dialog).to_be_visible()
    end()
    lost.clear()
    tab.until(lambda: len(lost) > 2)
    tab.page.unroute("**/experiments/?rows")
    expect(tab.dialog).to_contain_text("done")


@pytest.mark.console_errors("net::ERR_")
def test_an_estimate_that_was_lost_is_asked_for_again(context, open_tab, api):
    _, turns = api.chat("One", "Two", model="openai/model-a")
    tab, lost = open_tab(turns[-1]["url"]), []
    tab.page.route("**/estimate/", lambda route: lost.append(route.abort()), times=1)
    tab.choose("Experiment…")
    tab.until(lambda: lost)
    expect(tab.dialog.locator("[data-estimate]:not([aria-busy])")).to_contain_text("2 calls")


def test_the_chats_draft_stays_in_the_chat(open_tab, api):
    _, turns = api.chat("One", model="openai/model-a")
    tab = open_tab(turns[-1]["url"])
    tab.message.fill("For the chat")
    tab.choose("Experiment…")
    button(tab, "Start").click()
    tab.page.wait_for_url("**/experiments/*/")
    expect(tab.page.get_by_role("textbox", name="Message this variant")).to_have_value("")
    tab.page.go_back()
    expect(tab.message).to_have_value("For the chat")
