import pytest

from tests.fake_provider import Reply
from tests.support.models import MODELS


def labels(api, conversation):
    return api.ok("GET", f"/conversations/{conversation}")["labels"]


def test_a_name_and_the_main_line_follow_their_tip_but_not_a_fork_above_it(api):
    conversation, (_, first) = api.chat("One")
    api.ok("PUT", f"/turns/{first['id']}/name", name="  the   plan ")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=first["id"])
    _, second = api.send(conversation, first, "Two")
    api.send(conversation, first, "A fork")
    assert labels(api, conversation) == {"names": {second["id"]: "the plan"}, "main_line": second["id"]}

    again = api.regenerate(second)
    assert labels(api, conversation) == {"names": {again["id"]: "the plan"}, "main_line": again["id"]}
    api.ok("PUT", f"/turns/{again['id']}/name", name="")
    cleared = api.ok("PUT", f"/conversations/{conversation}/main-line", turn=None)
    assert cleared == {"names": {}, "main_line": None}
    assert "at most" in api.http.put(f"/turns/{again['id']}/name", json={"name": "x" * 500}).json()["detail"]


def test_a_star_is_set_and_taken_away(api):
    _, (turn, _) = api.chat("One")
    api.ok("POST", f"/turns/{turn['id']}/star")
    assert api.turn(turn)["starred"]
    assert not api.ok("POST", f"/turns/{turn['id']}/unstar")["starred"]


def test_a_side_question_quotes_its_passage_and_leaves_the_name_behind(api, fake):
    conversation, (_, reply) = api.chat("Trees")
    api.ok("PUT", f"/turns/{reply['id']}/name", name="here")
    asked = api.ok("POST", f"/turns/{reply['id']}/ask", quote="Answer\nto", text="Why?")["turn"]
    assert (asked["parent"], asked["quote"]) == (reply["id"], "Answer\nto")
    assert fake.requests[-1].last_user_text == "> Answer\n> to\n\nWhy?"
    assert labels(api, conversation)["names"] == {reply["id"]: "here"}


def test_a_quote_must_be_in_its_turn_as_written_or_as_shown(api, fake):
    fake.script(Reply("Cut **oak & ash**, at $x^2$ feet."))
    conversation, (_, reply) = api.chat("Trees")

    def ask(quote):
        return api.http.post(f"/turns/{reply['id']}/ask", json={"quote": quote, "text": "Why?"})

    refused = ask("Cut elm")
    assert (refused.status_code, len(api.turns(conversation))) == (422, 2)
    assert "quote is not in" in refused.json()["detail"]
    assert [ask(quote).status_code for quote in ("Cut **oak", "Cut oak & ash, at x2 feet")] == [200, 200]


def test_one_failure_in_a_fan_out_leaves_the_others_whole(api, fake):
    fake.respond = lambda request: Reply(status=401) if request.dialect == "anthropic" else Reply("Fine.")
    turn, *replies = api.send(api.create(), None, "Hello", models=[*MODELS, MODELS[0]])
    assert {reply["parent"] for reply in replies} == {turn["id"]}
    assert [reply["status"] for reply in replies] == ["complete", "failed", "complete", "complete"]


def test_branches_that_advance_together_keep_their_own_history_and_model(api, fake):
    conversation = api.create()
    _, first = api.send(conversation, None, "Oak", model=MODELS[1])
    _, second = api.send(conversation, None, "Ash", model=MODELS[2])
    added = api.ok(
        "POST", f"/conversations/{conversation}/advance", parents=[first["id"], second["id"]], text="More"
    )
    assert [reply["model"] for reply in added["replies"]] == MODELS[1:]
    assert {request.dialect: [text for _, text in request.messages] for request in fake.requests[2:]} == {
        "anthropic": ["Oak", "Answer to: Oak", "More"],
        "gemini": ["Ash", "Answer to: Ash", "More"],
    }


def test_advancing_adds_nothing_if_one_branch_cannot_take_it(api, fake):
    conversation, (_, done) = api.chat("One")
    fake.script(slow := Reply("a b", pause_after=1))
    _, running = api.send(conversation, None, "Two", wait=False)
    body = {"parents": [done["id"], running["id"]], "text": "More"}
    assert api.http.post(f"/conversations/{conversation}/advance", json=body).status_code == 409
    assert len(api.turns(conversation)) == 4
    slow.resume()
    api.finished(running)


def test_a_comparison_starts_where_the_branches_part_and_says_why_replies_differ(api, fake):
    conversation, (_, shared) = api.chat("One")
    fake.script(Reply("The oak is tall."), Reply("The ash is tall."))
    oak = api.send(conversation, shared, "Which?")
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="Be brief.", max_tokens=500)
    ash = api.send(conversation, shared, "Which one?", model=MODELS[1])

    compared = api.ok(
        "GET", f"/conversations/{conversation}/compare?turns={oak[0]['id']}&turns={ash[0]['id']}"
    )
    assert compared == {"last_shared": shared["id"], "branches": [oak, ash]}
    found = api.ok("GET", f"/turns/{oak[1]['id']}/difference/{ash[1]['id']}")
    assert [tuple(change.values()) for change in found["changes"]] == [
        ("same", "The "),
        ("removed", "oak"),
        ("added", "ash"),
        ("same", " is tall."),
    ]
    before, after = found["before"], found["after"]
    assert [(side["model"], side["system_prompt"]) for side in (before, after)] == [
        (MODELS[0], ""),
        (MODELS[1], "Be brief."),
    ]
    assert (after["settings"]["max_tokens"], len(after["turns_sent"])) == (500, 3)


def test_a_note_is_all_that_a_model_sees_of_the_branch_that_it_came_from(api, fake):
    conversation, (_, shared, _, here) = api.chat("One", "Main")
    question, tangent = api.send(conversation, shared, "Tangent")
    fake.script(Reply("They spoke of a tangent."))
    drafted = api.ok("POST", f"/turns/{here['id']}/draft-note", sources=[tangent["id"]])
    assert drafted == {"text": "They spoke of a tangent."}
    read = fake.requests[-1].last_user_text
    assert ("Answer to: Tangent" in read, "Main" in read) == (True, False)
    quoted = api.ok("POST", f"/turns/{here['id']}/draft-note", sources=[question["id"]], verbatim=True)
    assert (quoted["text"], len(api.turns(conversation))) == ("**User**\n\nTangent", 6)

    note = api.ok("POST", f"/turns/{here['id']}/bring-back", sources=[tangent["id"]], text="In short: elm.")
    assert (note["role"], note["parent"], note["sources"]) == ("note", here["id"], [tangent["id"]])
    api.send(conversation, note, "So?")
    sent = str(fake.requests[-1].messages)
    assert ("In short: elm." in sent, "Tangent" in sent) == (True, False)


@pytest.mark.parametrize("operation", ["bring-back", "draft-note"])
def test_a_note_comes_only_from_another_branch_of_the_same_conversation(api, operation):
    _, (above, here) = api.chat("One")
    _, (_, elsewhere) = api.chat("Two")
    text = {"text": "A note"} if operation == "bring-back" else {}
    statuses = [
        api.http.post(f"/turns/{here['id']}/{operation}", json={"sources": sources, **text}).status_code
        for sources in ([above["id"]], [], [elsewhere["id"]])
    ]
    assert statuses == [422, 422, 404]


def test_a_name_and_the_main_line_pass_from_the_reply_that_was_marked_to_its_replacement(api):
    conversation, (_, first) = api.chat("One")
    api.ok("PUT", f"/turns/{first['id']}/name", name="plan")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=first["id"])
    again = api.regenerate(first)
    assert labels(api, conversation) == {"names": {again["id"]: "plan"}, "main_line": again["id"]}
    _, later = api.send(conversation, first, "The first was better")
    assert labels(api, conversation) == {"names": {later["id"]: "plan"}, "main_line": later["id"]}


def test_a_note_below_one_reply_of_a_fan_out_takes_the_main_line_but_not_a_siblings_own_name(api):
    conversation, (_, reply) = api.chat("One")
    _, tangent = api.send(conversation, None, "Tangent")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=reply["id"])
    _, _, named, picked = api.send(conversation, reply, "Two", models=MODELS)
    api.ok("PUT", f"/turns/{named['id']}/name", name="by claude")
    note = api.ok("POST", f"/turns/{picked['id']}/bring-back", sources=[tangent["id"]], text="Noted")
    assert labels(api, conversation) == {"names": {named["id"]: "by claude"}, "main_line": note["id"]}
