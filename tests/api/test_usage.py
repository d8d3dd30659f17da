import re

import pytest

from conversations.actions.replies.ledger import record_usage
from conversations.actions.tree.split import split_off
from conversations.core.usage import Cycle, Usage
from conversations.models import Turn
from conversations.queries.usage import spending_on_branch
from conversations.rendering.money import dollars
from tests.fake_provider import Call, Reply
from tests.support.people import client_for
from tests.support.waiting import eventually


@pytest.mark.parametrize("ending", ["stopped", "failed"])
@pytest.mark.parametrize(("model", "cost"), [("gpt-4o", 104 * 2.5e-6 + 2 * 10e-6), ("model-a", None)])
def test_a_reply_that_ends_early_is_priced_from_the_list(api, fake, ending, model, cost):
    stops = ending == "stopped"
    fake.script(Reply(["12345678", "9"], pause_after=1) if stops else Reply(["12345678"], ending="cut"))
    conversation = api.create(model=f"openai/{model}")
    _, reply = api.send(conversation, None, "word" * 100, wait=not stops)
    if stops:
        eventually(lambda: api.turn(reply)["text"])
        reply = api.ok("POST", f"/turns/{reply['id']}/stop")
    assert reply["status"] == ending
    for usage in (reply["usage"], api.ok("GET", f"/conversations/{conversation}")["usage"]):
        assert (usage["input_tokens"], usage["output_tokens"], usage["estimated"]) == (104, 2, True)
        assert usage["cost"] == pytest.approx(cost)


@pytest.mark.parametrize("command", ["continue", "keep"])
def test_a_kept_replys_calls_count_on_its_branch(api, fake, command):
    fake.script(Reply("Let me see.", calls=[Call("calculator", {"expression": "2"})]), Reply(status=401))
    conversation, (_, failed) = api.chat("Total?", tools=["calculator"])
    added = api.ok("POST", f"/turns/{failed['id']}/{command}")
    end = (added.get("replies") or [added])[0]
    everything = api.ok("GET", f"/conversations/{conversation}")["usage"]
    assert api.ok("GET", f"/turns/{end['id']}/path")["usage"] == everything
    assert everything["total_tokens"] >= failed["usage"]["total_tokens"] > 0


def test_a_split_off_copy_has_cost_nothing(api, user):
    _, (_, reply) = api.chat("Hello")
    assert spending_on_branch(split_off(user, reply["id"]).tip.id).usage.total_tokens == 0


def test_a_columns_total_has_its_replies_alone(api, user):
    conversation = api.create()
    _, first, second = api.send(conversation, None, "Hello", models=["openai/gpt-4o"] * 2)
    title_call = Cycle(usage=Usage(input_tokens=500, output_tokens=5, cost=3))
    record_usage(user.pk, "title", "openai/model-a", title_call, Turn.objects.get(pk=first["id"]))
    page = client_for(user).get(f"/c/{conversation}/compare/?turns={first['id']},{second['id']}", follow=True)
    assert re.findall(r">([^<>]+) in all<", page.text) == [dollars(first["usage"]["cost"])] * 2
