"""A model gets what the thread shows."""

from itertools import pairwise

from tests.walk.intent import shown_as_sent
from tests.walk.setups import conversations_setup
from tests.walk.views import facts_of
from tests.walk.words import PROMPT_KINDS


def _listed(sent):
    return " ".join(f"{role[0]}:{word}" for role, word in sent)


def _with_facts_sorted(sent):
    """Facts are a list in the system message, in no promised order."""
    return sorted(each for each in sent if each[0] == "system") + [
        each for each in sent if each[0] != "system"
    ]


def _fits(exchange, sent, optional):
    got = [each for each in exchange.sent if each[1] not in optional or each in sent]
    return _with_facts_sorted(got) == _with_facts_sorted(sent)


def _is_subsequence(words, of):
    remaining = iter(of)
    return all(word in remaining for word in words)


def requests_are_as_shown(outcome):
    if outcome.intent.replays:
        return
    asks, exchanges = outcome.intent.asks, outcome.exchanges
    if len(asks) != len(exchanges):
        yield "calls", f"the provider got {len(exchanges)} requests, not {len(asks)}"
        return
    unmatched = list(exchanges)
    for ask in sorted(asks, key=lambda ask: len(ask.models)):
        fitting = [each for each in unmatched if _fits(each, ask.sent, ask.optional)]
        called = [each for each in fitting if each.request.model in ask.models]
        if match := next((each for each in called if ask.setup in (None, each.setup)), None):
            unmatched.remove(match)
        elif called:
            yield "setup", f"the thread showed {ask.setup}, and the provider got {called[0].setup}"
        elif fitting:
            yield "model", f"{fitting[0].request.model} was called, and the page showed {ask.models}"
        else:
            got = " and ".join(_listed(each.sent) for each in unmatched)
            yield "words", f"the thread showed {_listed(ask.sent)}, and the provider got {got}"


def replies_are_shown(outcome):
    for each in outcome.exchanges if outcome.intent.asks and not outcome.intent.asks_elsewhere else []:
        if not set(each.written) <= set(outcome.now.words):
            yield "arrives", f"the tab does not show its reply, {each.word}: {outcome.now}"


def replay_of(exchange, replays):
    prompts = [word for role, word in exchange.sent if role == "user" and word.startswith(PROMPT_KINDS)]
    fitting = [each for each in replays if each.prompts is None or _is_subsequence(prompts, each.prompts)]
    return max(fitting, key=lambda each: exchange.request.model in each.models, default=None)


def replays_are_as_shown(outcome):
    replays = outcome.intent.replays
    for each in outcome.exchanges if replays else []:
        if not (replay := replay_of(each, replays)):
            yield "replays-its-branch", f"a replay of {replays[0].prompts} sent {_listed(each.sent)}"
        elif each.request.model not in replay.models:
            yield "model", f"a replay called {each.request.model}, and the page showed {replay.models}"
        for view in outcome.after.values():
            for index, turn in enumerate([] if view.has_columns else view.turns):
                if index and turn.is_reply and turn.words == [each.word]:
                    sent = shown_as_sent(view.turns[:index], answered=True)
                    if not _fits(each, sent, facts_of([turn])):
                        yield (
                            "words",
                            f"the thread shows {_listed(sent)}, and a replay sent {_listed(each.sent)}",
                        )


def replies_stand_under_their_setups(outcome):
    for name, view in outcome.after.items():
        if view.has_columns or view.is_gone:
            continue
        setup = conversations_setup(view.system_prompt, outcome.settings_of(view.conversation))
        for turn in view.turns:
            setup = setup.changed_by(turn.setup)
            for each in outcome.exchanges:
                if each.word in turn.words[-1:] and turn.is_reply and each.setup != setup:
                    yield (
                        "setup",
                        f"{name} shows {each.word} under {setup}, and it was asked with {each.setup}",
                    )


def a_continued_reply_is_one(outcome):
    for more, start in outcome.provider.joins.items():
        for each in outcome.exchanges:
            said = [text for role, text in each.request.messages if role == "assistant"]
            is_both = {("assistant", more), ("assistant", start)} <= set(each.sent)
            if is_both and not any(start + more in text for text in said):
                yield "join-sent", f"{start} and {more} were not sent as one: {said}"
        for name, view in outcome.after.items():
            for one, next_one in (pair for thread in view.threads for pair in pairwise(thread)):
                # A piece that will not be sent with the others is shown apart.
                if (
                    one.words[-1:] == [start]
                    and next_one.words[:1] == [more]
                    and one.is_sent == next_one.is_sent
                ):
                    yield "join-shown", f"{name} shows {start} and {more} as two replies: {view}"
            for turn in view.turns:
                if turn.is_reply and {start, more} <= set(turn.words) and start + more not in turn.text:
                    yield "join-shown", f"{name} puts something between {start} and {more}: {turn.text!r}"


def copied_words_are_dropped(outcome):
    for name, view in outcome.after.items():
        for turn in view.turns:
            if turn.is_reply and len(set(turn.words)) < len(turn.words):
                yield "join-shown", f"{name} shows a word twice in one reply: {turn.text!r}"
