"""Budgets hold because of the output limit that each call is sent."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db.models import F, Sum
from django.utils import timezone

from conversations.actions.conversations import create_conversation
from conversations.actions.replies import budgets, reply_limits
from conversations.actions.replies import running as replies
from conversations.actions.replies.budget_refusals import check_room
from conversations.actions.tree import turns
from conversations.core.errors import TooMany
from conversations.core.parts import Text, dump_parts
from conversations.core.requests import Capabilities
from conversations.generation.asking import ask
from conversations.models import Allowance, Reservation, Turn
from conversations.outside.aiohttp_client import close_connections
from conversations.providers.capabilities import capabilities_of
from conversations.providers.output_limits import OutputRange
from conversations.queries.allowances import standing_of
from conversations.queries.catalogue import Catalogue
from tests.fake_provider import Call, Reply
from tests.review.pages import page_of
from tests.review.test_spending import PRICED, send, spend
from tests.support.waiting import eventually

UNLISTED = Capabilities(dialect="openai", origin="openai:openai")


def at_length(request):
    """It writes all that it may, up to 16,000 tokens."""
    count = min(request.max_tokens or 16_000, 16_000)
    return Reply(["ok "] * count, finish="length")


def spent_by(user):
    totals = user.usage_records.aggregate(
        tokens=Sum(F("input_tokens") + F("output_tokens")), cost=Sum("cost")
    )
    return totals["tokens"], totals["cost"]


def grant(user, model="openai/model-a", input_tokens=10, capabilities=None, **settings):
    target = Catalogue().target(model)
    output = OutputRange(capabilities or target.capabilities, settings, input_tokens)
    return budgets.grant(budgets.Claim(user.pk, uuid4(), target, output), budgets.budgets_for(user.pk))


def test_six_models_share_a_budget_and_each_says_why_it_was_cut(api, fake, user):
    Allowance.objects.create(user=user, period="day", tokens=10_000)
    held = []

    def once_all_have_asked(request):
        held.append(at_length(request))
        held[-1].pause_before_headers = True
        for reply in held if len(held) == 6 else []:
            reply.resume()
        return held[-1]

    fake.respond = once_all_have_asked
    six = send(api, models=["openai/model-a"] * 6).json()["replies"]
    limits = sorted(request.max_tokens or 0 for request in fake.requests)
    assert 9900 < spent_by(user)[0] <= 10_000
    assert limits[0] >= 1650
    assert sorted(api.request_of(reply)["settings"]["max_tokens"] for reply in six) == limits
    for reply in six:
        [notice] = reply["notices"]
        assert notice.startswith(f"This reply was cut at {reply['usage']['output_tokens']:,} tokens")
        assert notice.endswith("your budget for the day.")


def test_a_pooled_budget_in_dollars_holds_to_its_end(api, other_api, fake, user, stranger):
    group = user.groups.create(name=f"pool of {user.pk}")
    stranger.groups.add(group)
    Allowance.objects.create(group=group, dollars="0.05", is_pooled=True)
    fake.respond = at_length
    assert [send(each, model=PRICED).status_code for each in (api, other_api, api)] == [200, 200, 429]
    assert 0.049 < spent_by(user)[1] + spent_by(stranger)[1] <= 0.05


def test_each_cycle_shows_its_own_limit_for_ever(api, other_api, fake, user, stranger, bring_in, tmp_path):
    budget = Allowance.objects.create(user=user, tokens=3000)
    last = Reply(["Two", "."], pause_after=1)
    fake.script(Reply("word " * 1000, calls=[Call("calculator", {"expression": "1+1"})]), last)
    conversation = api.create(tools=["calculator"])
    _, reply = api.send(conversation, None, "Add.", wait=False)
    eventually(lambda: "Two" in api.turn(reply)["text"])
    sent = [request.max_tokens for request in fake.requests]
    assert 2800 < sent[0] < 3000
    assert 0 < sent[1] < 1000

    def shown(client, turn):
        return [client.request_of(turn, f"?cycle={cycle}")["settings"]["max_tokens"] for cycle in (1, 2)]

    assert shown(api, reply) == sent
    last.resume()
    assert api.finished(reply)["notices"] == []
    budget.delete()
    assert shown(api, reply) == sent
    export = tmp_path / "export.json"
    export.write_bytes(api.http.get(f"/conversations/{conversation}/export?format=coppice").content)
    bring_in(stranger, export)
    assert shown(other_api, other_api.turns(stranger.conversations.get().id)[-1]) == sent
    api.ok("POST", f"/turns/{reply['id']}/split")
    assert shown(api, api.turns(user.conversations.exclude(pk=conversation).get().id)[-1]) == sent


def test_a_preview_shows_the_limit_that_the_send_has(api, fake, user):
    Allowance.objects.create(user=user, tokens=3000)
    conversation = api.create()
    seen = api.ok("POST", f"/conversations/{conversation}/preview", parent=None, text="Hello")
    send(api, conversation)
    assert seen["settings"] == {"max_tokens": fake.requests[0].max_tokens}


def test_a_note_and_a_summary_keep_to_the_budget(api, fake, user):
    conversation, (prompt, reply) = api.chat("One")
    _, other = api.edit(prompt, "long " * 200)
    budget = Allowance.objects.create(user=user, tokens=4000)
    fake.respond = at_length
    assert (
        "cut short" in api.http.post(f"/turns/{reply['id']}/draft-note", json={"sources": [other["id"]]}).text
    )
    assert spent_by(user)[0] <= 4000
    budget.tokens = 8000
    budget.save()
    api.ok("PATCH", f"/conversations/{conversation}", context_budget=400)
    _, reply = api.send(conversation, other, "And?")
    assert (reply["status"], user.usage_records.filter(purpose="summary").exists()) == ("complete", True)
    assert spent_by(user)[0] <= 8000


def test_a_title_leaves_most_of_a_small_budget_for_the_next_message(fake, user):
    Allowance.objects.create(user=user, tokens=3201)
    target = Catalogue().target(PRICED)

    async def ask_for_a_title():
        await ask(target, [{"role": "user", "content": "Name"}], "title", user.pk)
        await close_connections()

    # A browser test may have left an event loop on this thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, ask_for_a_title()).result()
    assert (fake.requests[0].max_tokens, Reservation.objects.filter(user=user).count()) == (200, 0)


@pytest.mark.parametrize(
    ("model", "settings"), [(PRICED, {}), ("openai/model-a", {}), (PRICED, {"max_tokens": 9000})]
)
def test_a_big_budget_changes_no_request_and_blocks_no_call(user, model, settings):
    Allowance.objects.create(user=user, tokens=10_000_000, dollars=100)
    assert [grant(user, model, **settings).limit for _ in range(20)] == [None] * 20


def test_a_running_reply_leaves_room_for_the_next(user):
    Allowance.objects.create(user=user, tokens=100_000)
    assert [grant(user).limit for _ in range(5)] == [16_000] * 5


def test_a_limit_fits_the_window_and_leaves_room_for_thinking(user):
    budget = Allowance.objects.create(user=user, tokens=20_000)
    assert (
        grant(user, input_tokens=8000, capabilities=UNLISTED.model_copy(update={"window": 12_000})).limit
        == 2000
    )
    Reservation.objects.filter(user=user).delete()
    claude = capabilities_of("anthropic", "anthropic", "claude-sonnet-4-5")
    thinking = {"capabilities": claude, "max_tokens": 16_000, "reasoning_effort": "high"}
    budget.tokens = 4000
    budget.save()
    with pytest.raises(TooMany, match="at least 4,208 tokens"):
        grant(user, **thinking)
    budget.tokens = 5000
    budget.save()
    assert grant(user, **thinking).limit == 4988


def test_a_long_prompt_is_held_at_its_higher_price(database):
    target = Catalogue().target("gemini/gemini-2.5-pro")
    assert target.price_at(1000) == pytest.approx((1.25e-6, 10e-6))
    assert target.price_at(300_000) == pytest.approx((2.5e-6, 15e-6))


def test_a_limit_that_an_unlisted_model_refuses_is_lowered(api, fake, user):
    Allowance.objects.create(user=user, tokens=500_000)
    too_high = Reply(status=400, message="Invalid max_tokens value, the valid range is [1, 8192]")
    fake.respond = lambda request: too_high if request.max_tokens > 8192 else Reply("Fine.")
    [reply] = send(api).json()["replies"]
    assert (reply["text"], [each.max_tokens for each in fake.requests][1:]) == ("Fine.", [16_000, 8000])
    assert api.request_of(reply)["settings"] == {"max_tokens": 8000}


def test_an_unlisted_model_that_never_ends_is_cut_off(api, fake, user):
    Allowance.objects.create(user=user, tokens=1_100_000)
    fake.script(Reply(["字" * 70_000, "more"], pause_after=1))
    [reply] = send(api).json()["replies"]
    assert (fake.requests[0].max_tokens, reply["finish_reason"]) == (None, "length")
    assert "cut at 68,749 tokens" in reply["notices"][0]


def test_stopping_before_the_first_token_counts_the_input(api, fake, user):
    fake.script(silent := Reply("Never.", pause_after=0), Reply(status=400))
    _, reply = api.send(api.create(), None, "word" * 500, wait=False, model=PRICED)
    eventually(silent.paused.is_set)
    api.ok("POST", f"/turns/{reply['id']}/stop")
    usage = api.finished(reply)["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], usage["estimated"]) == (504, 0, True)
    assert send(api).json()["replies"][0]["usage"]["input_tokens"] == 0
    assert (spent_by(user)[0], float(spent_by(user)[1])) == (504, 0.00126)


def test_a_call_that_is_lost_with_its_server_still_counts(user):
    Allowance.objects.create(user=user, tokens=5000)
    [reply] = turns.send(user, create_conversation(user).id, None, [Text(text="word" * 500)]).replies
    reply_limits.grant_first_call(reply)
    checkpoint = dump_parts([Text(text="word" * 200)])
    Turn.objects.filter(pk=reply.id).update(stored_parts=checkpoint, lease_expires_at=timezone.now())
    replies.end_abandoned_replies([])
    assert (spent_by(user)[0], Reservation.objects.filter(user=user).count()) == (704, 0)


def test_a_spent_budget_does_not_advise_sending_less(api, user):
    api.chat("word " * 60)
    Allowance.objects.create(user=user, period="day", tokens=50)
    assert "is only 50 tokens in all. That is spent. It starts again on " in send(api).json()["detail"]


def test_a_refusal_tells_apart_amounts_within_a_cent(user):
    budget = Allowance.objects.create(user=user, dollars="0.02")
    with pytest.raises(TooMany, match=r"at least \$0\.0230, and .* is only \$0\.0200 in all"):
        check_room(user.pk, [standing_of(Allowance.objects.get(pk=budget.pk), user.pk)], 0, 0.023)


def test_a_refusal_names_its_real_cause(api, fake, user):
    budget = Allowance.objects.create(user=user, period="day", tokens=50)
    assert send(api).json()["detail"] == (
        "This needs at least 107 tokens, and your budget for the day is only 50 tokens in all. "
        "Send less, or ask an admin to raise it."
    )
    budget.tokens = 1000
    budget.save()
    fake.script(running := Reply("a b", pause_after=1))
    [reply] = send(api, wait=False).json()["replies"]
    eventually(running.paused.is_set)
    assert "1,000 tokens left, which replies under way are holding" in send(api).text
    assert page_of(user, "/settings/").select_one(".budget .spent").text.strip() == "0 of 1,000 tokens"
    running.resume()
    api.finished(reply)
    spend(user, 950)
    assert "has 47 tokens left. It starts again on" in send(api).text
