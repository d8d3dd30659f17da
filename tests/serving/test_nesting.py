"""JSON from outside has a limit on its depth, and what was stored before there was one still opens."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.urls import reverse
from mcp import types

from conversations.core.nesting import MOST_IMPORTED_LEVELS, MOST_LEVELS
from conversations.models import RequestRecord, ToolDefinition, Turn
from conversations.presenters.exports import FORMATS
from conversations.providers.deltas import Output
from conversations.tools.mcp.results import spec_of
from tests.support.people import browser_like_client

HELLO = {"role": "user", "parts": [{"type": "text", "text": "Hello"}]}


def nested_text(levels, key="items"):
    return f'{{"{key}": ' * (levels - 1) + "{}" + "}" * (levels - 1)


def nested(levels):
    return json.loads(nested_text(levels))


def thread_with(field, value):
    part = {"type": "text", "text": "Hi", "provider_data": "HERE"}
    body = {
        "provider_data": {"turns": [HELLO, {"role": "assistant", "parts": [part]}, HELLO]},
        "input_schema": {"turns": [HELLO], "client_tools": [{"name": "mine", "input_schema": "HERE"}]},
    }[field]
    return json.dumps({"parent": None, "model": "openai/gpt-4o"} | body).replace('"HERE"', value)


@pytest.mark.parametrize("field", ["provider_data", "input_schema"])
def test_the_api_takes_json_up_to_the_limit_and_no_deeper(api, field):
    for levels in (MOST_LEVELS + 1, 300, 50_000):
        response = api.http.post("/threads", content=thread_with(field, nested_text(levels)))
        assert (response.status_code, "nested more than 100 levels deep" in response.text) == (422, True)
    assert api.ok("GET", "/conversations")["count"] == 0
    response = api.http.post("/threads", content=thread_with(field, nested_text(MOST_LEVELS)))
    assert response.json()["replies"][0]["status"] == "complete"


def test_a_providers_data_is_kept_whole_or_not_at_all():
    def kept(detail):
        output = Output("here")
        list(output.read({"reasoning_details": [detail]}))
        return next(output.rest()).provider_data

    assert kept(nested(MOST_LEVELS - 2)) == {"origin": "here", "reasoning_details": [nested(MOST_LEVELS - 2)]}
    assert kept(nested(MOST_LEVELS - 1)) == {"origin": "here"}
    assert kept({"score": float("nan")})["reasoning_details"] == [{"score": None}]


def test_an_mcp_tools_schema_ends_at_the_limit():
    assert spec_of(types.Tool(name="a", input_schema=nested(150))).input_schema == nested(MOST_LEVELS)


@pytest.mark.parametrize("levels", [300, MOST_IMPORTED_LEVELS])
def test_what_is_already_stored_opens_exports_whole_and_comes_back(
    server, api, other_api, user, stranger, reviewer, bring_in, tmp_path, levels
):
    reply = api.http.post("/threads", content=thread_with("input_schema", "{}")).json()["replies"][0]
    conversation, deep = reply["conversation_id"], nested(levels)
    parts = [
        {"type": "tool_call", "id": "c", "name": "mine", "arguments": nested_text(2950)},
        {"type": "tool_result", "call_id": "c", "text": "Done", "is_error": False},
        {"type": "text", "text": "Deep answer", "provider_data": deep},
    ]
    Turn.objects.filter(pk=reply["id"]).update(stored_parts=parts)
    tool = {"name": "mine", "description": user.username, "input_schema": deep}
    stored = ToolDefinition.objects.create(digest=user.username, definition=tool)
    RequestRecord.objects.get(reply=reply["id"]).tools.set([stored])

    assert api.turns(conversation)[-1]["parts"] == parts
    assert api.request_of(reply)["tools"] == [tool]
    assert api.send(conversation, reply, "More")[1]["status"] == "complete"
    with browser_like_client(server, user) as owner, browser_like_client(server, reviewer) as other:
        for client, page, request in [
            (owner, "turn", "request"),
            (other, "admin:review_turn", "admin:review_request"),
        ]:
            assert "Deep answer" in client.get(reverse(page, args=[conversation, reply["id"]])).text
            assert user.username in client.get(reverse(request, args=[reply["id"]])).text
        exports = [owner.get(reverse("export_account"))]
    exports += (api.http.get("/export", params={"format": name}) for name in FORMATS)
    for export in exports:
        assert export.status_code == 200
        content = export.content
        if content.startswith(b"PK"):
            content = b"".join(map((archive := ZipFile(BytesIO(content))).read, archive.namelist()))
        assert b"Deep answer" in content

    (file := tmp_path / "export.json").write_bytes(api.http.get("/export").content)
    bring_in(stranger, file)
    [again] = other_api.ok("GET", "/export")["conversations"]
    assert (again["turns"][1]["parts"][2]["provider_data"], again["tool_definitions"]) == (deep, [tool])


def test_an_import_that_is_deeper_still_says_so(api, stranger, bring_in, tmp_path):
    api.http.post("/threads", content=thread_with("provider_data", '{"deep": 1}'))
    export = api.http.get("/export").text.replace('{"deep":1}', nested_text(MOST_IMPORTED_LEVELS + 1))
    (file := tmp_path / "export.json").write_text(export)
    assert "nested more than 998 levels deep" in bring_in(stranger, file).model_dump_json()
    assert not stranger.conversations.exists()
