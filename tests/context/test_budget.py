import random

import pytest

from conversations.context.budget import Entry, KnownSummary, budget_for, plan_context
from conversations.context.summaries import portions
from conversations.core.options import Options
from conversations.core.requests import Capabilities
from conversations.core.tokens import text_tokens


def exchanges(count):
    return [*[Entry("user", 10), Entry("assistant", 10)] * count, Entry("user", 10)]


def test_the_window_leaves_room_for_the_reply_and_a_smaller_budget_wins():
    model = Capabilities(dialect="openai", origin="x", window=8000)
    assert budget_for(model, Options()) == 6000
    assert budget_for(model, Options(max_tokens=500, context_budget=9000)) == 7500
    assert budget_for(model, Options(context_budget=100)) == 100
    assert budget_for(model.model_copy(update={"window": None}), Options()) is None


def test_keeping_the_last_turns_applies_only_past_the_budget_and_keeps_whole_exchanges():
    options = Options(overflow="keep_last", keep_last=4)
    assert plan_context(exchanges(5), 0, 110, options).selection.cut == 0
    assert plan_context(exchanges(5), 0, 109, options).selection.cut == 8


def test_a_continued_reply_is_one_of_the_turns_kept():
    path = [*exchanges(4), *[Entry("assistant", 5)] * 3, Entry("user", 10)]
    plan = plan_context(path, 0, 100, Options(overflow="keep_last", keep_last=3))
    assert (plan.selection.cut, plan.notice) == (8, "")


def test_a_summary_is_reused_while_it_fits_and_then_carried_on():
    older, edited = KnownSummary(1, 10, 20, []), KnownSummary(2, 10, 30, [])
    reused = plan_context(exchanges(10), 0, 200, Options(), [older, edited])
    assert (reused.summary, reused.needs_summary, reused.tokens) == (edited, False, 140)
    renewed = plan_context(exchanges(20), 0, 200, Options(), [older, edited])
    assert (renewed.summary, renewed.needs_summary, renewed.selection.cut) == (edited, True, 34)


@pytest.mark.parametrize(
    ("size", "has_summary", "cut", "keeps_summary", "notice"),
    [
        (165, True, 20, True, "There was no room to send or summarise 10 turns after the summary."),
        (175, True, 18, False, "There was no room to send the summary, or 18 turns before this message."),
        (175, False, 18, False, "There was no room to send or summarise 18 turns before this message."),
    ],
)
def test_a_large_message_keeps_what_it_can_and_says_what_went(size, has_summary, cut, keeps_summary, notice):
    path = [*exchanges(10)[:-1], Entry("user", size)]
    plan = plan_context(path, 0, 200, Options(), [KnownSummary(1, 10, 30, [])] * has_summary)
    assert (plan.selection.cut, bool(plan.summary), plan.notice) == (cut, keeps_summary, notice)
    assert (plan.fits, plan.needs_summary) == (True, False)


def test_keeping_fewer_turns_than_were_asked_for_is_said():
    options = Options(overflow="keep_last", keep_last=6)
    assert plan_context(exchanges(5), 0, 50, options).notice == ""
    assert plan_context(exchanges(5), 0, 49, options).notice.startswith("Fewer than the last 6 turns")
    assert plan_context(exchanges(2), 0, 49, options).notice.startswith("Fewer than the last 6 turns")


def test_a_summary_that_holds_a_turn_since_left_out_is_not_used():
    path = exchanges(12)
    path[3] = path[3]._replace(left_out=True)
    assert plan_context(path, 0, 200, Options(), [KnownSummary(1, 10, 20, [])]).summary is None


@pytest.mark.parametrize("overflow", ["summarise", "keep_last"])
def test_whenever_a_plan_can_fit_it_does_and_pins_and_the_last_exchange_stay(overflow):
    for seed in range(300):
        chance = random.Random(seed)
        marks = [{}, {}, {}, {}, {}, {}, {"pinned": True}, {"left_out": True}]
        path = [
            Entry(
                chance.choice(["user", "assistant", "assistant", "note"]),
                chance.randrange(60),
                **chance.choice(marks),
            )
            for _ in range(chance.randrange(40))
        ] + [Entry("assistant", 5), Entry("user", 5)]
        budget = chance.randrange(30, 900)
        plan = plan_context(path, 20, budget, Options(overflow=overflow))
        cut, sent = plan.selection.cut, [e for depth, e in enumerate(path) if plan.selection.includes(depth)]
        assert plan.fits == (25 + sum(entry.tokens for entry in path if entry.pinned) <= budget)
        assert 20 + sum(entry.tokens for entry in sent) <= plan.tokens
        assert sum(entry.pinned for entry in sent) == sum(entry.pinned for entry in path)
        assert not any(entry.left_out for entry in sent)
        assert cut == 0 or (path[cut - 1].role == "assistant" != path[cut].role)


def test_portions_lose_nothing_in_any_script():
    text = "plain words " * 50 + "日本語" * 70
    pieces = list(portions(text, 40))
    assert "".join(pieces) == text
    assert max(map(text_tokens, pieces)) == 40
