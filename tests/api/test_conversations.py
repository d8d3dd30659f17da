import json
from uuid import UUID

import pytest

from conversations.models import ApiToken, UsageRecord


def test_create_list_change_and_delete(api):
    made = api.ok("POST", "/conversations", title="Trip", model="gemini/model-b", system_prompt="Be brief.")
    path = f"/conversations/{made['id']}"
    assert (made["url"], made["model"], made["turns"]) == (f"/c/{made['id']}/", "gemini/model-b", [])
    api.send(made["id"], None, "hello")
    later = api.ok("POST", "/conversations")
    assert [item["id"] for item in api.ok("GET", "/conversations")["items"]] == [later["id"], made["id"]]
    assert api.ok("GET", "/conversations?limit=1&offset=1")["items"][0]["title"] == "Trip"

    changed = api.ok("PATCH", path, title=" A  trip ", archived=True)
    assert (changed["title"], changed["system_prompt"]) == ("A trip", "Be brief.")
    assert api.ok("GET", "/conversations?archived=false")["count"] == 1

    assert api.http.delete(path).status_code == 204
    assert api.http.get(path).status_code == 404
    assert UsageRecord.objects.get(conversation_id=made["id"]).output_tokens == 3


def test_the_ledger_outlives_a_user(api, user):
    conversation, _ = api.chat("hello")
    api.http.delete(f"/conversations/{conversation}")
    api.http.delete("/trash")
    user.delete()
    assert UsageRecord.objects.get(conversation_id=conversation).user is None


def test_the_models_of_the_environments_connections_are_listed(api):
    listed = api.ok("GET", "/models")
    assert {"openai/model-a", "anthropic/model-b", "gemini/model-a"} < set(listed["items"])
    assert listed["default"] == "openai/model-a"


def test_a_token_is_stored_hashed_and_dies_with_its_account(api, user):
    assert api.token not in str(list(ApiToken.objects.values()))
    user.is_active = False
    user.save()
    assert api.http.get("/conversations").status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "x"}, 422, "parent"),
        ({"parent": "nonsense", "text": "x"}, 422, "parent"),
        ({"parent": str(UUID(int=1)), "text": "x"}, 404, "no such turn"),
        ({"parent": None, "text": " \n"}, 422, "empty"),
        ({"parent": None, "text": "a\x00b"}, 422, "NUL"),
        ({"parent": None, "text": "a\ud83d"}, 422, "surrogate"),
        ({"parent": None, "text": "x", "role": "system"}, 422, "role"),
        ({"parent": None, "text": "x", "modle": "a/b"}, 422, "modle"),
        ({"parent": None, "text": "x", "model": "model-a"}, 422, "<connection>/<model id>"),
        ({"parent": None, "text": "x", "model": "nowhere/a"}, 422, "nowhere"),
        ({"parent": None, "text": "x", "model": "local/other/model"}, 422, "built-in model is"),
        ({"parent": None, "text": "x", "models": ["openai/a"] * 17}, 429, "COPPICE_MAX_RUNNING_REPLIES"),
        ({"parent": None, "text": "x" * (2**20 + 1)}, 413, "COPPICE_MAX_MESSAGE_BYTES"),
        ({"parent": None, "text": "x" * 2**23}, 413, "COPPICE_MAX_MESSAGE_BYTES"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_names_its_cause_and_stores_nothing(api, body, status, cause):
    conversation = api.create()
    response = api.http.post(f"/conversations/{conversation}/turns", content=json.dumps(body))
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert api.turns(conversation) == []


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nothing", 404),
        ("GET", "/turns/7", 404),
        ("GET", f"/conversations?offset={10**20}", 422),
        ("GET", f"/conversations?limit={10**20}", 422),
        ("PUT", "/models", 405),
        ("POST", "/conversations", 400),
    ],
)
def test_other_errors_are_json_too(api, method, path, status):
    response = api.http.request(method, path, content="{")
    assert response.status_code == status
    assert isinstance(response.json()["detail"], str)


def test_a_parent_from_another_conversation_is_refused(api):
    _, (elsewhere, _) = api.chat("one")
    response = api.http.post(
        f"/conversations/{api.create()}/turns", json={"parent": elsewhere["id"], "text": "x"}
    )
    assert response.status_code == 404
