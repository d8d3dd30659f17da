"""Walks every URL, API route and socket as five kinds of people. A route that is not in the table fails."""

import re

import httpx
import pytest
from django.contrib.auth.models import Group
from django.urls import URLResolver, get_resolver
from websockets.exceptions import InvalidStatus

from conversations.actions import accounts, files, imports, invites, presets, pruning, shares, trash, turns
from conversations.actions.requests import settings_row
from conversations.api.routes import api as api_routes
from conversations.core.parts import Text
from conversations.live.routing import socket_routes
from conversations.models import (
    Flag,
    Invite,
    Replay,
    RequestRecord,
    Summary,
)
from conversations.queries.catalogue import Catalogue
from tests.live.test_socket import frames_until, open_socket, watch
from tests.support.api import body_for
from tests.support.people import browser_like_client, new_user
from tests.support.trees import store_tree

EVERYONE = {"owner", "stranger", "visitor", "staff", "reviewer"}
SIGNED_IN = EVERYONE - {"visitor"}
OWNER, REVIEWER, NOBODY = {"owner"}, {"reviewer"}, set()


def below(path, names):
    return " ".join(f"{path}/{name}" for name in names.split())


# By name. NOBODY is for what takes an admin's rights, or a provider or link that none of the five has.
PAGES = [
    (
        EVERYONE,
        """healthz account_login account_logout account_signup account_inactive account_set_password
        invite shared shared_turn shared_file admin:logout api:openapi-json api:openapi-view""",
    ),
    (
        SIGNED_IN,
        """home send preview upload search sidebar trash empty_trash keys settings privacy import export
        export_account delete_account account_change_password new_token continue_shared""",
    ),
    (
        OWNER,
        """conversation turn outline matches change rename delete compare difference stop_all main_line
        prune what_is_left restore_conversation erase_conversation edit regenerate continue keep split
        stop source glimpse decide request mark fact summary usage file window name compare_with
        bring_from replay_which versions ask passage bring_back summarise quote replay replay_from
        estimate restore erase_prune export_turn share rate report stop_replay resume_replay
        dismiss_replay uploaded delete_preset revoke_token revoke_share import_state import_chunk""",
    ),
    (
        REVIEWER,
        """admin:review admin:review_turn admin:review_outline admin:review_matches admin:review_glimpse
        admin:review_request admin:review_file admin:review_flag admin:review_redact admin:review_work
        admin:conversations_conversation_change admin:conversations_conversation_changelist
        admin:conversations_flag_changelist admin:conversations_auditentry_changelist admin:app_list""",
    ),
    (
        {"staff", "reviewer"},
        "admin:index admin:password_change admin:password_change_done admin:jsi18n",
    ),
    (
        NOBODY,
        """site_models switch_sharing new_connection connection delete_connection override_model
        new_mcp_server mcp_server delete_mcp_server first_admin oidc_login openid_connect_callback
        metrics api:api-root admin:autocomplete admin:view_on_site admin:auth_user_password_change
        admin:conversations_usagerecord_changelist""",
    ),
    (
        NOBODY,
        " ".join(
            f"admin:{model}_{page}"
            for model in (
                "auth_group",
                "conversations_user",
                "conversations_invite",
                "conversations_allowance",
            )
            for page in ("changelist", "add", "history", "delete", "change")
        ),
    ),
    ({"staff"}, "admin:login"),
]
API = [
    (SIGNED_IN, "/conversations /trash /uploads /search /models /tools /presets /export /shares /threads"),
    (
        OWNER,
        """/conversations/{} /presets/{} /shares/{} /trash/turns/{} /trash/conversations/{} /turns/{}
        /replays/{} /replays/{}/stop /replays/{}/resume /turns/{}/files/{} /turns/{}/difference/{}""",
    ),
    (
        OWNER,
        below(
            "/conversations/{}",
            "turns main-line advance compare prune restore preview summaries preset thread export",
        ),
    ),
    (
        OWNER,
        below(
            "/turns/{}",
            """path edit regenerate continue keep split stop approve deny star unstar name ask
            draft-note bring-back replay replay/estimate edit-and-replay keep-only restore request
            pin unpin leave-out put-back fact summary tool-results export share rating report""",
        ),
    ),
]
SOCKETS = {"ws/": SIGNED_IN, "": NOBODY}
WHO = {name: people for people, names in [*PAGES, *API] for name in names.split()}
NEEDS_TRASHED_CONVERSATION = {"erase_conversation", "/trash/conversations/{}"}
NEEDS_PRUNED_TURN = {"restore", "erase_prune", "/turns/{}/restore", "/trash/turns/{}"}


def patterns(resolver, prefix="", namespace=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from patterns(
                entry, prefix + str(entry.pattern), f"{entry.namespace}:" if entry.namespace else namespace
            )
        else:
            yield entry.name and namespace + entry.name, prefix + str(entry.pattern), entry


OPERATIONS = [
    (re.sub(r"{\w+}", "{}", path.removeprefix("/api/v1")), path, method, operation)
    for path, methods in api_routes.get_openapi_schema()["paths"].items()
    for method, operation in methods.items()
]
API_PATHS = {path for _, path, _, _ in OPERATIONS}
ROUTES = [
    (name, route)
    for name, route, _ in patterns(get_resolver())
    if "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route) not in API_PATHS
]


@pytest.fixture(scope="module")
def people(server):
    new_user(admin=True)
    made = {role: new_user() for role in SIGNED_IN}
    made["reviewer"].groups.add(Group.objects.get(name="Reviewer"))
    made["staff"].is_staff = True
    made["staff"].save()
    return made


def world_for(owner, name):
    """Fresh for each route, as the owner's request may use it up."""
    conversation, (_, _, other) = store_tree(owner, [None, 0, 0])
    upload, draft = (files.store_upload(owner, "a.txt", b"text") for _ in range(2))
    turn = turns.send(
        owner, conversation.id, other.id, [Text(text="private")], uploads=[upload.id], reply=False
    ).tip
    row = settings_row(Catalogue().capabilities("openai/model-a").model_dump())
    RequestRecord.objects.create(reply=turn, history_version=1, capabilities=row, settings=settings_row({}))
    Summary.objects.create(last_turn=turn, text="A summary", tokens=3)
    accounts.create_api_token(owner)
    ids = {
        "conversation_id": conversation.id,
        "turn_id": turn.id,
        "other_id": other.id,
        "sha256": upload.part.sha256,
        "upload_id": draft.id,
        "token": invites.issue(owner, Invite()) if name == "invite" else shares.share(owner, turn.id).token,
        "token_id": owner.api_tokens.last().pk,
        "preset_id": presets.save_preset(conversation, "mine").pk,
        "import_id": imports.begin(owner, [("a.json", 4)]).id,
        "replay_id": Replay.objects.create(
            id=turn.id,
            conversation=conversation,
            first_depth=1,
            tip=other,
            remaining=[],
            call_count=1,
            status="stopped",
        ).id,
        "flag_id": Flag.objects.create(
            conversation=conversation, turn=turn, source="report", reason="x", status="resolved"
        ).pk,
        "object_id": owner.pk,
        "id": owner.pk,
        "content_type_id": 1,
        "app_label": "conversations",
        "number": 0,
        "name": "openai",
        "provider_id": "sso",
    }
    for model, make in [
        ("group", Group.objects.first),
        ("invite", Invite.objects.last),
        ("allowance", owner.allowances.create),
    ]:
        if f"_{model}_" in name:
            invites.issue(owner, Invite())
            ids["object_id"] = make().pk
    if name in NEEDS_PRUNED_TURN:
        pruning.prune(owner, conversation.id, [turn.id])
    if name in NEEDS_TRASHED_CONVERSATION:
        trash.trash_conversation(owner, conversation.id)
    return ids


def is_let_in(response):
    """A complaint about the input or the state comes only after the access check."""
    assert response.status_code < 500
    return response.status_code not in (401, 403, 404) and "/login/?next=" not in response.headers.get(
        "Location", ""
    )


def owner_last(roles):
    return sorted(roles, key=lambda role: role == "owner")


def test_the_table_knows_every_route_and_no_other():
    assert {name for name, _ in ROUTES if name} | {name for name, *_ in OPERATIONS} == set(WHO)
    # Django's admin adds these: one that answers 404, and a redirect to each change page.
    assert all(
        route == "admin/(?P<url>.*)$" or route.endswith("/<path:object_id>/")
        for name, route in ROUTES
        if not name
    )
    assert [str(route.pattern) for route in socket_routes] == list(SOCKETS)


@pytest.mark.parametrize(("name", "route"), [each for each in ROUTES if each[0]], ids=lambda value: value)
def test_a_page(server, fake, people, name, route):
    ids = world_for(people["owner"], name)
    path = "/" + re.sub(
        r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>", lambda m: str(ids[m[1] or m[2]]), route
    ).replace("^", "").rstrip("$")
    query = {"start": 0, "stop": 1, "turns": ids["other_id"], "parent": ids["turn_id"], "format": "markdown"}
    form = {"text": "x", "reason": "x", "note": "x", "rating": ""}
    admitted = {}
    for role in owner_last(EVERYONE):
        with browser_like_client(server, people.get(role)) as client:
            client.follow_redirects = False
            answers = [
                client.get(path, params={} if name.endswith("changelist") else query),
                client.post(path, data=form),
            ]
        admitted[role] = any(is_let_in(answer) for answer in answers if answer.status_code != 405)
    assert {role for role in EVERYONE if admitted[role]} == WHO[name]


@pytest.mark.parametrize(
    ("name", "path", "method"), [each[:3] for each in OPERATIONS], ids=lambda value: value
)
def test_an_api_route(server, fake, people, name, path, method):
    ids = world_for(people["owner"], name)
    admitted = set()
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
        for role in owner_last(EVERYONE):
            headers = (
                {"Authorization": f"Bearer {accounts.create_api_token(people[role])}"}
                if role in people
                else {}
            )
            url = f"{path.format(**ids)}?turns={ids['turn_id']}"
            if is_let_in(client.request(method, url, json=body_for(name, ids), headers=headers)):
                admitted.add(role)
    assert admitted == WHO[name]


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_a_socket(server, people, role):
    ids = world_for(people["owner"], "socket")
    person, headers = people.get(role, people["owner"]), {} if role in people else {"Cookie": ""}
    for path, allowed in SOCKETS.items():
        if role not in allowed:
            with pytest.raises(InvalidStatus):
                open_socket(server, person, path, **headers)
            continue
        with open_socket(server, person, path) as socket:
            watch(socket, ids["conversation_id"], ids["turn_id"], 0)
            frames = frames_until(socket, lambda frame: frame["view"] == 1 and "sidebar" in frame)
        assert ("private" in str(frames)) == (role == "owner")
