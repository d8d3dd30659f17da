"""The routes behind the Python client, with bodies that it would never send."""

import json

import pytest

from conversations.models import ToolDefinition
from tests.fake_provider import Call, Reply

HELLO = {"role": "user", "parts": [{"type": "text", "text": "Hello"}]}
CALL = {"type": "tool_call", "id": "c", "name": "mine", "arguments": "{}"}
RESULT = {"type": "tool_result", "call_id": "c", "text": "x"}
TOOL = {"name": "mine", "input_schema": {"type": "object"}}


def start(api, **body):
    return api.ok("POST", "/threads", **{"parent": None, "turns": [HELLO], "model": "openai/gpt-4o"} | body)


def answer(api, reply, *call_ids):
    results = [{"call_id": call_id, "text": "Done"} for call_id in call_ids]
    return api.http.post(f"/turns/{reply['id']}/tool-results", json={"results": results})


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"turns": []}, "Give some turns"),
        ({"turns": [HELLO] * 201}, "200"),
        ({"turns": [HELLO, {"role": "user", "parts": [CALL]}]}, "cannot have a part"),
        ({"turns": [HELLO, {"role": "assistant", "parts": [RESULT]}]}, "follows no open call"),
        ({"turns": [{"role": "assistant", "parts": [CALL | {"name": "\0"}]}]}, "NUL"),
        ({"client_tools": [TOOL | {"name": "two words"}]}, "name"),
        ({"client_tools": [TOOL | {"input_schema": {"type": 7}}]}, "not a JSON Schema"),
        ({"client_tools": [TOOL | {"input_schema": {"default": float("nan")}}]}, "NaN"),
        ({"client_tools": [TOOL, TOOL]}, "Two tools"),
    ],
)
def test_a_bad_thread_names_its_cause_and_stores_nothing(api, body, cause):
    response = api.http.post("/threads", content=json.dumps({"parent": None, "turns": [HELLO]} | body))
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert api.ok("GET", "/conversations")["count"] == 0


def test_a_stranger_can_use_neither_a_conversation_nor_a_parent_nor_an_upload(api, other_api):
    conversation, (_, reply) = api.chat("Private")
    upload = api.upload("a.txt", b"Private")
    for body in [
        {"conversation": conversation},
        {"parent": reply["id"]},
        {"turns": [{"role": "user", "parts": [upload]}]},
    ]:
        assert (
            other_api.http.post("/threads", json={"parent": None, "turns": [HELLO]} | body).status_code == 404
        )
    assert (
        other_api.http.get(f"/conversations/{other_api.create()}/thread?through={reply['id']}").status_code
        == 404
    )


def test_a_call_id_that_is_used_again_keeps_its_own_result(api):
    turns = [HELLO, {"role": "assistant", "parts": [CALL, RESULT, CALL, RESULT]}]
    parts = start(api, turns=turns, reply=False)["turn"]["parts"]
    assert parts[0]["id"] == parts[1]["call_id"] != parts[2]["id"] == parts[3]["call_id"]


def test_a_reply_waits_for_each_result_and_takes_each_once(api, fake):
    fake.script(Reply(calls=[Call("mine", {}), Call("mine", {})]), Reply("Thanks."))
    (reply,) = start(api, client_tools=[TOOL])["replies"]
    first, second = reply["calls_to_run"]
    assert (reply["status"], reply["calls_to_approve"]) == ("waiting", [])
    assert api.http.post(f"/turns/{reply['id']}/approve").status_code == 409
    assert answer(api, reply, first, first).status_code == 409
    assert answer(api, reply, first).json()["replies"][0]["calls_to_run"] == [second]
    assert answer(api, reply, second).json()["replies"][0]["text"] == "Thanks."
    assert answer(api, reply, second).status_code == 409


def test_a_client_cannot_answer_for_a_tool_that_needs_approval(api, fake, mcp):
    fake.script(Reply(calls=[Call("sums__add", {"a": 1, "b": 2})]))
    (reply,) = start(api, tools=["sums__add"], client_tools=[TOOL])["replies"]
    assert answer(api, reply, *reply["calls_to_approve"]).status_code == 409


def test_a_clients_tool_is_offered_once_and_erased_with_its_conversation(api, fake, user):
    (reply,) = start(api, client_tools=[TOOL | {"description": user.username}])["replies"]
    api.regenerate(reply)
    assert [request.tools for request in fake.requests] == [["mine"], []]
    stored = ToolDefinition.objects.filter(definition__description=user.username)
    assert stored.exists()
    api.http.delete(f"/conversations/{reply['conversation_id']}")
    api.http.delete("/trash")
    assert not stored.exists()


def test_each_turn_gets_its_own_uploads(api):
    turns = [{"role": "user", "parts": [api.upload(name, name.encode())]} for name in ("a.txt", "b.txt")]
    last = start(api, turns=turns, reply=False)["turn"]
    assert [turn["parts"][0]["name"] for turn in api.turns(last["conversation_id"])] == ["a.txt", "b.txt"]
