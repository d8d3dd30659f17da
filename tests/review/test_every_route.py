"""Tries each method of every URL, API route and socket as six kinds of people.

They all make the same request, which is not refused to those who may make it. So the others' refusal can
come only from an access check. A route or a method that is not in `who_may.py` fails.
"""

from functools import cache

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import transaction
from websockets.exceptions import InvalidStatus

from conversations.live.routing import socket_routes
from conversations.models import FormAnswer
from tests.live.test_socket import frames_until, open_socket, watch
from tests.review.belongings import PRIVATE, Belongings
from tests.review.callers import Caller, http, wait_until_idle
from tests.review.routes import (
    AN_ID,
    API_METHODS,
    API_PATHS,
    FIELDS,
    PAGE_PATHS,
    PATHS,
    UNNAMED_PATHS,
    filled,
    request_for,
    template_of,
)
from tests.review.who_may import CASES, ROLES
from tests.support.people import new_user
from tests.support.server import PASSWORD

__all__ = ["http"]

WRITES = [(name, method) for name, method in CASES if method != "GET"]


@cache
def password_hash():
    return make_password(PASSWORD)


def with_password(user):
    """Or the page for changing it would send them away."""
    user.password = password_hash()
    user.save()
    return user


@pytest.fixture(scope="module")
def people(http):
    users = {role: with_password(new_user(admin=role == "admin")) for role in ROLES[1:]}
    users["admin"].groups.clear()
    users["reviewer"].groups.add(Group.objects.get(name="Reviewer"))
    users["staff"].is_staff = True
    users["staff"].save()
    return {role: Caller(http, users.get(role)) for role in ROLES}


@pytest.fixture(scope="module")
def belongings(people):
    """The owner's, for requests that do not change them. The others get some too, to have an export."""
    return {role: Belongings(people[role].user) for role in ROLES[1:]}["owner"]


def test_the_table_knows_every_route_and_no_other():
    assert {name for name, _ in CASES} == {*PAGE_PATHS, *API_PATHS} > set(FIELDS)
    assert {(name, method) for name, method in CASES if name in API_PATHS} == API_METHODS
    assert UNNAMED_PATHS == []
    assert [str(route.pattern) for route in socket_routes] == ["ws/", ""]


def test_the_table_knows_every_method_of_every_page(people, user, restore_site):
    """A page that names no methods answers any, and is tried with the two that a browser sends."""
    ids, found = Belongings(user), set()
    for name, path in PAGE_PATHS.items():
        response = people["admin"].ask({"method": "TRACE", "url": filled(path, ids)})
        allowed = response.headers["Allow"] if response.status_code == 405 else "GET, POST"
        # Django's own forms take PUT as another word for POST.
        unsaid = {"HEAD", "OPTIONS", *["PUT"] * name.startswith("account_")}
        found |= {(name, method) for method in allowed.split(", ") if method not in unsaid}
    assert found == {(name, method) for name, method in CASES if name in PAGE_PATHS}


def assert_let_in(people, request, refusals, status):
    admitted = {role: status for role in ROLES if role not in refusals}
    assert {role: people[role].outcome_of(request) for role in admitted} == admitted


@pytest.mark.parametrize("name", [name for name, method in CASES if method == "GET"])
def test_reading(people, belongings, restore_site, name):
    refusals, status = CASES[name, "GET"]
    request = request_for(name, "GET", *filled(template_of(name), belongings.lent_to(name)))
    assert {role: people[role].outcome_of(request) for role in refusals} == refusals
    assert_let_in(people, request, refusals, status)


@pytest.mark.parametrize(("name", "method"), WRITES)
def test_writing(http, people, belongings, fake, restore_site, name, method):
    refusals, status = CASES[name, method]
    with transaction.atomic():
        if name.endswith("logout"):
            people = {role: Caller(http, each.user) for role, each in people.items()}
        if AN_ID.search(str(template_of(name))):
            people = people | {"owner": Caller(http, new_user())}
            belongings = Belongings(people["owner"].user, name)
        request = request_for(name, method, *filled(template_of(name), belongings.lent_to(name)))
    before = belongings.as_stored()
    assert {role: people[role].outcome_of(request) for role in refusals} == refusals
    assert belongings.as_stored() == before
    assert_let_in(people, request, refusals, status)
    wait_until_idle(people[role].user for role in ROLES[1:])


# These two take a file, and a preview, an estimate or an export only reads. An API page is no form.
NOT_FORMS = {
    "export_many",
    "upload",
    "transcribe",
    "import_chunk",
    "preview",
    "estimate",
    "next_setup",
    "pending_setup",
    "api:api-root",
    "api:openapi-json",
    "api:openapi-view",
}
FORMS = [
    name
    for (name, method), (_, status) in CASES.items()
    if method == "POST" and status < 400 and name in PAGE_PATHS.keys() - NOT_FORMS
]


@pytest.mark.parametrize("name", FORMS)
def test_a_form_sent_twice_acts_once_and_gets_the_same_answer(http, fake, restore_site, name):
    with transaction.atomic():
        person = Caller(http, with_password(new_user(admin=True)))
        belongings = Belongings(person.user, name)
        request = request_for(name, "POST", *filled(template_of(name), belongings))
    request["data"] = request["data"] | {"csrfmiddlewaretoken": person.masked_token()}

    def outcome():
        answer = person.ask(request, {"Idempotency-Key": "k"} if name == "send" else {})
        wait_until_idle([person.user])
        return (
            answer.status_code,
            answer.headers.get("Location"),
            answer.text,
            belongings.conversation.turns.count(),
        )

    kept, first = FormAnswer.objects.count(), outcome()
    assert first[0] < 400
    assert outcome() == first
    # A message has a receipt instead, and an estimate changes nothing.
    unkept = ("send", "drafts", "estimate_launch", "estimate_variant")
    assert FormAnswer.objects.count() == kept + (name not in unkept)


def test_no_page_takes_a_write_without_its_csrf_token(people, restore_site):
    belongings, admin = Belongings(new_user()), people["admin"]
    unchecked = set()
    for name, method in (each for each in WRITES if each[0] in PAGE_PATHS):
        response = admin.ask({"method": method, "url": filled(PATHS[name], belongings)}, {"X-CSRFToken": "x"})
        if (response.status_code, "could not be verified" in response.text) != (403, True):
            unchecked.add((name, method))
    # These belong to the API, and only read.
    assert unchecked == {(f"api:{name}", "POST") for name in ("api-root", "openapi-json", "openapi-view")}


def test_the_api_takes_neither_a_wrong_token_nor_a_session(http, user):
    owner, belongings = Caller(http, user), Belongings(user)
    requests = [{"method": method, "url": filled(PATHS[name], belongings)} for name, method in API_METHODS]
    assert {owner.ask(each, {"Authorization": "Bearer wrong"}).status_code for each in requests} == {401}


@pytest.mark.parametrize("role", ROLES[1:])
def test_anyone_signed_in_can_start_a_chat(people, fake, role):
    form = {"conversation": "", "parent": "", "text": "x"}
    asked = [
        ("home", "GET", "/", {}),
        ("preview", "POST", "/preview/", form),
        ("send", "POST", "/send/", form),
    ]
    assert [people[role].outcome_of(request_for(*each)) for each in asked] == [200, 200, 303]
    wait_until_idle([people[role].user])


@pytest.mark.parametrize("role", ROLES[1:])
def test_a_socket(server, people, belongings, role):
    with open_socket(server, people[role].user) as socket:
        watch(socket, belongings.conversation_id, belongings.turn_id, 0)
        frames = frames_until(socket, lambda frame: frame["view"] == 1 and "sidebar" in frame)
    is_gone = any(frame.get("gone") == "conversation" for frame in frames)
    assert (PRIVATE in str(frames), is_gone) == (role == "owner", role != "owner")


@pytest.mark.parametrize(("path", "headers"), [("ws/", {"Cookie": ""}), ("", {}), ("other/", {})])
def test_no_socket_opens_for_a_visitor_or_at_another_path(server, user, path, headers):
    with pytest.raises(InvalidStatus, match="HTTP 403"):
        open_socket(server, user, path, **headers)
