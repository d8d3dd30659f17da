"""Starting an experiment, and what its columns are sent."""

import pytest

from conversations.models import Allowance, Conversation, Experiment, Unread
from conversations.queries.grid_cells import Remembered
from conversations.queries.grids import grid_of
from tests.fake_provider import Reply
from tests.support.experiments import TERSE, WARM, Trial, script_cells, system_of


@pytest.fixture(autouse=True)
def _cells(fake):
    script_cells(fake)


def sent(fake, system, prompt):
    (request,) = (
        each for each in fake.requests if (system_of(each), each.last_user_text) == (system, prompt)
    )
    return [text for role, text in request.messages if role != "system"]


def test_each_column_is_a_named_branch_with_its_own_history_and_the_person_stays_where_they_were(api, fake):
    conversation, turns = api.chat("One", "Two")
    api.ok("PUT", f"/turns/{turns[3]['id']}/name", name="Mine")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[3]["id"])
    trial = Trial(api, turns[3])
    assert trial.cells() == [["warm One", "terse One"], ["warm Two", "terse Two"]]
    assert sent(fake, "terse", "Two") == ["One", "terse One", "Two"]
    assert [turn["text"] for turn in trial.columns("turns")[0]] == ["One", "warm One", "Two", "warm Two"]
    assert trial.columns("model") == ["openai/model-a", "openai/model-b"]
    assert (trial.now["status"], trial.now["calls_done"], trial.now["name"]) == ("done", 4, "2 variants")

    stored = Conversation.objects.get(pk=conversation)
    assert (str(stored.chosen_root_id), stored.turn_count, stored.branch_count) == (turns[0]["id"], 12, 3)
    on_mine = {(label.name, str(label.turn.branch_id) == turns[0]["id"]) for label in stored.labels.all()}
    assert on_mine == {("Mine", True), ("", True), ("Warm · model-a", False), ("Terse · model-b", False)}
    assert not Unread.objects.filter(conversation=conversation).exists()

    end = api.ok("POST", f"{trial.path}/variants/{trial.columns('id')[1]}/go-on")
    assert str(Conversation.objects.get(pk=conversation).chosen_root_id) == trial.columns("turns")[1][0]["id"]
    _, reply = api.send(conversation, end, "Three")
    assert (reply["text"], reply["model"]) == ("terse Three", "openai/model-b")


@pytest.mark.parametrize("start", [2, 3], ids=["a prompt", "its reply"])
def test_from_shares_the_history_above_and_the_branch_keeps_its_fork(api, fake, start):
    _, turns = api.chat("One", "Two", "Three")
    trial = Trial(api, turns[5], **{"from": turns[start]["id"]})
    assert sent(fake, "warm", "Three") == ["One", "plain One", "Two", "warm Two", "Three"]
    assert [each[0]["parent"] for each in trial.columns("turns")] == [turns[1]["id"]] * 2
    fork = Experiment.objects.get(pk=trial.now["id"]).conversation.turns.get(pk=turns[1]["id"])
    assert str(fork.chosen_child_id) == turns[2]["id"]
    assert [str(each.id) for each in fork.children.filter(branch_id=fork.branch_id)] == [turns[2]["id"]]


def test_files_notes_left_out_prompts_continued_replies_and_an_unanswered_end(api, fake):
    conversation = api.create()
    fake.script(Reply("Cut", finish="length"), Reply(" short."))
    _, cut = api.send(conversation, None, "One", parts=[api.upload("a.txt", b"hazel")])
    (rest,) = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    aside, reply = api.send(conversation, rest, "Aside")
    (note,) = api.send(conversation, reply, "Noted", role="note")
    (last,) = api.send(conversation, note, "Two", reply=False)
    api.ok("POST", f"/turns/{aside['id']}/leave-out")
    fake.respond = lambda request: Reply("Yes.")
    trial = Trial(api, last, [WARM])
    assert [row["prompt"] for row in trial.now["rows"]] == ["One", "Two"]
    words = " ".join(text for _, text in fake.requests[-1].messages)
    assert [word in words for word in ("hazel", "Noted", "Two", "Aside", "Cut")] == [True] * 3 + [False] * 2
    assert [turn["left_out"] for turn in trial.columns("turns")[0]] == [
        False,
        False,
        True,
        False,
        False,
        False,
    ]


def test_a_variants_fields_hold_throughout_and_the_others_change_where_the_branch_did(api, fake):
    conversation, turns = api.chat("One", temperature=0.5)
    _, last = api.send(conversation, turns[1], "Two", setup={"system_prompt": "later", "temperature": 0.1})
    fake.requests.clear()
    Trial(api, last, [WARM])
    assert [(system_of(each), each.temperature) for each in fake.requests] == [("warm", 0.5), ("warm", 0.1)]


def test_a_later_message_waits_behind_each_columns_rows_and_a_later_variant_gets_them_all(api, fake):
    _, turns = api.chat("One")
    slow = Reply("Slow.", pause_after=0)
    script_cells(fake, terse_One=[slow])
    trial = Trial(api, turns[1], wait=False).until([["complete", "streaming"]])
    trial.do("POST", "/messages", text="Two", wait=False)
    trial.until([["complete", "streaming"], ["complete", "later"]])
    slow.resume()
    trial.settled().do("POST", "/variants", variants=[{"setup": {"system_prompt": "new"}}])
    assert trial.cells() == [["warm One", "Slow.", "new One"], ["warm Two", "terse Two", "new Two"]]
    assert sent(fake, "terse", "Two") == ["One", "Slow.", "Two"]
    assert trial.refusal("POST", "/messages", text=" \n") == (422, "The message is empty.")


def test_the_estimate_adds_nothing_and_says_which_prices_it_lacks(api, user):
    conversation, turns = api.chat("One", "Two")
    variants = [{"model": "openai/gpt-4o"}, {"model": "openai/gpt-4o", "setup": {"temperature": 0}}, {}]
    path = f"/turns/{turns[3]['id']}/experiment/estimate"
    estimate = api.ok("POST", path, variants=variants)
    assert (estimate["calls"], estimate["cost"], estimate["unpriced"]) == (6, None, ["openai/model-a"])
    assert estimate["known_cost"] == 2 * estimate["variants"][0]["cost"] > 0
    assert [each["name"] for each in estimate["variants"]] == ["Unchanged", "Temperature 0.0", "Unchanged"]
    assert (estimate["shortfall"], len(api.turns(conversation))) == (None, 4)
    Allowance.objects.create(user=user, tokens=estimate["input_tokens"])
    assert "your budget" in api.ok("POST", path, variants=variants)["shortfall"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"variants": [{}] * 17}, 422, "COPPICE_MAX_VARIANTS"),
        ({"variants": [{}] * 5000}, 422, "COPPICE_MAX_VARIANTS"),
        ({"variants": []}, 422, "at least one"),
        ({"variants": [{}, {"model": "nowhere/x"}]}, 422, "nowhere"),
        ({"variants": [{}, {"setup": {"tools": ["nothing"]}}]}, 422, "no tool"),
        ({"variants": [{}, {"name": "x" * 61}]}, 422, "60 characters"),
        ({"variants": [{}, {"model": "anthropic/model-b"}]}, 403, "limited you"),
        ({"variants": [{}, {"setup": {"system_prompt": "word " * 2000}}]}, 413, "room for"),
        ({"variants": [{}], "from": "8a1f0c52-3b1e-4a57-9c0e-8d27a4e5b913"}, 422, "not on that branch"),
    ],
)
def test_a_start_that_is_refused_adds_nothing(api, fake, user, body, status, cause):
    conversation, turns = api.chat("One", context_budget=1000)
    user.allowances.create(allowed_models="openai/*\nnowhere/*")
    response = api.http.post(f"/turns/{turns[1]['id']}/experiment", json=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text
    assert (len(api.turns(conversation)), len(fake.requests)) == (2, 1)
    assert api.ok("GET", f"/conversations/{conversation}/experiments") == {"items": []}


def test_commands_that_are_sent_twice_act_once(api):
    conversation, turns = api.chat("One")

    def twice(path, **body):
        first, second = (api.http.post(path, json=body, headers={"Idempotency-Key": "k"}) for _ in range(2))
        assert first.json() == second.json()
        return first.json()

    started = twice(f"/turns/{turns[1]['id']}/experiment", variants=[WARM])
    path = f"/experiments/{started['id']}"
    twice(f"{path}/messages", text="Two")
    assert twice(f"{path}/variants", variants=[TERSE])["calls"] == 4
    (listed,) = api.ok("GET", f"/conversations/{conversation}/experiments")["items"]
    assert (listed["status"], listed["calls"], listed["calls_done"]) == ("done", 4, 4)


def test_renaming_removing_and_deleting_leave_the_branches(api):
    conversation, turns = api.chat("One")
    trial = Trial(api, turns[1])
    warm, terse = (f"/variants/{key}" for key in trial.columns("id"))
    trial.do("PUT", "/picks/0", column=1).do("PATCH", name="Tone").do("PATCH", terse, name="Short")
    trial.do("DELETE", warm)
    assert (trial.now["name"], trial.columns("name"), trial.now["rows"][0]["pick"]) == ("Tone", ["Short"], 0)
    assert trial.refusal("DELETE", terse)[0] == 409
    assert api.http.delete(trial.path).status_code == 204
    assert (trial.refusal("GET")[0], len(api.turns(conversation))) == (404, 6)
    names = Conversation.objects.get(pk=conversation).labels.values_list("name", flat=True)
    assert list(names) == ["Warm · model-a", "Short · model-b"]


def test_reading_takes_no_query_for_each_cell_and_a_reader_that_remembers_sees_the_same(api, count_queries):
    _, turns = api.chat("One", "Two", "Three")
    trials = [Trial(api, turns[1], [WARM]), Trial(api, turns[5], [WARM, TERSE, {}])]
    small, large = (
        Experiment.objects.select_related("conversation").get(pk=each.now["id"]) for each in trials
    )
    assert count_queries(lambda: grid_of(small)) == count_queries(lambda: grid_of(large))
    remembered = Remembered()
    grid_of(large, remembered)
    trials[1].do("PUT", "/picks/1", column=2).do("DELETE", f"/variants/{trials[1].columns('id')[0]}")
    api.ok("POST", f"/turns/{trials[1].cells('turn')[2][0]}/continue")
    assert grid_of(large, remembered) == grid_of(large)


def test_the_later_of_two_changes_in_one_row_holds(api):
    conversation = api.create()
    aside, reply = api.send(conversation, None, "Aside", setup={"system_prompt": "earlier"})
    api.ok("POST", f"/turns/{aside['id']}/leave-out")
    (prompt,) = api.send(conversation, reply, "One", setup={"system_prompt": "later"}, reply=False)
    assert Trial(api, api.regenerate(prompt), [{}]).cells() == [["later One"]]
