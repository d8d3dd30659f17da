"""Regenerate with an instruction."""

import pytest

from conversations.context.history import CONTINUE
from conversations.context.rework import FOLLOW, WRITE_AGAIN
from tests.fake_provider import Call, Reply
from tests.support.replies import WHOLE, articles, carry_on, continued

SHORTER = ("user", f"{WRITE_AGAIN}\n\nshorter")


def shown_as_sent(api, reply, query=""):
    return [(message["role"], message["content"]) for message in api.request_of(reply, query)["messages"]]


def test_it_goes_once_with_the_whole_reply_and_outlives_that_reply(api, fake, user):
    conversation, prompt, first, second = continued(api, fake)
    fake.script(Reply("Brief."))
    take = api.regenerate(second, instruction=" shorter\n")
    asked = [("user", "Write it"), ("assistant", WHOLE), SHORTER]
    assert fake.requests[-1].messages == asked
    assert (take["parent"], take["instruction"]) == (prompt["id"], "shorter")
    assert articles(user, take["url"])[-1].select_one(".turn__instruction q").text == "shorter"

    _, later = api.send(conversation, take, "Thanks")
    assert fake.requests[-1].messages == [("user", "Write it"), ("assistant", "Brief."), ("user", "Thanks")]
    assert api.regenerate(take)["instruction"] is None
    assert fake.requests[-1].messages == [("user", "Write it")]

    api.ok("DELETE", f"/turns/{first['id']}")
    assert api.http.delete("/trash").is_success
    copy = api.ok("POST", f"/turns/{later['id']}/split")["turns"][1]
    assert shown_as_sent(api, take) == shown_as_sent(api, copy) == asked


def test_it_holds_through_tools_retry_and_continue(api, fake):
    _, (_, old) = api.chat("Sum", tools=["calculator"])
    asked = [("user", "Sum"), ("assistant", old["text"]), SHORTER]
    fake.script(Reply(status=400))
    failed = api.regenerate(old, instruction="shorter")
    assert failed["status"] == "failed"

    fake.script(Reply(calls=[Call("calculator", {"expression": "1+1"})]), Reply("It is", finish="length"))
    take = api.regenerate(failed)
    assert [request.messages for request in fake.requests[-2:]] == [asked, asked]
    assert carry_on(api, take)["instruction"] is None
    assert fake.requests[-1].messages == [*asked, ("assistant", "It is"), ("user", CONTINUE)]
    carry_on(api, take, at=2)
    assert fake.requests[-1].messages[:4] == [*asked, ("assistant", "It")]

    api.regenerate(failed, instruction="in verse")
    assert fake.requests[-1].messages == [*asked[:2], ("user", f"{WRITE_AGAIN}\n\nin verse")]
    assert api.regenerate(failed, instruction="")["instruction"] is None


def test_with_no_reply_to_be_about_it_follows_the_prompt(api, fake):
    _, (prompt, _) = api.chat("Name a tree.")
    api.regenerate(prompt, instruction="in Latin")
    assert fake.requests[-1].messages == [("user", f"Name a tree.\n\n{FOLLOW}\n\nin Latin")]


def test_it_counts_in_the_budget_and_survives_a_refit(api, fake):
    fake.script(Reply("old " * 100), Reply("Short."), Reply("word " * 200))
    options = {"context_budget": 390, "overflow": "keep_last", "keep_last": 9}
    _, (*_, last) = api.chat("One", "Two", "Three", **options)
    assert fake.requests[-1].messages[0] == ("user", "One")
    fake.script(Reply(status=400, message="The prompt is too long."))
    take = api.regenerate(last, instruction="shorter " * 20)
    refused, fitted = fake.requests[-2:]
    assert (refused.messages[0], fitted.messages[0]) == (("user", "Two"), ("user", "Three"))
    assert fitted.messages[1:] == refused.messages[-2:] == shown_as_sent(api, take)[1:]


@pytest.mark.parametrize(
    ("instruction", "status", "words"),
    [
        ("x" * 2001, 422, "the limit is 2,000"),
        ("a\0b", 422, "NUL"),
        ("long " * 300, 413, "An instruction is"),
    ],
    ids=["too long", "unstorable", "past the budget"],
)
def test_a_bad_one_adds_nothing(api, instruction, status, words):
    conversation, (_, reply) = api.chat("Hello", context_budget=200)
    answer = api.http.post(f"/turns/{reply['id']}/regenerate", json={"instruction": instruction})
    assert (answer.status_code, len(api.turns(conversation))) == (status, 2)
    assert words in answer.text
