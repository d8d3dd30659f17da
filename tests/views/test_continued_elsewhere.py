"""A reply that one branch answers as it stands, and another continues."""

from types import SimpleNamespace

import pytest

from tests.fake_provider import Reply
from tests.support.replies import REST, START, carry_on


@pytest.fixture
def parted(api, fake):
    fake.script(Reply(START, finish="length"), Reply("Yes."), Reply(REST))
    conversation, (prompt, reply) = api.chat("Write it")
    _, end = api.send(conversation, reply, "Enough")
    return SimpleNamespace(
        prompt=prompt, reply=reply, end=end, rest=carry_on(api, reply, model="anthropic/model-b")
    )


def test_a_quote_has_only_the_words_of_its_branch(api, tab, parted):
    _, other = api.edit(parted.prompt, "Something else")
    quoted = tab.ask("POST", f"/turns/{other['id']}/quote/", quoted=parted.reply["id"])
    assert quoted.text == f"**Assistant**\n\n{START}"


@pytest.mark.parametrize(("shown", "dialect"), [("end", "openai"), ("rest", "anthropic")])
def test_regenerate_asks_the_model_of_the_piece_that_is_shown(api, fake, tab, parted, shown, dialect):
    tab.open(getattr(parted, shown)["url"]).post(f"/turns/{parted.reply['id']}/regenerate/")
    api.finished({"id": tab.ends[0]})
    assert (fake.requests[-1].dialect, fake.requests[-1].messages) == (dialect, [("user", "Write it")])
