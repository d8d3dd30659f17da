"""No list in a request is endless, no large body is read on the event loop, and a refusal is short."""

import json
import threading
from uuid import uuid4

import pytest
from django.test import AsyncClient
from django.urls import reverse

from conversations.actions.accounts.users import create_api_token
from conversations.api.reading import BoundedParser
from conversations.core.errors import TooLarge
from conversations.forms.bounds import check_value_count
from tests.serving.inputs import PAGE_FORMS, api_operations, body_schemas, form_schemas, query_schemas
from tests.support.people import client_for

LETTER = {"type": "text", "text": "a"}


def endless(schemas):
    return {name for name, schema in schemas if schema.get("type") == "array" and "maxItems" not in schema}


def test_every_list_in_the_openapi_files_requests_has_a_limit():
    found = {
        (method, path): endless([*body_schemas(each), *query_schemas(each)])
        for method, path, each in api_operations()
    }
    assert {route: names for route, names in found.items() if names} == {}


def test_every_list_in_a_pages_form_has_a_limit():
    # Each tool is a field of its own, and a form has at most 1,000 of those.
    assert set().union(*(endless(form_schemas(name)) for name in PAGE_FORMS)) == {"tools"}


def turn_of(parts):
    return {"role": "user", "parts": parts}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (lambda: {"turns": [turn_of([1] * 1_000_000)]}, 413, "more than 100,000 JSON values"),
        (lambda: {"turns": [turn_of([LETTER] * 200_000)]}, 413, "more than 100,000 JSON values"),
        (lambda: {"turns": [turn_of([1] * 1001)]}, 422, "turns.0.parts: It can have at most 1,000 items"),
        (lambda: {"turns": [turn_of([1] * 1000)] * 50}, 422, "turns.0.parts.0: "),
        (lambda: {"turns": [turn_of([LETTER] * 1000)] * 11}, 422, "at most 10,000 parts in all"),
        (lambda: {"turns": [turn_of([LETTER | {"text": "a" * 2**20}])] * 4}, 413, "Send fewer at once"),
        (lambda: dict.fromkeys(map(str, range(90_000)), 1), 422, "90,001 fields"),
        (lambda: {"x" * 100_000: 1}, 422, "Extra inputs are not permitted"),
        (lambda: {"turns": [turn_of([LETTER])], "tools": ["x" * 100_000]}, 422, "There is no tool named"),
        (
            lambda: {"client_tools": [{"name": "a", "input_schema": {"type": [{}] * 9000}}]},
            422,
            "JSON Schema",
        ),
    ],
    ids=range(10),
)
def test_a_refusal_is_short_and_names_its_cause(api, body, status, cause):
    response = api.http.post("/threads", json={"parent": None} | body())
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert len(response.content) < 1000


@pytest.mark.parametrize(
    ("field", "value", "status", "cause"),
    [
        ("turns", "1," * 100_000, 422, "“turns” is not valid. It can have at most 1,000 items."),
        ("also", json.dumps([1] * 101), 422, "“also” is not valid. It can have at most 100 items."),
        ("files", json.dumps([1] * 101_000), 413, "more than 100,000 JSON values"),
    ],
    ids=["turns", "also", "files"],
)
def test_a_pages_list_is_refused_by_its_length(user, field, value, status, cause):
    form = {"conversation": "", "parent": "", "text": "x", field: value}
    response = client_for(user).post(reverse("send"), form, headers={"HX-Request": "true"})
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_folder_of_many_files_can_be_imported(user):
    files = [[f"export/file-{uuid4()}.png", 1] for _ in range(10_000)]
    assert client_for(user).post(reverse("import"), {"files": json.dumps(files)}).status_code == 200


@pytest.mark.parametrize("text", ["a,b", '","', "\\", '\\",[{', '\\\\",'])
def test_what_is_inside_a_string_is_not_counted_as_values(text):
    check_value_count(json.dumps({text * 50: [text * 50, 1, 2]}), 4)
    with pytest.raises(TooLarge):
        check_value_count(json.dumps({text * 50: [text * 50, 1, 2, 3]}), 4)


@pytest.fixture
def token(user):
    return create_api_token(user)


async def test_a_large_body_is_parsed_after_its_token_and_away_from_the_event_loop(token, monkeypatch):
    monkeypatch.setattr("conversations.serving.middleware.is_our_host", "testserver".__eq__)
    threads, parse = [], BoundedParser.parse_body

    def noting_the_thread(*arguments):
        threads.append(threading.current_thread())
        return parse(*arguments)

    monkeypatch.setattr(BoundedParser, "parse_body", noting_the_thread)
    body = {"conversation": str(uuid4()), "parent": None, "turns": [turn_of([LETTER] * 1000)]}
    for given, status in [("wrong", 401), (token, 404)]:
        headers = {"Authorization": f"Bearer {given}"}
        response = await AsyncClient().post("/api/v1/threads", body, "application/json", headers=headers)
        assert response.status_code == status
    assert [thread is threading.current_thread() for thread in threads] == [False]
