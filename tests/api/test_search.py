import httpx
import pytest
from django.utils import timezone

from conversations.models import Conversation
from tests.fake_provider import Reply
from tests.search.writing import prune, write
from tests.support.waiting import eventually


def search(api, q, **params):
    response = api.http.get("/search", params={"q": q, **params})
    assert response.status_code == 200, response.text
    return response.json()


def turn_ids(api, q, **params):
    return [item["turn_id"] for item in search(api, q, **params)["items"]]


def test_a_reply_on_an_abandoned_branch_and_a_title_are_found(api, fake):
    fake.script(Reply("🌳 Cut the hazel."))
    conversation, (question, reply) = api.chat("What now?", title="Hazel wood")
    api.edit(question, "Something else")
    assert search(api, "hazel") == {
        "items": [
            {
                "turn_id": reply["id"],
                "conversation_id": conversation,
                "url": f"/c/{conversation}/{reply['id']}/",
                "title": "Hazel wood",
                "role": "assistant",
                "created_at": reply["created_at"],
                "snippet": "🌳 Cut the hazel.",
                "highlights": [[10, 15]],
            }
        ],
        "count": 1,
        "conversations": [
            {"conversation_id": conversation, "url": f"/c/{conversation}/", "title": "Hazel wood"}
        ],
    }


def test_a_title_is_found_by_its_latest_name_and_the_same_rules(api):
    conversation = api.create(title="Hazel")
    api.ok("PATCH", f"/conversations/{conversation}", title="Café in 東京都")
    counts = [len(search(api, q)["conversations"]) for q in ("東京 CAF", "hazel", "afe", "cafe oslo")]
    assert counts == [1, 0, 0, 0]


def test_a_list_of_titles_that_is_long_enough_to_be_kept_follows_a_rename(api, user):
    Conversation.objects.bulk_create(Conversation(owner=user, title="Alder") for _ in range(100))
    conversation = api.create(title="Hazel")
    assert len(search(api, "hazel")["conversations"]) == 1
    api.ok("PATCH", f"/conversations/{conversation}", title="Willow")
    assert [len(search(api, q)["conversations"]) for q in ("hazel", "willow")] == [0, 1]


def test_a_stopped_reply_a_copy_and_a_files_name_are_found(api, fake):
    fake.script(Reply("Hazel and more", pause_after=1))
    _, reply = api.send(api.create(), None, "Go", wait=False)
    eventually(lambda: api.turn(reply)["text"])
    api.ok("POST", f"/turns/{reply['id']}/stop")
    copy = api.ok("POST", f"/turns/{reply['id']}/split")["turns"][-1]
    assert turn_ids(api, "hazel") == [copy["id"], reply["id"]]
    [turn] = api.send(api.create(), None, "", parts=[api.upload("yields_2024.txt", b"x")], reply=False)
    assert turn_ids(api, "yields_2024") == [turn["id"]]


def test_pruned_turns_and_trashed_conversations_are_not_found_but_archived_ones_are(api, user):
    kept, pruned = write(user, "hazel", "hazel", title="Hazel")
    [trashed] = write(user, "hazel", title="Hazel")
    prune(pruned.id)
    Conversation.objects.filter(pk=trashed.conversation_id).update(trashed_at=timezone.now())
    api.ok("PATCH", f"/conversations/{kept.conversation_id}", archived=True)
    answer = search(api, "hazel")
    assert [hit["conversation_id"] for hit in answer["conversations"]] == [str(kept.conversation_id)]
    assert (turn_ids(api, "hazel"), answer["count"]) == ([str(kept.id)], 1)


def test_a_strangers_words_are_never_found(api, other_api, stranger):
    [theirs] = write(stranger, "hazel", title="Hazel")
    own = search(other_api, "hazel")
    assert (own["count"], len(own["conversations"])) == (1, 1)
    assert search(api, "hazel") == search(api, "h") == {"items": [], "count": 0, "conversations": []}
    params = {"q": "hazel", "conversation": str(theirs.conversation_id)}
    assert api.http.get("/search", params=params).status_code == 404


def test_paging_and_searching_one_conversation(api, user):
    first, second, third = (str(turn.id) for turn in write(user, "hazel", "hazel", "hazel"))
    [other] = write(user, "hazel")
    assert turn_ids(api, "hazel", limit=2) == [str(other.id), third]
    assert turn_ids(api, "hazel", limit=2, offset=2) == [second, first]
    assert turn_ids(api, "hazel", conversation=str(other.conversation_id)) == [str(other.id)]


@pytest.mark.parametrize(
    "query", ["", "q=" + "x" * 501, "q=a&limit=0", "q=a&offset=-1", "q=a&conversation=x"]
)
def test_bad_input_is_refused(api, query):
    assert api.http.get(f"/search?{query}").status_code == 422


def test_a_token_is_needed(server):
    assert httpx.get(f"{server.url}/api/v1/search?q=a", trust_env=False).status_code == 401
