"""A branch as one text, in the API and on its page."""

import re

import pytest

from conversations.presenters import branch_text
from tests.fake_provider import Call, Reply
from tests.support.people import client_for
from tests.support.trees import chain, store_tree


def test_it_has_the_whole_replies_that_an_export_without_prompts_has(api, fake, user):
    fake.script(
        Reply("Let me add.", reasoning="Zqthought", calls=[Call("calculator", {"expression": "1+1"})]),
        Reply("It is **two**, and ta", finish="length"),
        Reply("ll."),
        Reply("```py\nx = <b>", ending="error_event"),
        Reply("The end."),
    )
    conversation, turns = api.chat("Zqprompt", tools=["calculator"])
    [rest] = api.ok("POST", f"/turns/{turns[1]['id']}/continue")["replies"]
    _, failed = api.send(conversation, rest, "Zqprompt")
    [note] = api.send(conversation, failed, "Zqnote", role="note")
    _, end = api.send(conversation, note, "Zqprompt")

    text = api.ok("GET", f"/turns/{end['id']}/text")
    assert text["text"] == "Let me add.\n\nIt is **two**, and tall.\n\n```py\nx = <b>\n```\n\nThe end."
    assert [(each["turn_id"], each["words"], each["remarks"]) for each in text["passages"]] == [
        (rest["id"], 8, []),
        (failed["id"], 3, ["This reply failed."]),
        (end["id"], 2, []),
    ]
    exported = api.http.get(f"/turns/{end['id']}/export?format=markdown&replies_only=true").text
    assert re.findall(r"\w+", exported.replace("This reply failed", ""))[1:] == re.findall(
        r"\w+", text["text"]
    )

    page = client_for(user).get(f"/turns/{end['id']}/read/").text.partition("</h1>")[2]
    assert all(words in page for words in ("13 words in 3 replies", "1 note,", "This reply failed.", "&lt;"))
    assert not re.search("Zq|calculator|<b>", page)


@pytest.mark.parametrize(
    ("text", "words"),
    [("# It's a well-kept\u2014old\u2014oak\n\n- yes | no\n\n---", 7), ("木を切る。 Done", 5)],
)
def test_words_are_counted_without_the_marks(user, text, words):
    _, stored = store_tree(user, chain(2), ["A prompt", text])
    assert branch_text.text_through(stored[-1].id).words == words


def test_a_long_text_is_in_parts_that_miss_nothing(user):
    _, stored = store_tree(user, chain(900))
    client, address, query, found = client_for(user), f"/turns/{stored[-1].id}/read/", [""], []
    while query:
        page = client.get(address + query[0]).text
        assert "900 words in 450 replies" in page
        found += re.findall(r">(Turn \d+)<", page)
        query = re.findall(r'href="([^"]+)" rel="next"', page)
    assert found == [turn.text for turn in stored[1::2]]
    assert client.get(f"/turns/{stored[-1].id}/text/").text == "\n\n".join(found)
    assert "no replies yet" in client.get(f"/turns/{stored[0].id}/read/?at=-5").text
