import pytest
from bs4 import BeautifulSoup

from conversations.models import Source
from tests.fake_provider import Call, Reply
from tests.support.people import client_for
from tests.support.waiting import eventually


def texts(replay):
    return [turn["text"] for turn in replay["turns"]]


def replay(api, last, onto, **body):
    return api.ok("POST", f"/turns/{last['id']}/replay", onto=onto and onto["id"], **body)


def settled(api, started):
    return eventually(
        lambda: (now := api.ok("GET", f"/replays/{started['id']}"))["status"] != "running" and now
    )


def test_later_prompts_are_sent_again_below_a_fix_with_their_new_history(api, fake):
    conversation, turns = api.chat("One", "Two", "Three")
    _, fixed = api.edit(turns[0], "Uno")
    done = replay(api, turns[-1], fixed, model="gemini/model-a")
    assert (done["status"], done["calls"]) == ("done", 2)
    assert texts(done) == ["Two", "Answer to: Two", "Three", "Answer to: Three"]
    assert (fake.requests[-1].dialect, fake.requests[-1].messages[0]) == ("gemini", ("user", "Uno"))
    assert api.turns(conversation)[:6] == turns


def test_a_replay_can_start_from_a_chosen_turn_or_as_a_new_root(api):
    _, turns = api.chat("One", "Two", "Three")
    assert texts(replay(api, turns[-1], turns[1], **{"from": turns[4]["id"]}))[::2] == ["Three"]
    assert texts(replay(api, turns[-1], None))[::2] == ["One", "Two", "Three"]
    nothing = api.http.post(f"/turns/{turns[-1]['id']}/replay", json={"onto": turns[-1]["id"]})
    assert "nothing to replay" in nothing.json()["detail"]


def test_edit_and_replay_is_one_step_and_keeps_files(api, fake):
    conversation, (first, reply) = api.chat("One")
    _, last = api.send(conversation, reply, "Read this", parts=[api.upload("a.txt", b"hazel")])
    done = api.ok("POST", f"/turns/{first['id']}/edit-and-replay", text="Uno", last=last["id"])
    assert texts(done)[:2] == ["Answer to: Uno", "Read this"]
    assert "hazel" in fake.requests[-1].last_user_text


def test_the_estimate_calls_no_model_and_is_near_what_is_then_spent(api, fake):
    fake.respond = lambda _: Reply("the " * 200)
    _, turns = api.chat(*["the " * 100] * 3, model="openai/gpt-4o")
    estimate = api.ok("POST", f"/turns/{turns[-1]['id']}/replay/estimate", onto=None)
    assert (estimate["calls"], len(fake.requests)) == (3, 3)
    spent = sum(turn["usage"]["cost"] for turn in replay(api, turns[-1], None)["turns"][1::2])
    assert estimate["cost"] == pytest.approx(spent, rel=0.3)


def test_a_replay_halts_at_a_failure_and_goes_on_from_there(api, fake):
    _, turns = api.chat("One", "Two", "Three")
    fake.script(Reply("First."), Reply(status=401))
    halted = replay(api, turns[-1], None)
    assert (halted["status"], halted["calls_started"], halted["turns"][-1]["status"]) == (
        "halted",
        2,
        "failed",
    )
    assert halted["error"] == halted["turns"][-1]["error"]
    done = api.ok("POST", f"/replays/{halted['id']}/resume")
    assert (done["status"], texts(done)[1::2]) == ("done", ["First.", "Answer to: Two", "Answer to: Three"])
    assert len(fake.requests) == 3 + 4
    assert api.http.post(f"/replays/{halted['id']}/resume").status_code == 409


def test_stop_closes_the_call_under_way_and_starts_no_other(api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(slow := Reply("a b c", pause_after=1))
    started = replay(api, turns[-1], None, wait=False)
    assert slow.paused.wait(20)
    assert api.ok("POST", f"/replays/{started['id']}/stop")["status"] == "stopped"
    assert fake.requests[-1].closed_early.wait(20)
    assert (api.finished(started["turns"][-1])["status"], len(fake.requests)) == ("stopped", 3)


def test_tools_ask_for_approval_afresh(api, fake, mcp):
    add = Call("sums__add", {"a": 2, "b": 3})
    fake.script(Reply(calls=[add]), Reply("Five."))
    conversation, (_, reply) = api.chat("Add", tools=["sums__add"])
    api.ok("POST", f"/turns/{reply['id']}/approve")
    _, last = api.send(conversation, reply, "Thanks")

    fake.script(Reply(calls=[add]), Reply("Five again."))
    waiting = replay(api, last, None)
    assert [turn["status"] for turn in waiting["turns"]] == ["complete", "waiting"]
    api.ok("POST", f"/turns/{waiting['turns'][-1]['id']}/approve")
    assert texts(settled(api, waiting)) == ["Add", "Five again.", "Thanks", "Answer to: Thanks"]


def test_a_replay_halts_rather_than_send_a_prompt_that_has_been_pruned(api, fake):
    _, turns = api.chat("One", "a secret")
    fake.script(slow := Reply("a b", pause_after=1))
    started = replay(api, turns[-1], None, wait=False)
    api.ok("DELETE", f"/turns/{turns[2]['id']}")
    slow.resume()
    halted = settled(api, started)
    assert (halted["status"], texts(halted)) == ("halted", ["One", "a b"])
    assert "pruned" in halted["error"]
    api.ok("POST", f"/turns/{turns[2]['id']}/restore")
    assert texts(api.ok("POST", f"/replays/{started['id']}/resume"))[2] == "a secret"


def test_a_halted_replay_goes_on_after_its_failed_reply_is_replaced_and_pruned(api, fake):
    _, turns = api.chat("One", "Two")
    fake.script(Reply(status=401))
    halted = replay(api, turns[-1], None)
    api.regenerate(halted["turns"][-1])
    api.ok("DELETE", f"/turns/{halted['turns'][-1]['id']}")
    assert texts(api.ok("POST", f"/replays/{halted['id']}/resume")) == [turn["text"] for turn in turns]


@pytest.mark.parametrize(
    ("own", "other", "replayed"),
    [(2, 1, "0"), (2, 2, "01"), (2, 3, "012"), (1, 1, "0"), (1, 3, "12"), (0, 2, "01")],
)
def test_the_dialog_starts_from_the_parting_but_for_a_prompt_that_was_fixed(api, user, own, other, replayed):
    conversation, turns = api.chat("Shared", *["Own"] * own)
    last = turns[1]
    for number in range(other):
        _, last = api.send(conversation, last, str(number))
    dialog = client_for(user).get(f"/turns/{turns[-1]['id']}/replay/", {"turns": last["id"]}).text
    start = BeautifulSoup(dialog, "lxml").select_one("input[name=start], [name=start] [selected]")["value"]
    assert "".join(texts(replay(api, last, turns[-1], **{"from": start}))[::2]) == replayed


def test_by_default_a_replay_takes_the_prompts_that_lie_deeper(api):
    conversation, turns = api.chat("Shared", "Own", "Own too")
    last = turns[1]
    for text in "012":
        _, last = api.send(conversation, last, text)
    assert texts(replay(api, last, turns[-1])) == ["2", "Answer to: 2"]


def test_another_model_is_estimated_the_same_tokens(api, user):
    _, turns = api.chat("One", "Two")
    client = client_for(user)
    dialog = BeautifulSoup(client.get(f"/turns/{turns[1]['id']}/replay-from/").text, "lxml")
    first = dialog.select_one(".estimate")
    fields = {each["name"]: each["value"] for each in dialog.select("input[type=hidden][value]")}
    again = client.post(first["hx-post"], fields | {"model": "openai/model-b"})
    assert "2 calls" in first.text
    assert BeautifulSoup(again.text, "lxml").text.strip() == first.text.strip()


def test_a_prompt_is_replayed_with_the_sources_that_an_import_gave_it(api):
    _, turns = api.chat("One", "Two")
    other = api.regenerate(turns[1])
    Source.objects.create(note_id=turns[2]["id"], turn_id=other["id"], turn_count=1)
    copy, _ = replay(api, turns[-1], turns[1])["turns"]
    assert [str(each.turn_id) for each in Source.objects.filter(note=copy["id"])] == [other["id"]]
