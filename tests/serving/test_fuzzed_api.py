"""Schemathesis makes requests from the OpenAPI file, sound ones and unsound ones. None may give a 500.

It only makes them. They get the ids of real things, and go to the tests' own server.
For a long run, set TEST_FUZZ_ROUNDS=20, and TEST_FUZZ_SEED for other requests.
"""

import json
import re
from uuid import UUID

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.core import NotSet

from tests.review.belongings import Belongings
from tests.review.callers import Caller, http
from tests.review.routes import API_METHODS, API_PATHS, filled
from tests.serving.fuzzing import ROUNDS, SEED, faults_since, settle
from tests.serving.inputs import OPENAPI, query_schemas
from tests.support.people import new_user

__all__ = ["http"]
pytestmark = pytest.mark.differs_on_services

EXAMPLES = 5 * ROUNDS
IDS = {"conversation": "conversation_id", "upload": "upload_id", "onto": "root_id", "parent": "turn_id"}
REAL = {"model": "openai/gpt-4o", "models": "openai/gpt-4o", "tools": "calculator", "call_id": "call"}
REAL |= {"quote": "private", "format": "markdown"}
# The others' only input is their path, which test_hostile_values.py tries.
WITH_INPUT = [
    (name, method)
    for name, method in sorted(API_METHODS)
    if "requestBody" in (each := OPENAPI["paths"][API_PATHS[name]][method.lower()])
    or any(query_schemas(each))
]


@pytest.fixture(scope="module")
def schema():
    # With a configuration of its own, it looks for no file of settings or hooks.
    return schemathesis.openapi.from_dict(json.loads(json.dumps(OPENAPI)), config=schemathesis.Config())


def is_uuid(text):
    try:
        return str(UUID(text)) == text.lower()
    except ValueError:
        return False


def made_real(value, things, name=""):
    """Ids, and two in three of the names that must exist, become those of real things."""
    if isinstance(value, dict):
        return {key: made_real(member, things, key) for key, member in value.items()}
    if isinstance(value, list):
        return [made_real(item, things, name) for item in value]
    if isinstance(value, str) and is_uuid(value):
        return str(getattr(things, IDS.get(name, "other_id" if UUID(value).int % 3 else "turn_id")))
    # The built-in model would have to be downloaded.
    if isinstance(value, str) and name in REAL and (len(value) % 3 != 1 or value.startswith("local/")):
        return REAL[name]
    return value


def request_of(case, name, things):
    request = {"method": case.method, "url": filled(API_PATHS[name], things)}
    request["params"] = made_real(case.query or {}, things)
    if case.media_type == "multipart/form-data" and isinstance(case.body, dict):
        return request | {"files": {key: ("a", as_bytes(value)) for key, value in case.body.items()}}
    if not isinstance(case.body, NotSet):
        request["content"] = as_bytes(made_real(case.body, things))
    return request


def as_bytes(value):
    return value if isinstance(value, bytes) else json.dumps(value, default=repr).encode()


@pytest.mark.parametrize(("name", "method"), WITH_INPUT)
def test_no_request_gives_a_500(server, http, fake, schema, name, method):
    operation = schema[API_PATHS[name]][method]
    owner, logged, statuses = Caller(http, new_user()), len(server.output), []
    things = Belongings(owner.user, name)
    ids = {key: filled("{" + key + "}", things) for key in re.findall(r"{(\w+)}", API_PATHS[name])}

    for mode in GenerationMode:

        @seed(SEED)
        @settings(
            max_examples=EXAMPLES,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode, path_parameters=ids))
        def send(case):
            statuses.append((owner.ask(request := request_of(case, name, things)).status_code, request))

        send()

    settle(owner.user)
    assert {status for status, _ in statuses} - {404}, "It never got past the ids."
    assert [request for status, request in statuses if status >= 500] == []
    assert not faults_since(server, logged)
