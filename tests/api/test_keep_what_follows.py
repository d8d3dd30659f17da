"""Save and keep what follows: an edit, with the rest of its branch copied below it."""

import json
from uuid import UUID

import pytest
from django.test import override_settings

from conversations.actions.review import redaction
from conversations.actions.tree import carrying, marks
from conversations.core.errors import Conflict
from conversations.models import Turn
from conversations.queries.redaction.survey import Survey, target_of
from conversations.queries.replies import whole_around
from conversations.queries.review import reviewable_turn
from tests.api.test_context import all_text, talk
from tests.fake_provider import Call, Reply
from tests.support.jobs import finish_jobs
from tests.support.people import client_for
from tests.support.trees import assert_sound, chain, store_tree

OWN_TO_EACH = ("id", "parent", "url", "copied_from", "carried", "cycles", "usage", "rating")


def path(api, end):
    return api.ok("GET", f"/turns/{end['id']}/path")["turns"]


def correct(api, turn, text, end, **options):
    """The corrected branch, from its root."""
    added = api.ok("POST", f"/turns/{turn['id']}/edit", text=text, keep_through=end["id"], **options)
    corrected = path(api, added["last"])
    assert (added["turn"]["id"] in [each["id"] for each in corrected], added["replies"]) == (True, [])
    assert_sound(turn["conversation_id"])
    return corrected


def content(turns):
    return [{name: value for name, value in turn.items() if name not in OWN_TO_EACH} for turn in turns]


def texts(turns):
    return [turn["text"] for turn in turns]


def labels(api, conversation):
    return api.ok("GET", f"/conversations/{conversation}")["labels"]


def test_everything_below_the_edit_is_carried_and_no_model_is_asked(api, fake):
    conversation, turns = api.chat("One", tools=["calculator"])
    fake.script(
        Reply(reasoning="Hm.", calls=[Call("calculator", {"expression": "1+1"})]),
        Reply("Two [1].", citations=["https://example.com/two"]),
        Reply("Half an", ending="error_event"),
    )
    file = api.upload("notes.txt", b"Zqfile")
    turns += api.send(conversation, turns[-1], "Add", parts=[file], setup={"system_prompt": "Be terse."})
    turns += api.send(conversation, turns[-1], "Fail")
    aside = api.send(conversation, turns[1], "Aside")[-1]
    note = api.ok("POST", f"/turns/{turns[-1]['id']}/bring-back", sources=[aside["id"]], text="A zqnote")
    asked = api.ok("POST", f"/turns/{note['id']}/ask", quote="zqnote", text="Why?")
    end = api.regenerate(asked["replies"][0], model="openai/model-b")
    for mark, turn in [("pin", turns[2]), ("star", turns[3]), ("leave-out", turns[4])]:
        api.ok("POST", f"/turns/{turn['id']}/{mark}")
    api.ok("PUT", f"/turns/{turns[3]['id']}/fact", text="A fact.")
    api.ok("PUT", f"/turns/{turns[3]['id']}/rating", rating="good")
    Turn.objects.filter(pk=end["id"]).update(instruction="Shorter")
    before, calls = path(api, end), len(fake.requests)
    spent = api.ok("GET", f"/conversations/{conversation}")["usage"]

    edit, *carried = correct(api, turns[0], "Uno", end)

    assert (edit["text"], edit["carried"], len(fake.requests)) == ("Uno", False, calls)
    assert content(carried) == content(before[1:])
    assert [turn["status"] for turn in carried].count("failed") == 1
    assert [turn["copied_from"] for turn in carried] == [turn["id"] for turn in before[1:]]
    assert {(turn["carried"], turn["rating"], len(turn["cycles"])) for turn in carried} == {(True, None, 0)}
    assert path(api, end) == before
    assert api.ok("GET", f"/conversations/{conversation}")["usage"] == spent
    assert api.ok("GET", f"/turns/{carried[-1]['id']}/path")["usage"]["output_tokens"] == 0
    assert api.ok("GET", f"/conversations/{conversation}/thread")["turns"][-1]["id"] == carried[-1]["id"]
    assert (
        api.http.get(f"/turns/{carried[1]['id']}/files/{carried[1]['parts'][0]['sha256']}").text == "Zqfile"
    )
    assert carried[5]["id"] in [hit["turn_id"] for hit in api.ok("GET", "/search?q=zqnote")["items"]]

    api.send(conversation, end, "Next")
    api.send(conversation, carried[-1], "Next")
    old, new = (json.dumps(request.body) for request in fake.requests[-2:])
    assert old.replace('"One"', '"Uno"') == new


def test_the_name_and_the_main_line_go_to_the_corrected_story_each_time(api, user):
    conversation, turns = api.chat("One", "Two", "Three")
    fork = api.send(conversation, turns[3], "Another way")[-1]
    api.ok("PUT", f"/turns/{turns[-1]['id']}/name", name="Story")
    api.ok("PUT", f"/turns/{fork['id']}/name", name="Fork")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[-1]["id"])
    api.ok("POST", f"/turns/{turns[3]['id']}/star")
    story = turns
    for index, text in [(1, "First."), (2, "Dos"), (0, "Uno")]:
        story = correct(api, story[index], text, story[-1])
        end = story[-1]["id"]
        assert labels(api, conversation) == {"names": {end: "Story", fork["id"]: "Fork"}, "main_line": end}
    assert texts(story) == ["Uno", "First.", "Dos", *texts(turns[3:])]
    assert [each["turn"] for each in api.ok("GET", "/starred")["items"]] == [story[3]["id"]]
    marks.unstar_whole(user, UUID(story[3]["id"]))
    assert api.ok("GET", "/starred")["items"] == []

    refusal = api.http.get(f"/turns/{story[-1]['id']}/request")
    assert (refusal.status_code, turns[-1]["id"] in refusal.text) == (404, True)
    dialog = client_for(user).get(f"/turns/{story[-1]['id']}/request/").text
    assert (turns[-1]["url"] in dialog, "Answer to: One" in dialog, "Uno" in dialog) == (True, True, False)


def test_a_branch_that_is_carried_only_in_part_keeps_its_name(api):
    conversation, turns = api.chat("One", "Two")
    api.ok("PUT", f"/turns/{turns[-1]['id']}/name", name="Story")
    assert texts(correct(api, turns[0], "Uno", turns[2])) == ["Uno", "Answer to: One", "Two"]
    assert labels(api, conversation)["names"] == {turns[-1]["id"]: "Story"}
    *_, edit = correct(api, turns[-1], "The end.", turns[-1])
    assert (edit["text"], labels(api, conversation)["names"]) == ("The end.", {edit["id"]: "Story"})


def test_an_edited_piece_still_joins_the_next_in_mid_word(api, fake):
    fake.script(Reply("The zqoak is ta", finish="length"), Reply("ll."))
    _, (_, cut) = api.chat("One")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    _, edit, carried = correct(api, cut, "The zqash is ta", rest)
    assert whole_around(Turn.objects.get(pk=edit["id"])).text == "The zqash is tall."
    found = [api.ok("GET", f"/search?q={words}")["items"] for words in ("zqash tall", "zqoak tall")]
    assert [[hit["turn_id"] for hit in hits] for hits in found] == [[carried["id"]], [rest["id"]]]


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-5-5", "anthropic/claude-sonnet-4-5"])
def test_signed_reasoning_does_not_poison_the_corrected_branch(api, fake, model):
    fake.script(Reply("First.", reasoning="Hm."), Reply("Second.", reasoning="Well."))
    conversation, turns = api.chat("One", "Two", model=model, reasoning_effort="high")
    story = correct(api, turns[0], "Uno", turns[-1])
    assert story[-1]["parts"][0]["provider_data"]["signature"]
    assert api.send(conversation, story[-1], "Three")[-1]["status"] == "complete"


def test_a_summary_of_the_old_words_stays_behind(api, fake, user):
    conversation = api.create(context_budget=380)
    turns = talk(api, conversation, None, range(7))
    [summary] = api.ok("GET", f"/conversations/{conversation}/summaries")
    api.ok("PUT", f"/turns/{summary['turn_id']}/summary", text="The old story.")
    assert "Your edited summary" in client_for(user).get(f"/turns/{turns[0]['id']}/edit/").text
    story, calls = correct(api, turns[0], "A new start", turns[-1]), len(fake.requests)
    api.send(conversation, story[-1], "More")
    sent = "".join(map(all_text, fake.requests[calls:]))
    assert ("A new start" in sent, "The old story." in sent) == (True, False)


def test_a_refusal_adds_nothing(api, fake, user):
    conversation, turns = api.chat("One", "Two")
    other, elsewhere = api.edit(turns[2], "Dos")[-1], api.chat("Elsewhere")[1][-1]
    fake.script(slow := Reply("Slow one.", pause_after=1))
    running = api.send(conversation, turns[-1], "Three", wait=False)[-1]
    for turn, text, end, status, words in [
        (turns[2], "New", other, 422, "not below"),
        (turns[2], "New", turns[0], 422, "not below"),
        (turns[2], "New", elsewhere, 404, "no such turn"),
        (turns[2], " ", turns[3], 422, "empty"),
        (turns[0], "New", running, 409, "still being written"),
    ]:
        answer = api.http.post(f"/turns/{turn['id']}/edit", json={"text": text, "keep_through": end["id"]})
        assert (answer.status_code, words in answer.text) == (status, True), answer.text
    slow.resume()
    with override_settings(MAX_TURNS=11), pytest.raises(Conflict, match="COPPICE_MAX_TURNS"):
        carrying.edit_and_keep(user, UUID(turns[0]["id"]), "New", UUID(turns[3]["id"]))
    assert len(api.turns(conversation)) == 8


def test_a_long_branch_is_carried_once_however_often_the_command_is_sent(api, user):
    conversation, stored = store_tree(user, chain(450))
    body = {"text": "Corrected", "keep_through": str(stored[-1].id)}
    first, again = (
        api.http.post(f"/turns/{stored[1].id}/edit", json=body, headers={"Idempotency-Key": "one"}).json()
        for _ in range(2)
    )
    assert first == again
    assert texts(path(api, first["last"])) == ["Turn 0", "Corrected", *(turn.text for turn in stored[2:])]
    finish_jobs()
    assert_sound(conversation.id)
    assert conversation.turns.count() == 899


def test_a_redaction_reaches_the_copies_of_copies(api, reviewer):
    conversation, story = api.chat("One", "Zqsecret")
    original = reviewable_turn(reviewer, UUID(story[2]["id"]))
    for text in ("Uno", "Eins"):
        story = correct(api, story[0], text, story[-1])
    redaction.redact(reviewer, Survey(target_of(original, [])), original)
    finish_jobs()
    prompts = [turn["text"] for turn in api.turns(conversation) if turn["role"] == "user"]
    assert (len(prompts), any("Zqsecret" in text for text in prompts)) == (6, False)


def test_a_setup_that_is_given_with_the_edit_holds_over_a_carried_change(api, fake):
    conversation = api.create()
    prompt, reply = api.send(conversation, None, "One", setup={"system_prompt": "Old.", "temperature": 1})
    corrected = correct(api, prompt, "Uno", reply, setup={"system_prompt": "New."})
    api.send(conversation, corrected[-1], "Two")
    assert (fake.requests[-1].messages[0], fake.requests[-1].temperature) == (("system", "New."), 1)
