"""Keep what followed: the rest of a branch, copied below a take that was rewritten in its middle."""

from uuid import UUID

import pytest
from django.test import override_settings

from conversations.actions.tree import carrying
from conversations.core.errors import Conflict
from conversations.models import Turn
from conversations.queries.carrying import left_behind_by
from conversations.queries.replies import whole_through
from tests.api.test_keep_what_follows import content, labels, path, texts
from tests.fake_provider import Reply
from tests.support.jobs import finish_jobs
from tests.support.people import browser_like_client, client_for
from tests.support.trees import assert_sound, chain, store_tree


def keep(api, take, **body):
    kept = path(api, api.ok("POST", f"/turns/{take['id']}/keep-following", **body)["last"])
    assert_sound(take["conversation_id"])
    return kept


def go_on(api, turn, **body):
    return api.ok("POST", f"/turns/{turn['id']}/continue", **body)["replies"][0]


def shorten(api, turn):
    return api.regenerate(turn, instruction="Shorter")


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda api, turn: shorten(api, shorten(api, turn)),
        lambda api, turn: go_on(api, go_on(api, turn, at=7), at=3),
        lambda api, turn: go_on(api, turn, text="She saw"),
        lambda api, turn: go_on(api, turn, at=0),
        lambda api, turn: shorten(api, api.edit(turn, "She saw")[0]),
        lambda api, turn: api.edit(shorten(api, turn), "She saw")[0],
    ],
    ids=["instructions", "cuts", "edit", "first word", "edit, then instruction", "instruction, then edit"],
)
def test_the_rest_and_its_name_are_carried_below_a_rewrite(api, fake, user, rewrite):
    conversation, turns = api.chat("One", "Two", "Three")
    api.ok("PUT", f"/turns/{turns[-1]['id']}/name", name="Story")
    api.send(conversation, api.regenerate(turns[1]), "Another take's story")
    take = rewrite(api, turns[1])
    api.send(conversation, None, "A later turn elsewhere")
    assert "Keep what followed" in client_for(user).get(take["url"]).text
    calls = len(fake.requests)
    story = keep(api, take)
    assert (story[-5]["id"], content(story[-4:])) == (take["id"], content(path(api, turns[-1])[2:]))
    assert (all(turn["carried"] for turn in story[-4:]), len(fake.requests)) == (True, calls)
    assert labels(api, conversation)["names"] == {story[-1]["id"]: "Story"}
    assert "Keep what followed" not in client_for(user).get(f"{take['url']}?fork=1").text


def test_an_imported_cut_can_still_keep_what_followed(api, other_api, stranger, bring_in, tmp_path):
    _, turns = api.chat("One", "Two")
    go_on(api, turns[1], at=7)
    (file := tmp_path / "export.json").write_bytes(api.http.get("/export").content)
    [copy] = bring_in(stranger, file).new
    assert texts(keep(other_api, other_api.turns(copy)[-1]))[-2:] == ["Two", "Answer to: Two"]


def test_an_edit_of_a_take_that_nothing_follows_is_not_given_another_takes_story(api):
    _, turns = api.chat("One", "Two")
    take = go_on(api, api.regenerate(turns[1]), text="She saw")
    assert api.http.post(f"/turns/{take['id']}/keep-following").status_code == 409


def test_a_side_question_that_was_open_last_is_not_what_followed(api):
    _, turns = api.chat("One", "Two")
    api.ok("POST", f"/turns/{turns[1]['id']}/ask", quote="Answer", text="Why?")
    assert texts(keep(api, shorten(api, turns[1])))[2:] == ["Two", "Answer to: Two"]


def test_it_can_be_kept_again_after_a_prune_and_a_named_take_keeps_its_name(api):
    conversation, turns = api.chat("One", "Two")
    take = shorten(api, turns[1])
    for turn, name in [(turns[-1], "Story"), (take, "Short")]:
        api.ok("PUT", f"/turns/{turn['id']}/name", name=name)
    api.ok("DELETE", f"/turns/{keep(api, take)[2]['id']}")
    story = keep(api, take)
    assert labels(api, conversation)["names"] == {turns[-1]["id"]: "Story", story[-1]["id"]: "Short"}


def test_a_refusal_adds_nothing(api, fake, user, count_queries):
    conversation, turns = api.chat("One", "Two")
    plain, take = api.regenerate(turns[1]), shorten(api, turns[1])
    fake.script(Reply("Half", ending="error_event"))
    failed = shorten(api, turns[1])
    for turn, end, status, words in [
        (plain, None, 409, "not rewritten"),
        (failed, None, 409, "did not fail"),
        (turns[0], None, 409, "only below a reply"),
        (turns[1], turns[3], 409, "already has turns"),
        (take, turns[1], 422, "another take"),
        (take, turns[0], 422, "another take"),
    ]:
        body = {"keep_through": end and end["id"]}
        answer = api.http.post(f"/turns/{turn['id']}/keep-following", json=body)
        assert (answer.status_code, words in answer.text) == (status, True), answer.text
    with override_settings(MAX_TURNS=8), pytest.raises(Conflict, match="COPPICE_MAX_TURNS"):
        carrying.keep_following(user, UUID(take["id"]))
    assert len(api.turns(conversation)) == 7
    whole = whole_through(Turn.objects.get(pk=plain["id"]))
    assert count_queries(lambda: left_behind_by(whole)) == 0
    assert texts(keep(api, plain, keep_through=turns[2]["id"]))[2:] == ["Two"]


def test_a_stale_tab_keeps_the_branch_as_it_is_now(api, server, user):
    conversation, turns = api.chat("One", "Two")
    take = shorten(api, turns[1])
    api.send(conversation, turns[-1], "Three")
    route, browser = f"/turns/{take['id']}/keep-following/", browser_like_client(server, user)
    assert browser.post(route).text.count("turn__carried") == 4
    assert browser.post(route).status_code == 409


def test_a_long_rest_is_carried_once_however_often_the_command_is_sent(api, user):
    conversation, stored = store_tree(user, chain(150))
    take = api.regenerate({"id": stored[1].id}, instruction="Shorter", model="openai/model-a")
    first, again = (
        api.http.post(f"/turns/{take['id']}/keep-following", headers={"Idempotency-Key": "one"}).json()
        for _ in range(2)
    )
    assert first == again
    assert texts(path(api, first["last"]))[2:] == [turn.text for turn in stored[2:]]
    finish_jobs()
    assert_sound(conversation.id)
    assert conversation.turns.count() == 299
