import pytest
from django.db import connection

from conversations.actions.tree import turns
from conversations.core.parts import Text
from tests.support.people import client_for
from tests.support.trees import chain, store_tree


def test_a_turn_opens_only_in_its_own_conversation(user):
    (conversation, _), (_, [elsewhere]) = store_tree(user, [None]), store_tree(user, [None])
    assert client_for(user).get(elsewhere.get_absolute_url()).status_code == 200
    assert client_for(user).get(f"/c/{conversation.id}/{elsewhere.id}/").status_code == 404


def test_pages_allow_only_their_own_origin(user):
    policy = client_for(user).get("/")["Content-Security-Policy"]
    assert sorted(policy.split("; ")) == [
        "base-uri 'none'",
        "default-src 'self'",
        "form-action 'self'",
        "frame-ancestors 'none'",
        "img-src 'self' data:",
    ]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="counts SQLite's own instructions")
def test_the_work_follows_the_path_and_not_the_tree(user, stranger):
    def instructions(owner, size):
        conversation, stored = store_tree(owner, [*chain(50), 0, *range(50, size - 1)])
        client, counted = client_for(owner), []
        connection.connection.set_progress_handler(lambda: counted.append(1), 10)
        assert client.get(stored[49].get_absolute_url()).status_code == 200
        turns.send(owner, conversation.id, stored[49].id, [Text(text="more")], reply=False)
        connection.connection.set_progress_handler(None, 0)
        return len(counted)

    assert instructions(stranger, 10_000) < 1.5 * instructions(user, 100)
