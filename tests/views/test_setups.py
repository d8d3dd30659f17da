"""The dialogs that change a branch's setup, and the pages that say which one is in force."""

import html
import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.core.setup import Setup
from conversations.core.setup_change import Change
from conversations.presenters.setup_marks import SetupMark
from tests.support.people import browser_like_client, client_for

TERSE = {"system_prompt": "Be terse."}
ALIKE = "You are a careful assistant for a shop."


@pytest.fixture
def page(user):
    return client_for(user)


@pytest.fixture
def chat(api):
    """Three exchanges, of which the second changes the system prompt."""
    conversation, turns = api.chat("One", system_prompt="Be warm.", temperature=0.5)
    turns += api.send(conversation, turns[1], "Two", setup=TERSE)
    return conversation, [*turns, *api.send(conversation, turns[3], "Three")]


def at(conversation, end):
    return {"HX-Request": "true", "Coppice-Place": f"conversation={conversation}&shown={end['id']}"}


def attribute(response, before):
    assert response.status_code == 200, response.text
    return html.unescape(re.search(f'{before}="([^"]*)"', response.text)[1])


def fields_in(dialog, **changed):
    """As the dialog at the end of `chat` posts them."""
    return {"seen": attribute(dialog, 'name="seen" value'), **TERSE, "temperature": "0.5"} | changed


@pytest.mark.parametrize(
    ("change", "summary"),
    [
        ({"system_prompt": f"{ALIKE} Be brief."}, "system prompt “…Be brief.”"),
        ({"system_prompt": "", "temperature": None}, "no system prompt, default temperature"),
        ({"max_tokens": 2000, "tools": ("b",)}, "output limit 2,000, with b, without a"),
        ({"tools": (), "reset": ("temperature",)}, "the conversation’s temperature, no tools"),
    ],
)
def test_a_mark_says_what_changes(change, summary):
    base = Setup(system_prompt=ALIKE, temperature=1, tools=("a",))
    assert SetupMark.of(Change(**change), base).summary == summary


def test_a_pending_change_has_only_what_is_news(page, chat):
    conversation, turns = chat
    draft = {"parent": turns[-1]["id"], "setup": '{"max_tokens": 9}'}
    dialog = page.post(f"/c/{conversation}/setup/", draft)

    def pending(**changed):
        fields = fields_in(dialog, **{"max_tokens": "9"} | changed)
        return json.loads(
            attribute(page.post(f"/c/{conversation}/setup/pending/", draft | fields), "data-change") or "{}"
        )

    assert pending(temperature="") == {"max_tokens": 9, "temperature": None}
    assert pending(max_tokens="") == {}
    assert pending(system_prompt="Be warm.") == {"max_tokens": 9, "reset": ["system_prompt"]}
    assert pending(reset="system_prompt") == {"max_tokens": 9, "reset": ["system_prompt"]}


def test_a_bad_or_empty_change_is_refused_and_adds_nothing(page, api, chat):
    conversation, turns = chat
    address, headers = f"/turns/{turns[3]['id']}/setup/", at(conversation, turns[-1])
    dialog = page.get(address, headers=headers)
    for changed, cause in [
        ({}, "Nothing in the setup has changed"),
        ({"temperature": "3"}, "“temperature” is not valid"),
        ({"tools": "nope"}, "no tool named 'nope'"),
        ({"seen": "["}, "form is damaged"),
        ({"temperature": "1", "replay": "on", "last": turns[1]["id"]}, "does not pass through"),
    ]:
        assert cause in page.post(address, fields_in(dialog, **changed), headers=headers).json()["detail"]
    message = {"conversation": conversation, "parent": turns[-1]["id"], "text": "x", "setup": '{"reset": 1}'}
    assert "“reset” is not valid" in page.post("/send/", message, headers=headers).json()["detail"]
    assert len(api.turns(conversation)) == 6


def test_an_edit_keeps_the_setup_that_its_tab_showed_even_if_that_reply_is_pruned(server, user, api, chat):
    conversation, turns = chat
    api.regenerate(turns[3], setup={"system_prompt": "Another take's."})
    api.ok("DELETE", f"/turns/{turns[3]['id']}")
    client = browser_like_client(server, user)
    client.post(f"/turns/{turns[2]['id']}/edit/", data={"text": "Deux"}, headers=at(conversation, turns[-1]))
    assert api.turns(conversation)[-1]["setup"] == TERSE


def test_a_replay_says_which_setup_it_uses_and_takes_another(page, api, chat):
    conversation, turns = chat
    headers = at(conversation, turns[-1])
    assert (
        "changes where the original’s did, 1 time."
        in page.get(f"/turns/{turns[0]['id']}/replay-from/", headers=headers).text
    )
    dialog = page.get(f"/turns/{turns[2]['id']}/replay-from/", headers=headers)
    assert "uses the branch’s own setup: system prompt “Be terse.”" in dialog.text
    fields = fields_in(dialog, max_tokens="1", turns=turns[-1]["id"], fork="True")
    assert " and 2 out." in page.post(f"/turns/{turns[2]['id']}/estimate/", fields).text


def test_what_reads_a_setup_reads_the_branchs(page, api, user, chat):
    conversation, turns = chat
    end, headers = turns[-1], at(conversation, turns[-1])
    _, aside = api.send(conversation, turns[1], "Aside")
    assert "Be terse.</textarea>" in page.get(f"/?like={conversation}&at={end['id']}").text
    assert (
        "Set on this branch: system prompt from turn 4 on." in page.get(f"/turns/{end['id']}/request/").text
    )
    assert "Set on this branch" not in page.get(f"/turns/{aside['id']}/request/").text
    assert (
        "<del>warm</del><ins>terse</ins>"
        in page.get(f"/c/{conversation}/difference/?turns={aside['id']},{end['id']}").text
    )
    settings = f"/c/{conversation}/settings/"
    assert "has its own system prompt, which will go on" in page.get(settings, headers=headers).text
    assert "has its own" not in page.get(settings, headers=at(conversation, aside)).text
    page.post(settings, {"preset_name": "Mine", "preset_from": end["id"]})
    assert user.presets.get().setup == Setup(**TERSE, temperature=0.5)


def test_marks_take_no_query_each_and_know_the_changes_above_their_window(page, api, chat):
    conversation, turns = chat

    def queries_to_open(end):
        with CaptureQueriesContext(connection) as queries:
            page.get(end["url"])
        return sum("setupchange" in query["sql"] for query in queries)

    for number in range(3):
        turns += api.send(conversation, turns[-1], "More", setup={"system_prompt": f"Be {number}."})
    assert queries_to_open(turns[-1]) == 1
    window = page.get(f"/turns/{turns[-1]['id']}/window/?start=6&stop=8").text
    assert "<del>terse</del><ins>0</ins>" in window
