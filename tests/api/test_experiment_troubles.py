"""An experiment meets failures, limits, a restart, and its person's other work."""

from uuid import uuid4

import pytest
from django.conf import settings
from django.db import transaction

from conversations.actions.changes import changing
from conversations.actions.replies import running
from conversations.actions.tree import experiment_starts
from conversations.actions.tree.experiment_steps import advance
from conversations.core.errors import Conflict
from conversations.core.experiments import NewVariant
from conversations.models import Allowance, Conversation, Turn, Variant
from conversations.queries.experiments import experiments_of
from tests.fake_provider import Call, Reply
from tests.support.experiments import TERSE, WARM, Trial, script_cells, start_unserved, system_of
from tests.support.trees import store_tree
from tests.support.waiting import eventually

DONE = [["complete"] * 2] * 2


@pytest.fixture
def chat(api, fake):
    script_cells(fake)
    return api.chat("One", "Two")


def test_a_failed_cell_is_retried_alone_and_its_column_then_goes_on(api, fake, chat):
    script_cells(fake, terse_One=[Reply(status=400, message="Not today.")])
    trial = Trial(api, chat[1][3]).do("POST", "/messages", text="Three")
    assert trial.cells("status") == [["complete", "failed"], ["complete", "later"], ["complete", "later"]]
    assert trial.now["status"] == "halted"
    assert "Not today" in trial.columns("error")[1]
    keys, before = trial.cells("key"), len(fake.requests)
    trial.retry(0, 1)
    assert [row[1] for row in trial.cells()] == ["terse One", "terse Two", "terse Three"]
    assert (trial.now["status"], len(fake.requests) - before) == ("done", 3)
    for stale_or_sound in (keys[0][1], keys[0][0]):
        assert trial.refusal("POST", f"/cells/{stale_or_sound}/retry")[0] == 409


def test_stop_then_go_on_asks_again_and_a_pick_stays_with_its_reply(api, fake, chat):
    halting = Reply("Half way", pause_after=1)
    script_cells(fake, warm_Two=[halting])
    trial = Trial(api, chat[1][3], wait=False).until([["complete"] * 2, ["streaming", "complete"]])
    eventually(lambda: trial.do("GET").cells()[1][0])
    trial.do("POST", "/stop").until([["complete"] * 2, ["stopped", "complete"]])
    assert trial.columns("status") == ["stopped", "done"]
    trial.do("PUT", "/picks/0", column=0).do("PUT", "/picks/1", column=0).do("POST", "/resume")
    assert (trial.cells()[1], trial.columns("picks")) == (["warm Two", "terse Two"], [1, 0])


def test_go_on_straight_after_stop_is_not_lost(api, fake, chat):
    script_cells(fake, warm_One=[Reply("Half way", pause_after=1)])
    trial = Trial(api, chat[1][3], [WARM], wait=False)
    eventually(lambda: system_of(fake.requests[-1]) == "warm")
    assert trial.do("POST", "/stop").do("POST", "/resume").cells() == [["warm One"], ["warm Two"]]


def test_work_in_the_chat_forks_and_leaves_the_grid_but_a_continuation_joins_the_last_cell(api, fake, chat):
    conversation, turns = chat
    trial = Trial(api, turns[3], [WARM]).do("PUT", "/picks/1", column=0)
    prompt, first, _, last = trial.columns("turns")[0]
    fake.script(Reply("Another take."), Reply("Edited."), Reply("Not seen."), Reply("More."), Reply("Mine."))
    api.regenerate(last)
    api.edit(prompt, "Other")
    api.ok("POST", f"/turns/{first['id']}/continue")
    (more,) = api.ok("POST", f"/turns/{last['id']}/continue")["replies"]
    mine, _ = api.send(conversation, more, "Aside")
    trial.do("POST", "/messages", text="Three")
    assert trial.cells() == [["warm One"], ["warm Two\n\nMore."], ["warm Three"]]
    said = [text for _, text in fake.requests[-1].messages]
    assert said == ["warm", "One", "warm One", "Two", "warm Two\n\nMore.", "Three"]
    assert trial.columns("picks") == [1]
    assert str(Turn.objects.get(pk=more["id"]).chosen_child_id) == mine["id"]


def test_going_on_takes_an_answer_that_the_same_model_has_given_in_the_chat(api, fake, chat):
    script_cells(fake, warm_One=[Reply(status=400)])
    trial = Trial(api, chat[1][3], [WARM])
    failed = {"id": trial.cells("turn")[0][0]}
    good = api.regenerate(failed)
    api.regenerate(failed, model="openai/model-b")
    assert trial.do("POST", "/resume").cells("turn")[0] == [good["id"]]
    assert trial.cells("status") == [["complete"], ["complete"]]


def test_a_pruned_column_comes_back_with_its_picks_or_is_asked_again(api, fake, chat):
    trial = Trial(api, chat[1][3]).do("PUT", "/picks/1", column=0)
    first = trial.cells("turn")[0][0]
    api.ok("DELETE", f"/turns/{first}")
    assert trial.do("GET").cells("status") == [["pruned", "complete"]] * 2
    assert (trial.columns("status"), trial.columns("picks")) == (["stopped", "done"], [0, 0])
    api.ok("POST", f"/turns/{first}/restore")
    assert (trial.do("GET").cells("status"), trial.columns("picks")) == (DONE, [1, 0])
    api.ok("DELETE", f"/turns/{first}")
    assert (trial.do("GET").retry(0, 0).cells("status"), trial.columns("picks")) == (DONE, [0, 0])

    last = trial.cells("turn")[1][1]
    api.ok("DELETE", f"/turns/{last}")
    assert api.http.delete(f"/trash/turns/{last}").status_code == 204
    trial.until([["complete"] * 2, ["complete", "stopped"]])
    assert trial.do("POST", "/resume").cells("status") == DONE


def test_pruning_a_running_column_stops_it_alone(api, fake, chat):
    script_cells(fake, warm_One=[Reply("Half way", pause_after=1)])
    trial = Trial(api, chat[1][3], wait=False)
    api.ok("DELETE", f"/turns/{trial.columns('turns')[0][0]['id']}")
    assert trial.settled().cells("status") == [["pruned", "complete"], ["later", "complete"]]


def test_a_variant_can_be_added_while_any_column_holds_the_prompts(api, fake, chat):
    conversation, turns = chat
    trial = Trial(api, turns[3], [WARM])
    api.ok("DELETE", f"/turns/{turns[0]['id']}")
    assert api.http.delete(f"/trash/turns/{turns[0]['id']}").status_code == 204
    eventually(lambda: not Turn.objects.filter(pk=turns[0]["id"]).exists())
    assert trial.do("POST", "/variants", variants=[TERSE]).cells()[1] == ["warm Two", "terse Two"]
    api.ok(
        "POST",
        f"/conversations/{conversation}/prune",
        turns=[each[2]["id"] for each in trial.columns("turns")],
    )
    status, detail = trial.refusal("POST", "/variants", variants=[{}])
    assert (status, detail.startswith("Prompt 2 has been pruned")) == (409, True)


def test_sixteen_variants_wait_their_turn_and_keep_no_message_out(api, fake, chat):
    conversation, turns = chat
    held = [Reply("Held.", pause_after=0) for _ in range(16)]
    fake.script(*held)
    api.send(conversation, turns[3], "Mine", wait=False)
    trial = Trial(api, turns[1], [{}] * 16, wait=False)
    assert trial.cells("status") == [["streaming"] * 15 + ["queued"]]
    eventually(lambda: all(reply.paused.is_set() for reply in held))
    assert api.send(conversation, turns[3], "Another")[1]["status"] == "complete"
    assert trial.refusal("POST", "/variants", variants=[{}])[0] == 422
    held[5].resume()
    eventually(lambda: trial.do("GET").cells("status")[0][15] == "complete")
    for reply in held:
        reply.resume()
    assert trial.settled().now["status"] == "done"


def test_a_budget_refuses_what_cannot_run_and_halts_a_column_that_can_go_on_later(api, fake, user, chat):
    conversation, turns = chat
    budget = Allowance.objects.create(user=user, tokens=20)
    refused = api.http.post(f"/turns/{turns[3]['id']}/experiment", json={"variants": [WARM, TERSE]})
    assert (refused.status_code, "your budget" in refused.text, len(api.turns(conversation))) == (
        429,
        True,
        4,
    )

    Allowance.objects.filter(pk=budget.pk).update(tokens=50_000)
    script_cells(fake, warm_One=[Reply("Dear.", usage={"prompt_tokens": 50_000})])
    trial = Trial(api, turns[3], [WARM])
    assert (trial.cells("status"), "your budget" in trial.cells("error")[1][0]) == (
        [["complete"], ["failed"]],
        True,
    )
    assert trial.do("POST", "/resume").now["status"] == "halted"
    assert Conversation.objects.get(pk=conversation).turn_count == len(api.turns(conversation)) == 6
    budget.delete()
    assert trial.retry(1, 0).cells() == [["Dear."], ["warm Two"]]


def test_a_reply_that_a_low_budget_cuts_halts_its_column_and_is_asked_for_again(api, fake, user, chat):
    budget = Allowance.objects.create(user=user, tokens=2000)
    script_cells(fake, warm_One=[Reply("Half a", finish="length", usage={"completion_tokens": 900})])
    trial = Trial(api, chat[1][3], [WARM])
    assert (trial.now["status"], trial.cells("status")) == ("halted", [["failed"], ["later"]])
    assert "free in your budget" in trial.cells("error")[0][0]
    assert user.usage_records.filter(output_tokens=900).count() == 1
    budget.delete()
    assert trial.do("POST", "/resume").cells() == [["warm One"], ["warm Two"]]


@pytest.mark.parametrize(("tokens", "setup"), [(2000, {"max_tokens": 200}), (200_000, {})])
def test_a_reply_that_had_room_and_still_reached_its_limit_is_an_answer(api, fake, user, chat, tokens, setup):
    Allowance.objects.create(user=user, tokens=tokens)
    script_cells(fake, plain_One=[Reply("Half a", finish="length")])
    assert Trial(api, chat[1][3], [{"setup": setup}]).cells() == [["Half a"], ["plain Two"]]


def test_a_cell_that_waits_for_approval_says_so_and_its_column_goes_on_after_it(api, fake, mcp, chat):
    script_cells(fake, warm_One=[Reply(calls=[Call("sums__add", {"a": 2, "b": 3})])])
    trial = Trial(api, chat[1][3], [{"setup": {"system_prompt": "warm", "tools": ["sums__add"]}}])
    assert (trial.cells("status"), trial.now["status"]) == ([["approval"], ["later"]], "running")
    api.ok("POST", f"/turns/{trial.cells('turn')[0][0]}/approve")
    assert trial.settled().cells() == [["warm One"], ["warm Two"]]


def test_it_goes_on_after_a_restart(new_server, fake):
    first = new_server(fake)
    api, cut = first.add_user(), Reply("Half way", pause_after=1)
    script_cells(fake, warm_One=[cut])
    trial = Trial(api, api.chat("One", "Two")[1][3], wait=False)
    eventually(cut.paused.is_set)
    first.process.terminate()
    first.process.wait(90)
    new_server(fake, first.port)
    assert trial.settled().cells() == [["warm One", "terse One"], ["warm Two", "terse Two"]]
    api.http.close()


def test_a_call_that_is_cut_off_is_asked_again_only_once(user):
    conversation, turns = store_tree(user, [None, 0], ["One", "Yes."])
    # No server sees the column until it has halted.
    with transaction.atomic():
        replies = start_unserved(user, turns[1].id, [NewVariant()]).replies
        for reply in replies:
            running.finish_reply(reply, running.INTERRUPTED, [], None)
            with changing(user, conversation.id) as locked:
                replies += advance(locked, Variant.objects.filter(experiment__conversation=locked))
            assert len(replies) == 2
    assert [each.status for each in experiments_of(conversation)] == ["halted"]


def test_the_turn_limit_counts_every_call_to_come(user, monkeypatch):
    conversation, turns = store_tree(user, [None, 0, 1, 2], list("abcd"))
    monkeypatch.setattr(settings, "MAX_TURNS", 11)
    with pytest.raises(Conflict, match="COPPICE_MAX_TURNS"):
        experiment_starts.start(user, turns[3].id, [NewVariant()] * 2, experiment_id=uuid4())
    assert (conversation.turns.count(), experiments_of(conversation)) == (4, [])
