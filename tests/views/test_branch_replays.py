"""A replay takes its own branch's prompts, and keeps to its model."""

import pytest

from tests.fake_provider import Reply
from tests.support.models import MODELS
from tests.support.waiting import eventually
from tests.views.main_line import ask, columns


def test_replaying_the_main_line_leaves_out_its_side_question(api, tab, main):
    ask(api, main.end)
    _, other = api.send(main.id, None, "Other")
    dialog = tab.open(other["url"]).dialog(f"/turns/{other['id']}/replay/?turns={main.end['id']}")
    assert [item.text for item in dialog.select("ol li")] == ["Two"]


def test_a_replay_from_a_continued_reply_asks_for_all_of_it_afresh(api, fake, tab, main):
    fake.script(Reply("Half", finish="length"))
    _, cut = api.send(main.id, main.end, "Three")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    tab.submit(tab.open(rest["url"]).dialog(f"/turns/{rest['id']}/replay-from/"))
    assert api.finished({"id": tab.ends[0]})["parent"] == cut["parent"]


def test_a_replay_leaves_out_a_prompt_that_its_branch_went_on_without(api, fake, main):
    fake.script(Reply("No", finish="content_filter"))
    _, blocked = api.send(main.id, main.end, "Blocked")
    _, end = api.send(main.id, blocked, "Four")
    sent = fake.requests[-1].messages
    copies = api.ok("POST", f"/turns/{end['id']}/replay", onto=None)["turns"]
    assert fake.requests[-1].messages == sent
    assert [turn["text"] for turn in copies if turn["left_out"]] == ["Blocked"]


def test_a_replay_in_a_column_has_that_columns_prompts(api, fake, tab, main):
    prompt, reply = api.edit(main.turns[0], "Uno")
    _, shown = api.send(main.id, reply, "Shown")
    api.send(main.id, reply, "Opened last")
    tab.open(columns(main, main.end, shown))
    assert [item.text for item in tab.dialog(f"/turns/{prompt['id']}/replay-from/").select("ol li")] == [
        "Shown"
    ]
    tab.post(f"/turns/{prompt['id']}/edit/", text="Eins", replay="1")
    eventually(lambda: fake.requests[-1].messages[0][1] == "Eins" and len(fake.requests[-1].messages) == 3)
    assert fake.requests[-1].last_user_text == "Shown"


def test_an_edit_replays_no_other_branch_in_place_of_one_that_was_pruned(api, tab, main):
    prompt, fork = api.edit(main.turns[2], "Dos")
    tab.open(fork["url"])
    api.ok("DELETE", f"/turns/{prompt['id']}")
    assert tab.ask("POST", f"/turns/{main.turns[0]['id']}/edit/", text="Uno", replay="1").status_code == 409
    assert len(api.turns(main.id)) == 4


@pytest.mark.parametrize("how", ["regenerate", "replay"])
def test_a_fact_on_a_reply_is_still_sent_below_what_replaces_it(api, fake, main, how):
    api.ok("PUT", f"/turns/{main.end['id']}/fact", text="Hazel is a tree")
    if how == "regenerate":
        new = api.regenerate(main.end)
    else:
        new = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None)["turns"][-1]
    api.send(main.id, new, "Three")
    assert "Hazel is a tree" in str(fake.requests[-1].body)


def test_a_replay_that_is_resumed_from_elsewhere_keeps_to_the_model_that_mended_it(api, fake, tab, main):
    fake.script(Reply(status=401))
    replay = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None, model=MODELS[0])
    api.ok("POST", f"/turns/{replay['id']}/regenerate", model=MODELS[1])
    tab.open(main.end["url"]).post(f"/replays/{replay['id']}/resume/")
    eventually(lambda: api.ok("GET", f"/replays/{replay['id']}")["status"] == "done")
    assert api.ok("GET", f"/replays/{replay['id']}")["turns"][-1]["model"] == MODELS[1]


def test_a_halted_replay_goes_on_from_the_edit_of_its_prompt(api, fake, main):
    fake.script(Reply("No", finish="content_filter"))
    replay = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None)
    api.edit(replay["turns"][0], "Uno")
    assert api.ok("POST", f"/replays/{replay['id']}/resume")["status"] == "done"
    assert [text for _, text in fake.requests[-1].messages] == ["Uno", "Answer to: Uno", "Two"]
