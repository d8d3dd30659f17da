from tests.api.test_replays import replay
from tests.fake_provider import Call, Reply
from tests.support.replies import CODE, REST, START, WHOLE, carry_on, continued
from tests.support.waiting import eventually


def test_a_quoted_note_has_the_whole_reply_once(api, fake):
    _, prompt, first, second = continued(api, fake)
    _, other = api.edit(prompt, "Something else")
    for ticked in ([first], [second], [first, second]):
        sources = [turn["id"] for turn in ticked]
        draft = api.ok("POST", f"/turns/{other['id']}/draft-note", sources=sources, verbatim=True)
        assert draft["text"] == f"**Assistant**\n\n{WHOLE}"


def test_a_side_question_can_quote_across_the_seam(api, fake):
    *_, second = continued(api, fake)
    assert api.ok("POST", f"/turns/{second['id']}/ask", quote=CODE, text="Why?")["turn"]["quote"] == CODE


def test_search_branches_reads_the_whole_reply(api, fake):
    _, prompt, _, _ = continued(api, fake, tools=["search_branches"])
    fake.script(Reply(calls=[Call("search_branches", {"turn": 2})]), Reply("Done."))
    api.edit(prompt, "Look")
    assert WHOLE in fake.requests[-1].tool_results[0]


def test_a_replay_below_a_continued_reply_skips_no_prompt(api, fake):
    conversation, _, first, second = continued(api, fake)
    _, two = api.send(conversation, api.regenerate(first), "Two")
    _, three = api.send(conversation, two, "Three")
    assert [turn["text"] for turn in replay(api, three, second)["turns"]][::2] == ["Two", "Three"]


def test_a_first_reply_that_failed_and_was_continued_gives_the_title(new_server, fake):
    api = new_server(fake, COPPICE_AUTO_TITLE="true").add_user()
    fake.script(Reply(START, ending="cut"), Reply(REST), Reply("Areas"))
    conversation, (_, failed) = api.chat("Write it")
    carry_on(api, failed)
    eventually(lambda: api.ok("GET", f"/conversations/{conversation}")["title"] == "Areas")
    assert fake.requests[-1].last_user_text.endswith(WHOLE)


def test_a_halted_replay_goes_on_below_the_end_of_a_continued_reply(api, fake):
    _, (*_, last) = api.chat("One", "Two")
    fake.script(Reply(START, ending="cut"), Reply(REST))
    halted = replay(api, last, None)
    carry_on(api, halted["turns"][-1])
    api.ok("POST", f"/replays/{halted['id']}/resume")
    assert fake.requests[-1].messages == [("user", "One"), ("assistant", WHOLE), ("user", "Two")]
