"""Someone else's things, met through a route that is open to the person who asks."""

import json
from itertools import count
from uuid import uuid4

import pytest
from django.db import transaction

from conversations.actions import trash
from conversations.actions.tree import pruning
from tests.review.belongings import PRIVATE, Belongings
from tests.review.callers import Caller, http, wait_until_idle
from tests.review.routes import AN_ID, FIELDS, PATHS, filled, request_for, template_of
from tests.review.who_may import CASES, OWNER, OWNERS_TOKEN
from tests.support.trees import store_tree

__all__ = ["http"]

# The first does not read the id that its POST takes. An estimate has a test of its own.
APART = {("main_line", "GET"), ("estimate", "GET"), ("estimate", "POST")}
# Requests with an id that the route can do without.
OPTIONAL = [
    ("home", "GET", {"preset": "{preset_id}"}),
    ("search", "GET", {"q": "x", "conversation": "{conversation_id}"}),
    (
        "send",
        "POST",
        {
            "conversation": "{conversation_id}",
            "parent": "",
            "turns": ["{turn_id}", "{other_id}"],
            "text": "x",
        },
    ),
    ("prune", "POST", {"keep": "{turn_id}"}),
    ("/search", "GET", {"q": "x", "conversation": "{conversation_id}"}),
    ("/conversations", "POST", {"preset": "{preset_id}"}),
    ("/threads", "POST", FIELDS["/threads"] | {"conversation": "{conversation_id}", "parent": "{turn_id}"}),
]
SEVERAL = [
    (name, method, FIELDS.get(name, {}))
    for (name, method), (refusals, _) in CASES.items()
    if refusals in (OWNER, OWNERS_TOKEN)
    and len(AN_ID.findall(str(template_of(name)))) > 1
    and (name, method) not in APART
]


def with_one_id_from(theirs, template, position):
    seen = count()

    def swap(found):
        return str(getattr(theirs, found[1])) if next(seen) == position else found[0]

    return json.loads(AN_ID.sub(swap, json.dumps(template)))


@pytest.mark.parametrize(
    ("name", "method", "fields"),
    SEVERAL + OPTIONAL,
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_every_id_in_a_request_is_checked(http, fake, user, stranger, name, method, fields):
    with transaction.atomic():
        caller, own, theirs = Caller(http, user), Belongings(user, name), Belongings(stranger, name)
    template = [PATHS[name], fields]

    def outcome_of(given):
        return caller.outcome_of(request_for(name, method, *filled(given, own)))

    positions = range(len(AN_ID.findall(json.dumps(template))))
    assert {outcome_of(with_one_id_from(theirs, template, each)) for each in positions} == {404}
    assert outcome_of(template) == CASES[name, method][1]
    wait_until_idle([user])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_estimate_takes_someone_elses_turn_for_one_that_is_not_there(http, user, stranger, method):
    caller, own, theirs = Caller(http, user), Belongings(user), Belongings(stranger)

    def estimate(last_id):
        path = filled(PATHS["estimate"], own)
        response = caller.ask(request_for("estimate", method, path, {"turns": str(last_id)}))
        return response.status_code, response.text

    assert estimate(theirs.other_id) == estimate(uuid4()) != estimate(own.other_id)


def with_something_in_every_list(owner):
    belongings = Belongings(owner)
    filled(["{token}", "{token_id}", "{preset_id}", "{upload_id}"], belongings)
    owner.conversations.update(title=PRIVATE)
    pruning.prune(owner, belongings.conversation_id, [belongings.other_id])
    trash.trash_conversation(owner, store_tree(owner, [None])[0].id)
    return belongings


def test_a_list_shows_only_ones_own(http, user, admin):
    with_something_in_every_list(user)
    store_tree(admin, [None])
    lists = ["home", "sidebar", "search", "trash", "presets", "shared_links", "new_token", "export"]
    lists += ["/conversations", "/search", "/trash", "/presets", "/shares", "/export"]

    def showing(caller):
        fields = {"size": 50, "q": PRIVATE[:4], "format": "markdown"}
        answers = {name: caller.ask(request_for(name, "GET", PATHS[name], fields)) for name in lists}
        return [name for name, answer in answers.items() if PRIVATE in answer.raise_for_status().text]

    assert (showing(Caller(http, user)), showing(Caller(http, admin))) == (lists, [])


def test_emptying_the_trash_leaves_other_peoples(user, stranger):
    own, theirs = map(with_something_in_every_list, (user, stranger))
    before = theirs.as_stored()
    trash.empty_trash(user)
    assert theirs.as_stored() == before
    assert (user.conversations.count(), own.conversation.turns.filter(pk=own.other_id).count()) == (1, 0)
