"""Editing, regenerating, continuing, replaying and reading from a script."""

import pytest

from coppice import ReplyFailed, RequestRefused, Thread
from tests.fake_provider import Call, Reply

TERSE = {"system_prompt": "Be terse."}


@pytest.fixture
def thread(client):
    thread = client.new_thread(system_prompt="Be warm.")
    for prompt in ("One", "Two"):
        client.generate(thread, prompt)
    return thread


def texts(thread):
    return [message.text for message in thread]


def system_prompts(fake, count):
    return [request.messages[0][1] for request in fake.requests[-count:]]


def test_a_setup_holds_for_the_branch_whichever_way_it_is_given(client, fake, thread):
    assert client.regenerate(thread, setup=TERSE).response.setup == TERSE
    edited = client.edit(thread[2], "Dos", setup=TERSE)
    replayed = client.replay(thread, setup=TERSE)
    assert (texts(edited)[2:], texts(replayed)) == (["Dos", "Answer to: Dos"], texts(thread))
    client.generate(edited, "On")
    client.generate(replayed, "On")
    assert system_prompts(fake, 6) == ["Be terse."] * 6
    client.generate(thread, "Three")
    client.generate(thread, "Four", setup=TERSE)
    client.generate(thread, "Five", system_prompt="This once.")
    client.generate(thread, "Six")
    assert system_prompts(fake, 4) == ["Be warm.", "Be terse.", "This once.", "Be terse."]


def test_a_history_that_is_stored_in_batches_has_its_setup_on_the_reply_alone(client):
    result = client.generate(["Words"] * 201, setup=TERSE)
    stored = client.open_thread(result.response.conversation_id)
    assert [index for index, message in enumerate(stored) if message.setup] == [201]


def test_a_corrected_thread_goes_on_and_the_old_one_is_as_it_was(client, fake, thread):
    corrected = client.edit(thread[1], "First.", keep_through=thread)
    assert (len(fake.requests), thread[1].text) == (2, "Answer to: One")
    client.generate(corrected, "Three")
    text = client.read(corrected)
    assert (str(text), text.words) == ("First.\n\nAnswer to: Two\n\nAnswer to: Three", 7)
    assert [passage.turn_id for passage in text.passages] == [
        each.id for each in corrected.filter("assistant")
    ]
    assert texts(client.edit(thread[1].id, "Alone.")) == ["One", "Alone."]


def test_a_rewritten_reply_keeps_what_followed(client, fake, thread):
    fake.script(Reply("Brief."))
    story = client.keep_following(client.regenerate(thread[1], instruction="Shorter"))
    assert texts(story) == ["One", "Brief.", "Two", "Answer to: Two"]


def test_an_instruction_and_an_offset_reach_the_server(client, fake, thread):
    fake.script(Reply("Short one."), Reply(" two."))
    shorter = client.regenerate(thread[-1], instruction="Shorter")
    assert (shorter.response.instruction, "Shorter" in fake.requests[-1].last_user_text) == ("Shorter", True)
    continued = client.continue_reply(shorter, at=5)
    assert (continued.messages[0].text, client.read(continued).passages[-1].text) == ("Short", "Short two.")


def test_a_call_that_needs_approval_is_decided_in_an_edit_and_a_replay(client, fake, mcp, thread):
    setup, call = {"tools": ["sums__add"]}, Reply(calls=[Call("sums__add", {"a": 1, "b": 3})])
    fake.script(call, Reply("Denied."), call, Reply("Four."))
    assert client.edit(thread[0], "Add", setup=setup)[-1].text == "Denied."
    assert "denied" in fake.requests[-1].tool_results[0]
    replayed = client.replay(thread[:2], setup=setup, approve=lambda call: call.arguments["a"] == 1)
    assert (replayed[-1].text, fake.requests[-1].tool_results) == ("Four.", ["4"])


def test_failures_and_wrong_arguments_raise(client, fake, thread):
    for call in (
        lambda: client.edit(thread[0], "New"),
        lambda: client.replay(thread),
        lambda: client.regenerate(thread),
    ):
        fake.script(Reply("Half", ending="error_event"))
        with pytest.raises(ReplyFailed) as failure:
            call()
        assert failure.value.result.text == "Half"
    with pytest.raises(RequestRefused, match="not below"):
        client.edit(thread[2], "New", keep_through=thread[0])
    with pytest.raises(RequestRefused, match="temperatur"):
        client.generate("Hello", setup={"temperatur": 1})
    with pytest.raises(ValueError, match="on the server"):
        client.edit(thread[0], "New", keep_through=Thread())
    with pytest.raises(TypeError, match="not list"):
        client.read(list(thread))
