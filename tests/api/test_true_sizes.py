"""The provider counts a token for each word, so a list of digits is twice what is estimated."""

import pytest

from conversations.core.errors import FailureKind, ProviderError
from conversations.providers.too_long import stated_in
from tests.api.test_context import all_text, is_summary, messages_of
from tests.fake_provider import Call, Reply

WITH_NUMBERS = "request ({count} tokens) exceeds the available context size ({window} tokens)"
WITHOUT = "the input length exceeds the context length"


def digits(name, count):
    return f"<{name}>" + " 7" * (count - 1)


def limit(fake, window, words=WITH_NUMBERS, answer=lambda request: Reply("Noted.")):
    """Returns the list that will have the requests that were refused."""
    refused = []

    def respond(request):
        if request.input_tokens > window:
            refused.append(request)
            return Reply(status=400, message=words.format(count=request.input_tokens, window=window))
        return Reply("In short.") if is_summary(request) else answer(request)

    fake.respond = respond
    return refused


def test_the_last_count_decides_when_the_context_is_full(api, fake):
    limit(fake, 10_000)
    _, turns = api.chat(digits(0, 900), digits(1, 400), context_budget=1000, overflow="keep_last")
    assert all_text(fake.requests[-1]) == digits(1, 400)
    assert turns[-1]["status"] == "complete"


def test_turns_that_were_cut_do_not_seem_to_fit_again(api, fake):
    limit(fake, 10_000)
    api.chat(digits(0, 900), digits(1, 400), "Short", "Shorter", context_budget=1000, overflow="keep_last")
    assert [request.messages[0][1][:3] for request in fake.requests] == ["<0>", "<1>", "<1>", "<1>"]


def test_a_count_below_the_estimate_makes_room(api, fake):
    limit(fake, 10_000)
    api.chat("elephant " * 400, "elephant " * 200, context_budget=1000, overflow="refuse")
    assert fake.requests[-1].input_tokens == 601


def test_another_models_count_is_not_used(api, fake):
    limit(fake, 10_000)
    conversation, turns = api.chat(digits(0, 900), context_budget=1000, overflow="keep_last")
    api.send(conversation, turns[-1], digits(1, 400), model="openai/model-b")
    assert len(fake.requests[-1].messages) == 3


@pytest.mark.parametrize("words", [WITH_NUMBERS, WITHOUT])
@pytest.mark.parametrize("overflow", ["summarise", "keep_last"])
def test_too_long_applies_the_conversations_choice_and_asks_again(api, fake, words, overflow):
    refused = limit(fake, 1000, words)
    conversation, turns = api.chat(*(digits(n, 200) for n in range(5)), overflow=overflow)
    reply, sent = turns[-1], fake.requests[-1]
    assert (reply["status"], reply["text"], len(reply["cycles"])) == ("complete", "Noted.", 1)
    assert "found this branch too long" in reply["notices"][0]
    assert "<0>" not in all_text(sent)
    assert ("In short." in all_text(sent)) == (overflow == "summarise")
    assert messages_of(api.request_of(reply)) == sent.messages

    # A window that was named holds for the rest of the branch. A guess is tried higher now and then.
    refused.clear()
    for number in range(5, 12):
        turns += api.send(conversation, turns[-1], digits(number, 200))
    assert {turn["status"] for turn in turns} == {"complete"}
    assert sum(not is_summary(request) for request in refused) <= (0 if words == WITH_NUMBERS else 2)


def test_a_guessed_window_refuses_no_message(api, fake):
    limit(fake, 1000, WITHOUT)
    conversation, turns = api.chat(digits(0, 600), digits(1, 600))
    assert api.send(conversation, turns[-1], "elephant " * 900)[-1]["status"] == "complete"


def test_an_output_limit_that_does_not_fit_is_lowered_and_no_turn_is_cut(api, fake):
    def respond(request):
        if request.input_tokens + request.max_tokens <= 8192:
            return Reply("Noted.")
        asked = f"({request.input_tokens} in the messages, {request.max_tokens} in the completion)"
        return Reply(status=400, message=f"This model's maximum context length is 8192 tokens {asked}.")

    fake.respond = respond
    _, turns = api.chat(digits(0, 100), digits(1, 999), max_tokens=8000)
    assert (fake.requests[-1].input_tokens, fake.requests[-1].max_tokens) == (1100, 7092)
    assert turns[-1]["notices"] == [
        "The output limit was lowered to 7,092 tokens, to fit the model's window."
    ]
    assert api.request_of(turns[-1])["settings"]["max_tokens"] == 7092


def test_a_count_swollen_by_the_models_own_searches_does_not_block_the_branch(api, fake):
    def respond(request):
        if len(fake.requests) == 1:
            request.tool_results.append("found " * 7000)
        return Reply("Noted.")

    fake.respond = respond
    _, turns = api.chat("Search", "Thanks", system_prompt="Be good. " * 100, context_budget=6000)
    assert turns[-1]["status"] == "complete"


def test_a_server_that_is_full_for_a_moment_loses_no_turn(api, fake):
    conversation, turns = api.chat(digits(0, 600))
    fake.script(Reply(status=500, message="Context size has been exceeded."))
    reply = api.send(conversation, turns[-1], "Next")[-1]
    assert (reply["status"], reply["notices"], len(fake.requests[-1].messages)) == ("complete", [], 3)


def test_a_conversation_that_refuses_loses_no_turn(api, fake):
    limit(fake, 300)
    _, turns = api.chat(digits(0, 200), digits(1, 200), overflow="refuse")
    assert (turns[-1]["status"], len(fake.requests)) == ("failed", 2)
    assert "too long" in turns[-1]["error"]


def test_a_message_too_long_by_itself_fails_in_the_providers_words(api, fake):
    limit(fake, 300)
    _, turns = api.chat("Hello", digits(1, 400))
    assert turns[-1]["status"] == "failed"
    assert "exceeds the available context size" in turns[-1]["error"]


def test_a_summariser_that_is_refused_reads_smaller_pieces(api, fake):
    refused = limit(fake, 1000, WITHOUT)
    _, turns = api.chat(digits(0, 995), digits(1, 300))
    assert any(map(is_summary, refused))
    assert "In short." in all_text(fake.requests[-1])
    assert len(turns[-1]["notices"]) == 1


def test_too_long_after_a_tool_keeps_the_record_of_each_call(api, fake):
    def answer(request):
        if request.last_user_text != "Add" or request.tool_results:
            return Reply("Noted.")
        return Reply(digits("plan", 300), calls=[Call("calculator", {"expression": "6*7"})])

    limit(fake, 1000, answer=answer)
    _, turns = api.chat(digits(0, 400), digits(1, 400), "Add", tools=["calculator"])
    reply, first, last = turns[-1], fake.requests[2], fake.requests[-1]
    assert (reply["status"], len(reply["cycles"]), last.tool_results) == ("complete", 2, ["42"])
    assert "<0>" in all_text(first)
    assert "<0>" not in all_text(last)
    split = api.ok("POST", f"/turns/{reply['id']}/split")
    for each in (reply, api.turns(split["id"])[-1]):
        assert messages_of(api.request_of(each, "?cycle=1")) == first.messages
        assert messages_of(api.request_of(each, "?cycle=2"))[0] == last.messages[0]


def test_a_server_that_drops_words_silently_is_reported(api, fake):
    def respond(request):
        del request.messages[:-1]
        return Reply("Noted.")

    fake.respond = respond
    _, turns = api.chat(digits(0, 600), "What did I say?")
    assert turns[1]["notices"] == []
    assert "counted 4 tokens for 605 words" in turns[3]["notices"][0]


def test_the_count_of_a_request_that_was_partly_dropped_is_not_believed(api, fake):
    def respond(request):
        request.messages[-1] = ("user", "word " * 300)
        return Reply("Noted.")

    fake.respond = respond
    api.chat("word " * 700, "word " * 300, context_budget=1000, overflow="keep_last")
    assert len(fake.requests[-1].messages) == 1


@pytest.mark.parametrize(
    ("said", "window", "count"),
    [
        ("request (1410 tokens) exceeds the available context size (1024 tokens), try", 1024, 1410),
        (
            "maximum context length is 8192 tokens. However, your messages resulted in 9,001 tokens",
            8192,
            9001,
        ),
        ("context length is 4096 tokens. However, you requested 5000 (4500 in the messages, 500", 4096, 4500),
        ("prompt is too long: 210000 tokens > 200000 maximum", 200_000, 210_000),
        (
            "input token count (1200000) exceeds the maximum number of tokens allowed (1048576)",
            2**20,
            1_200_000,
        ),
        (
            "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
            32768,
            40_000,
        ),
        (WITHOUT, None, None),
    ],
)
def test_the_numbers_in_a_refusal(said, window, count):
    assert stated_in(ProviderError(FailureKind.CONTEXT_TOO_LONG, said)) == (window, count)
