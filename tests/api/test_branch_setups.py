"""A setup starts at a reply, and holds below it for that branch alone."""

import pytest

from tests.fake_provider import Reply

TERSE = {"system_prompt": "Be terse."}


def sent(fake, count=1):
    """The system prompt and temperature of the latest requests."""
    return [
        (next((text for role, text in each.messages if role == "system"), None), each.temperature)
        for each in fake.requests[-count:]
    ]


@pytest.fixture
def chat(api):
    """One exchange under the conversation's own setup, and one that changes the system prompt."""
    conversation, turns = api.chat("One", system_prompt="Be warm.", temperature=0.5)
    return conversation, [*turns, *api.send(conversation, turns[1], "Two", setup=TERSE)]


def test_a_change_holds_below_its_reply_and_on_no_other_branch(api, fake, chat):
    conversation, turns = chat
    assert [turn["setup"] for turn in turns] == [None, None, None, TERSE]
    api.send(conversation, turns[3], "Three")
    api.send(conversation, turns[1], "Aside")
    assert sent(fake, 3) == [("Be terse.", 0.5), ("Be terse.", 0.5), ("Be warm.", 0.5)]
    assert api.ok("GET", f"/conversations/{conversation}")["system_prompt"] == "Be warm."


def test_the_nearest_change_applies_field_by_field_and_else_the_conversations(api, fake, chat):
    conversation, turns = chat
    _, reply = api.send(conversation, turns[3], "Three", setup={"temperature": None})
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="New.", max_tokens=77)
    assert api.ok("GET", f"/turns/{reply['id']}/path")["setup"] == {
        "system_prompt": "Be terse.",
        "temperature": None,
        "max_tokens": 77,
        "reasoning_effort": None,
        "tools": [],
    }
    api.send(conversation, reply, "Four", setup={"reset": ["system_prompt"]})
    assert sent(fake, 2) == [("Be terse.", None), ("New.", None)]


def test_saying_a_setup_again_marks_no_change(api, chat):
    conversation, turns = chat
    _, reply = api.send(conversation, turns[3], "Three", setup=TERSE | {"reset": ["tools"]})
    assert reply["setup"] is None


def test_regenerating_the_reply_or_editing_its_prompt_keeps_it(api, fake, chat):
    _, turns = chat
    api.regenerate(turns[3], setup={"temperature": 1})
    api.edit(turns[2], "Deux")
    assert sent(fake, 2) == [("Be terse.", 1), ("Be terse.", 1)]


def test_an_edit_that_asks_for_no_reply_keeps_it_for_the_next(api, fake, chat):
    conversation, turns = chat
    prompt = api.ok("POST", f"/turns/{turns[2]['id']}/edit", text="Deux", reply=False)["turn"]
    api.regenerate(prompt)
    reply = api.ok("POST", f"/turns/{turns[3]['id']}/edit", text="In my words.")["turn"]
    api.send(conversation, reply, "Three")
    assert sent(fake, 2) == [("Be terse.", 0.5)] * 2


def test_send_to_all_gives_each_branch_its_own(api, fake, chat):
    conversation, turns = chat
    _, other = api.send(conversation, turns[1], "Aside")
    parents = [turns[3]["id"], other["id"]]
    api.ok("POST", f"/conversations/{conversation}/advance", parents=parents, text="Both")
    assert sorted(sent(fake, 2)) == [("Be terse.", 0.5), ("Be warm.", 0.5)]


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        (None, [("Be warm.", 0.5), ("Be terse.", 0.5)]),
        ({"temperature": 1}, [("Be warm.", 1), ("Be terse.", 1)]),
        ({"system_prompt": "Rhyme."}, [("Rhyme.", 0.5), ("Rhyme.", 0.5)]),
    ],
)
def test_a_replay_changes_where_its_original_did_except_in_its_own_fields(api, fake, chat, setup, expected):
    api.ok("POST", f"/turns/{chat[1][3]['id']}/replay", onto=None, setup=setup)
    assert sent(fake, 2) == expected


def test_a_replay_that_is_resumed_keeps_its_setup(api, fake, chat):
    fake.script(Reply(status=400))
    halted = api.ok("POST", f"/turns/{chat[1][3]['id']}/replay", onto=None, setup={"temperature": 1})
    assert halted["status"] == "halted"
    api.ok("POST", f"/replays/{halted['id']}/resume")
    assert sent(fake, 2) == [("Be warm.", 1), ("Be terse.", 1)]


def test_a_split_keeps_it_after_its_source_is_erased(api, fake, chat):
    conversation, turns = chat
    split = api.ok("POST", f"/turns/{turns[3]['id']}/split")
    api.http.delete(f"/conversations/{conversation}").raise_for_status()
    api.http.delete("/trash").raise_for_status()
    api.send(split["id"], api.turns(split["id"])[-1], "Three")
    assert sent(fake) == [("Be terse.", 0.5)]


def test_the_options_of_a_thread_hold_for_one_call_over_the_branchs(api, fake, chat):
    conversation, turns = chat
    [reply] = api.ok(
        "POST",
        "/threads",
        conversation=conversation,
        parent=turns[3]["id"],
        turns=[{"role": "user", "parts": [{"type": "text", "text": "Three"}]}],
        temperature=2,
    )["replies"]
    api.send(conversation, reply, "Four")
    assert sent(fake, 2) == [("Be terse.", 2), ("Be terse.", 0.5)]


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"temperature": 3}, "temperature"),
        ({"tools": ["nothing"]}, "no tool named 'nothing'"),
        ({"colour": "red"}, "colour"),
        ({"system_prompt": "a\0b"}, "NUL"),
        ({"temperature": 1, "reset": ["temperature"]}, "both given and reset"),
    ],
)
def test_a_bad_setup_is_refused_and_adds_nothing(api, chat, setup, cause):
    conversation, turns = chat
    body = {"parent": turns[3]["id"], "text": "Three", "setup": setup}
    refusal = api.http.post(f"/conversations/{conversation}/turns", json=body)
    assert (refusal.is_client_error, cause in refusal.text) == (True, True)
    assert len(api.turns(conversation)) == 4


def test_an_edited_prompt_keeps_a_change_that_starts_on_a_later_piece_of_its_reply(api, fake):
    _, turns = api.chat("One")
    api.regenerate(api.ok("POST", f"/turns/{turns[1]['id']}/continue")["replies"][0], setup=TERSE)
    api.edit(turns[0], "Uno")
    assert sent(fake) == [("Be terse.", None)]


def test_a_replay_from_the_top_keeps_a_change_that_starts_on_a_greeting(api, fake):
    hello = {"role": "assistant", "parts": [{"type": "text", "text": "Hello"}]}
    greeting = api.ok("POST", "/threads", turns=[hello], reply=False, parent=None, setup=TERSE)["turn"]
    _, reply = api.send(greeting["conversation_id"], greeting, "One")
    api.ok("POST", f"/turns/{reply['id']}/replay", onto=None)
    assert sent(fake, 2) == [("Be terse.", None)] * 2


@pytest.mark.parametrize("setup", [{}, {"system_prompt": "Rhyme."}])
def test_an_edit_that_is_replayed_marks_only_what_its_reply_was_sent(api, chat, setup):
    _, turns = chat
    body = {"text": "Dos", "last": turns[3]["id"], "setup": setup}
    last = api.ok("POST", f"/turns/{turns[2]['id']}/edit-and-replay", **body)["turns"][-1]
    marks = [turn["setup"] for turn in api.ok("GET", f"/turns/{last['id']}/path")["turns"]]
    assert marks == [None, None, None, setup or TERSE]
