"""An experiment shares running replies and budgets with messages, and its columns wait their turn."""

import pytest
from django.contrib.auth.models import Group

from conversations.actions.tree.experiment_steps import advance_all
from conversations.models import Allowance, Conversation, Reservation
from tests.fake_provider import Call, Reply
from tests.support.experiments import WARM, Trial, script_cells, system_of
from tests.support.waiting import eventually

HELD = {"setup": {"system_prompt": "held"}}


@pytest.fixture
def held(fake):
    """The replies under the system prompt "held", which stay unfinished."""
    script_cells(fake)
    usual, replies = fake.respond, []

    def respond(request):
        if system_of(request) != "held":
            return usual(request)
        replies.append(reply := Reply("Held.", pause_after=0))
        return reply

    fake.respond = respond
    return replies


@pytest.mark.parametrize(("tokens", "at_once"), [(30_000, 1), (100_000, 3)])
def test_cells_leave_half_of_a_shared_budget_and_all_end(
    api, other_api, fake, user, stranger, held, request, tokens, at_once
):
    mine, theirs = api.chat("One"), other_api.chat("One")
    group = Group.objects.create(name=f"Pool of {user.pk}")
    request.addfinalizer(group.delete)
    group.user_set.add(user, stranger)
    Allowance.objects.create(group=group, tokens=tokens, is_pooled=True)
    trial = Trial(api, mine[1][1], [HELD] * 5, wait=False)
    eventually(lambda: len(held) == at_once)
    assert trial.do("GET").cells("status") == [["streaming"] * at_once + ["queued"] * (5 - at_once)]
    assert tokens / 3 < sum(each.tokens for each in Reservation.objects.filter(user=user)) <= tokens / 2
    for person, (conversation, turns) in ((api, mine), (other_api, theirs)):
        assert person.send(conversation, turns[1], "Mine")[1]["status"] == "complete"
    script_cells(fake)
    for reply in held:
        reply.resume()
    assert trial.settled().now["status"] == "done"


def test_a_budget_with_room_for_one_short_call_at_a_time_is_enough(api, user, held):
    _, turns = api.chat("One")
    Allowance.objects.create(user=user, tokens=200)
    assert Trial(api, turns[1], [WARM] * 2).now["status"] == "done"


def test_with_every_place_taken_four_messages_run_and_a_column_that_is_pruned_stays_so(
    api, held, count_queries
):
    conversation, turns = api.chat("One")
    waiting = Trial(api, turns[1], [WARM]).do("PUT", "/picks/0", column=0)
    full = Trial(api, turns[1], [HELD] * 16, wait=False)
    assert full.cells("status") == [["streaming"] * 16]
    assert waiting.do("POST", "/messages", text="Two", wait=False).cells("status")[1] == ["queued"]
    for_one = count_queries(lambda: advance_all(print))
    queued = Trial(api, turns[1], [{}] * 16, wait=False)
    assert count_queries(lambda: advance_all(print)) == for_one
    queued.do("POST", "/stop")

    path, body = (
        f"/conversations/{conversation}/turns",
        {"parent": turns[1]["id"], "text": "Mine", "wait": False},
    )
    answers = [api.http.post(path, json=body | HELD) for _ in range(5)]
    assert [each.is_success for each in answers] == [True] * 4 + [False]
    assert (answers[4].status_code, "4 more beside an experiment" in answers[4].text) == (429, True)
    for answer in answers[:4]:
        api.ok("POST", f"/turns/{answer.json()['replies'][0]['id']}/stop")

    top = waiting.columns("turns")[0][0]["id"]
    api.ok("DELETE", f"/turns/{top}")
    assert waiting.do("GET").now["status"] == "stopped"
    full.do("POST", "/stop").until([["stopped"] * 16])
    api.ok("POST", f"/turns/{top}/restore")
    assert waiting.do("POST", "/resume").cells() == [["warm One"], ["warm Two"]]
    assert waiting.columns("picks") == [1]


def test_a_continuation_that_waits_for_approval_holds_its_column_until_it_is_stopped(api, fake, mcp, held):
    conversation, turns = api.chat("One")
    trial = Trial(api, turns[1], [{"setup": {"tools": ["sums__add"]}}])
    fake.script(Reply(calls=[Call("sums__add", {"a": 2, "b": 3})]))
    (piece,) = api.ok("POST", f"/turns/{trial.cells('turn')[0][0]}/continue")["replies"]
    assert trial.do("POST", "/messages", text="Two").cells("status") == [["approval"], ["later"]]
    revision = Conversation.objects.get(pk=conversation).revision
    advance_all(print)
    assert Conversation.objects.get(pk=conversation).revision == revision
    trial.do("POST", "/stop")
    assert api.ok("GET", f"/turns/{piece['id']}")["status"] == "stopped"
