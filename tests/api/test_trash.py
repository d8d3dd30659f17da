from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone

from conversations.actions.conversations import accept_model_title
from conversations.actions.replies.ledger import record_usage
from conversations.actions.trash import empty_expired_trash
from conversations.actions.tree import pruning
from conversations.actions.tree.places import remember_place
from conversations.core.usage import Cycle, Usage
from conversations.models import Conversation, PruneBatch, Turn
from conversations.queries.places import find_place
from tests.fake_provider import Reply
from tests.review.pages import page_of
from tests.support.trees import store_tree
from tests.support.waiting import eventually


def trash(api):
    return api.ok("GET", "/trash")["items"]


def found(api, words):
    return [hit["turn_id"] for hit in api.ok("GET", f"/search?q={words}")["items"]]


def test_pruning_counts_hidden_turns_and_restoring_brings_all_back(api):
    conversation, turns = api.chat("One", "Hazel")
    api.regenerate(turns[3])
    api.ok("PUT", f"/turns/{turns[3]['id']}/name", name="nuts")
    before = api.ok("GET", f"/conversations/{conversation}")

    assert api.ok("DELETE", f"/turns/{turns[2]['id']}")["turn_count"] == 3
    assert (api.turns(conversation), found(api, "hazel")) == (turns[:2], [])
    assert api.http.get(f"/turns/{turns[3]['id']}").status_code == 404
    assert [(item["turn_id"], item["preview"]) for item in trash(api)] == [(turns[2]["id"], "Hazel")]

    api.ok("POST", f"/turns/{turns[2]['id']}/restore")
    after = api.ok("GET", f"/conversations/{conversation}")
    assert after | {"active_at": None} == before | {"active_at": None}
    assert (trash(api), len(found(api, "hazel"))) == ([], 3)


def test_a_pruned_version_leaves_the_pager(user):
    conversation, (_, first, _, pruned) = store_tree(user, [None, 0, 0, 0])
    pruning.prune(user, conversation.id, [pruned.id])
    assert page_of(user, first.get_absolute_url()).select_one(".pager span").text == "1 / 2"


@pytest.mark.parametrize("parents", [[None, None], [None, 0, 0]], ids=["root", "child"])
def test_a_page_that_was_loading_during_a_prune_does_not_choose_the_pruned_branch(user, parents):
    conversation, (*_, kept, opening) = store_tree(user, parents)
    place = find_place(conversation, opening.id, fork=False)

    pruning.prune(user, conversation.id, [opening.id])
    remember_place(place)

    conversation.refresh_from_db()
    assert find_place(conversation, None, fork=False).end == kept


def test_a_stored_choice_of_a_pruned_turn_is_not_followed(user):
    conversation, (root, pruned) = store_tree(user, [None, 0])
    pruning.prune(user, conversation.id, [pruned.id])
    Turn.objects.filter(pk=root.id).update(chosen_child_id=pruned.id)
    assert find_place(conversation, root.id, fork=False).end == root


def test_keeping_one_path_prunes_every_other_branch_and_root(api):
    conversation, turns = api.chat("One", "Two")
    api.edit(turns[0], "Uno")
    api.regenerate(turns[1])
    assert api.ok("POST", f"/turns/{turns[3]['id']}/keep-only")["turn_count"] == 3
    assert api.turns(conversation) == turns
    assert api.http.post(f"/turns/{turns[3]['id']}/keep-only").status_code == 409


def test_pruning_above_a_running_reply_stops_it_and_undo_restores_its_text(api, fake):
    conversation, (first, reply) = api.chat("One")
    fake.script(slow := Reply("Some words here", pause_after=2))
    _, running = api.send(conversation, reply, "Two", wait=False)
    assert slow.paused.wait(20)
    eventually(lambda: api.turn(running)["text"].strip() == "Some words")
    api.ok("DELETE", f"/turns/{first['id']}")
    assert fake.requests[-1].closed_early.wait(20)
    assert api.turns(conversation) == []
    api.ok("POST", f"/turns/{first['id']}/restore")
    ended = api.finished(running)
    assert (ended["status"], ended["text"].strip(), len(api.turns(conversation))) == (
        "stopped",
        "Some words",
        4,
    )


def test_a_deleted_conversation_comes_back_whole(api):
    conversation, turns = api.chat("One")
    assert api.http.delete(f"/conversations/{conversation}").status_code == 204
    assert [(item["conversation_id"], item["turn_id"]) for item in trash(api)] == [(conversation, None)]
    assert api.ok("GET", "/conversations")["items"] == []
    api.ok("POST", f"/conversations/{conversation}/restore")
    assert api.turns(conversation) == turns


def test_emptying_the_trash_leaves_no_trace_on_disk(new_server, fake, tmp_path):
    def files_with(word):
        stored = (path for path in (tmp_path / "data").rglob("*") if path.is_file())
        return [path.name for path in stored if word in path.read_bytes().lower()]

    api = new_server(fake, DATABASE_URL="").add_user()
    for what in ("turns", "conversations"):
        conversation, (_, reply) = api.chat("Kept")
        secret, _ = api.send(conversation, reply, "zyzzogeton", parts=[api.upload("a.txt", b"quokkaleaf")])
        api.http.delete(f"/{what}/{secret['id'] if what == 'turns' else conversation}")
        assert files_with(b"zyzzogeton")
        assert files_with(b"quokkaleaf")
        assert api.http.delete("/trash").status_code == 204
        assert files_with(b"zyzzogeton") + files_with(b"quokkaleaf") == trash(api) == [], what


def test_a_file_that_another_turn_has_is_not_erased(api):
    conversation = api.create()
    first, _ = api.send(conversation, None, "One", parts=[api.upload("a.txt", b"shared hornbeam")])
    _, reply = api.edit(first, "Uno")
    api.ok("DELETE", f"/turns/{first['id']}")
    assert api.http.delete(f"/trash/turns/{first['id']}").status_code == 204
    assert "shared hornbeam" in str(api.request_of(reply)["messages"])


@pytest.mark.parametrize(("days", "kept"), [(29, 3), (31, 1)])
def test_the_trash_keeps_things_for_thirty_days(api, user, days, kept):
    _, (_, reply) = api.chat("One")
    deleted = api.create()
    api.send(deleted, None, "Two", reply=False)
    api.ok("DELETE", f"/turns/{reply['id']}")
    api.http.delete(f"/conversations/{deleted}")
    then = timezone.now() - timedelta(days=days)
    PruneBatch.objects.filter(conversation__owner=user).update(created_at=then)
    Conversation.objects.filter(pk=deleted).update(trashed_at=then)
    empty_expired_trash()
    assert Turn.objects.filter(conversation__owner=user).count() == kept


def test_a_name_stays_with_what_is_left_of_its_branch_unless_others_shared_that(api):
    conversation, turns = api.chat("One", "Two")
    other = api.send(conversation, turns[1], "Dos")[1]
    for tip, name in [(turns[3], "a"), (other, "b")]:
        api.ok("PUT", f"/turns/{tip['id']}/name", name=name)
    for pruned, names in [(turns[3], {turns[2]["id"]: "a", other["id"]: "b"}), (turns[1], {})]:
        api.ok("DELETE", f"/turns/{pruned['id']}")
        assert api.ok("GET", f"/conversations/{conversation}")["labels"]["names"] == names


def test_a_name_given_to_one_version_of_a_reply_is_pruned_with_it(api):
    conversation, (_, first) = api.chat("One")
    second = api.regenerate(first)
    api.ok("PUT", f"/turns/{second['id']}/name", name="second try")
    api.ok("DELETE", f"/turns/{second['id']}")
    assert api.ok("GET", f"/conversations/{conversation}")["labels"]["names"] == {}
    api.ok("POST", f"/turns/{second['id']}/restore")
    assert api.ok("GET", f"/conversations/{conversation}")["labels"]["names"] == {second["id"]: "second try"}


def test_the_name_of_a_pruned_side_question_or_fork_does_not_pass_to_the_trunk(api):
    conversation, (_, reply) = api.chat("One")
    asked = api.ok("POST", f"/turns/{reply['id']}/ask", quote="Answer", text="Why?")
    api.ok("PUT", f"/turns/{asked['replies'][0]['id']}/name", name="side")
    api.ok("DELETE", f"/turns/{asked['turn']['id']}")
    forks = [api.send(conversation, reply, text) for text in ("Two", "Dos")]
    api.ok("PUT", f"/turns/{forks[1][1]['id']}/name", name="bad idea")
    api.ok("POST", f"/conversations/{conversation}/prune", turns=[prompt["id"] for prompt, _ in forks])
    assert api.ok("GET", f"/conversations/{conversation}")["labels"]["names"] == {}


@pytest.mark.parametrize(
    ("title", "titled_after", "erased", "afterwards"),
    [
        ("Stripy animals", 0, 0, "Stripy animals"),
        ("About the zebra", 0, 0, "Name some animals"),
        ("About the okapi", 1, 0, "About the okapi"),
        ("About the okapi", 1, 1, "Name some animals"),
    ],
)
def test_a_models_title_outlasts_a_reply_unless_it_has_its_words(
    api, fake, user, title, titled_after, erased, afterwards
):
    fake.script(Reply("Zebras are animals."), Reply("The okapi."))
    conversation, (prompt, first) = api.chat("Name some animals")
    replies = [first, api.regenerate(first)]
    source = Turn.objects.get(pk=replies[titled_after]["id"])
    record_usage(user.pk, "title", "openai/model-a", Cycle(usage=Usage()), source)
    accept_model_title(user, UUID(conversation), title)
    api.ok("DELETE", f"/turns/{replies[erased]['id']}")
    api.http.delete("/trash")
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == afterwards
    api.edit(prompt, "harmless")
    api.ok("DELETE", f"/turns/{prompt['id']}")
    api.http.delete("/trash")
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == "harmless"


def test_a_title_that_a_model_made_from_erased_turns_goes_with_them(api, user):
    conversation, (secret, _) = api.chat("my zebra diagnosis")
    accept_model_title(user, UUID(conversation), "Zebra diagnosis")
    api.edit(secret, "harmless")
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == "Zebra diagnosis"
    api.ok("DELETE", f"/turns/{secret['id']}")
    api.http.delete("/trash")
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == "harmless"
