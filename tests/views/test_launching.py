"""What the dialogs around an experiment say, start and refuse."""

import json
from functools import partial

import pytest
from bs4 import BeautifulSoup

from conversations.models import Allowance, Conversation, Experiment, Turn, UsageRecord
from conversations.presenters.surroundings import surroundings
from tests.fake_provider import Reply
from tests.support.pages import PlainTab


@pytest.fixture
def tab(server, user):
    return PlainTab(server, user)


def fields_of(*cards, models=("openai/model-a",), **others):
    named = {f"card-{key}-{name}": value for key, card in enumerate(cards) for name, value in card.items()}
    return {"models": json.dumps(models), "cards": json.dumps(list(range(len(cards)))), **named, **others}


def estimate(tab, path, **fields):
    answer = tab.ask("POST", f"{path}estimate/", **fields).raise_for_status()
    return " ".join(BeautifulSoup(answer.text, "lxml").text.split())


def tried(api, end, **variants):
    listed = [{"name": name, "setup": setup} for name, setup in variants.items()]
    return api.ok("POST", f"/turns/{end['id']}/experiment", variants=listed)


def test_the_setup_that_is_shown_holds_in_every_row(api, tab, fake):
    conversation, turns = api.chat("One", system_prompt="Early.")
    _, end = api.send(conversation, turns[-1], "Two", setup={"system_prompt": "Late."})
    path = f"/turns/{end['id']}/experiment/"
    dialog = tab.dialog(path)
    assert "as at its end" in dialog.text
    assert "Late." in str(dialog.select_one("template"))
    tab.post(path, **fields_of({"system_prompt": "Late."}))
    api.all_complete(conversation, 8)
    assert [dict(each.messages)["system"] for each in fake.requests[2:]] == ["Late.", "Late."]


def test_unknown_prices_and_a_short_budget_are_said_before_the_start(api, tab, user, fake):
    fake.script(Reply("word " * 3000))
    _, turns = api.chat("One")
    path, both = f"/turns/{turns[-1]['id']}/experiment/", ("openai/gpt-4o", "openai/model-a")
    said = estimate(tab, path, **fields_of({}, models=both))
    assert said.startswith("2 calls · about $0.0")
    assert "not counting model-a, whose price is unknown" in said

    spent = sum(each.input_tokens + each.output_tokens for each in UsageRecord.objects.filter(user=user))
    Allowance.objects.create(user=user, tokens=spent + 2000)
    assert "The columns will halt when it runs out" in estimate(tab, path, **fields_of({}, models=both))
    too_long = fields_of({"system_prompt": "word " * 5000})
    assert "This needs at least" in estimate(tab, path, **too_long)
    assert tab.ask("POST", path, **too_long).status_code == 429
    assert not Experiment.objects.filter(conversation__owner=user).exists()


def test_setups_that_a_model_cannot_tell_apart_are_noticed(api, tab):
    _, turns = api.chat("One")
    cards = fields_of({"name": "Plain"}, {"reasoning_effort": "high"}, models=["openai/gpt-4o"])
    said = estimate(tab, f"/turns/{turns[-1]['id']}/experiment/", **cards)
    assert "Setup 2 is the same as “Plain” on gpt-4o, which takes no reasoning effort" in said


def test_a_bad_form_names_its_fault_and_starts_nothing(api, tab):
    conversation, turns = api.chat("One")
    path = f"/turns/{turns[-1]['id']}/experiment/"
    for fields, cause in [
        (fields_of({}, models=[]), "Add a model"),
        (fields_of({}, models=["nowhere/model"]), "nowhere"),
        (fields_of(), "at least one variant"),
        (fields_of(*[{}] * 17), "COPPICE_MAX_VARIANTS"),
        (fields_of({}, {"temperature": "9"}), "Setup 2: The field “temperature”"),
        (fields_of({}, start=conversation), "not on that branch"),
        ({"models": "[", "cards": "[0]"}, "“models”"),
    ]:
        assert cause in estimate(tab, path, **fields)
        assert cause in tab.ask("POST", path, **fields).json()["detail"]
    assert len(api.turns(conversation)) == 2


def test_a_column_becomes_a_preset_without_personal_instructions(api, tab, user):
    api.ok("PUT", "/instructions", text="I live in Leeds.")
    _, turns = api.chat("One", temperature=0.4, context_budget=5000, use_instructions=True)
    made = tried(api, turns[-1], Warm={"system_prompt": "Be warm."}, Terse={"system_prompt": "Be terse."})
    warm, terse = (f"/experiments/{made['id']}/columns/{each['id']}/preset/" for each in made["columns"])
    api.ok("PUT", f"/experiments/{made['id']}/picks/0", column=0)
    assert (
        "Warm"
        in tab.dialog(f"/experiments/{made['id']}/variant/").select_one("#variant-like [selected]").text
    )
    assert "Leeds" in str(api.request_of(made["columns"][0]["turns"][-1]))
    assert tab.dialog(warm).select_one("[name=name]")["value"] == "Warm"
    for _ in range(2):
        tab.post(warm, name="Warm")
    preset = user.presets.get()
    assert (preset.model, preset.system_prompt_text) == (turns[-1]["model"], "Be warm.")
    assert preset.stored_options == {"temperature": 0.4, "context_budget": 5000}
    assert tab.dialog(warm).select_one("[name=name]")["value"].startswith("Warm · ")
    assert tab.ask("POST", terse, name="Warm").status_code == 409
    tab.post(terse, name="Warm", replace="on")
    assert user.presets.get().system_prompt_text == "Be terse."


def test_no_dialog_gives_a_blind_column_away(api, tab):
    _, turns = api.chat("One")
    variants = [{"name": "Secret", "model": "openai/model-b", "setup": {"system_prompt": "Hidden."}}]
    made = api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", variants=variants)
    api.ok("PATCH", f"/experiments/{made['id']}", blind=True)
    base, column = f"/experiments/{made['id']}", made["columns"][0]["id"]
    dialog = tab.dialog(f"{base}/variant/?like={column}")
    assert dialog.select_one("#variant-model [selected]")["value"] == turns[-1]["model"]
    said = estimate(tab, f"{base}/variant/", model="openai/model-b", system_prompt="Hidden.")
    assert said.startswith("1 call")
    assert not any(word in f"{dialog} {said}" for word in ("Secret", "Hidden", "the same as"))
    for method in ("GET", "POST"):
        assert tab.ask(method, f"{base}/columns/{column}/preset/", name="Peek").status_code == 409


def test_a_persons_own_branches_are_listed_before_columns(api, tab, fake):
    _, turns = api.chat("One")
    _, own = api.edit(turns[0], "Uno")
    fake.script(Reply(status=400))
    made = tried(api, turns[-1], Warm={}, Terse={})
    (failed,) = (cell for cell in made["rows"][0]["cells"] if cell["status"] == "failed")
    api.ok("POST", f"/experiments/{made['id']}/cells/{failed['key']}/retry")
    listed = tab.dialog(f"/turns/{turns[-1]['id']}/compare-with/").select(".choice")
    assert listed[0].input["value"] == own["id"]
    assert sorted(each.select_one(".tag").text.split()[0] for each in listed[1:]) == ["Terse", "Warm"]


def test_a_stale_rename_undoes_nothing(api, tab):
    conversation, turns = api.chat("One")
    made = tried(api, turns[-1], Warm={})
    path = f"/experiments/{made['id']}/title/"
    stale = tab.dialog(path)
    tab.submit(tab.dialog(path), name="<b>Tone</b>")
    tab.submit(stale, name="1 variant")
    assert tab.dialog(f"/c/{conversation}/experiments/").select_one("a b").text == "<b>Tone</b>"


def test_the_queries_around_a_thread_do_not_grow_with_it(api, count_queries):
    counts = []
    for prompts in (["One"], ["One", "Two", "Three"]):
        conversation, turns = api.chat(*prompts)
        made = tried(api, turns[-1], **{name: {} for name in prompts})
        end = Turn.objects.get(pk=made["columns"][0]["turns"][-1]["id"])
        conversation = Conversation.objects.get(pk=conversation)
        counts.append(count_queries(partial(surroundings, conversation, end)))
    assert counts[0] == counts[1]
