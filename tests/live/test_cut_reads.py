"""The database can go away at any query of a tab's read. The next read must then bring all that it lacks."""

from contextlib import suppress
from itertools import count

import pytest
from django.db import OperationalError, connection

from conversations.live.grid import GridWatch
from conversations.live.watch import Watch, WatchRequest
from conversations.models import Conversation
from tests.fake_provider import Reply
from tests.support.grids import start_grid


def is_cut_at(number, watch, user):
    """False if the read takes too few queries to reach that one."""
    queries = count()

    def execute(run, *arguments):
        if next(queries) == number:
            raise OperationalError("the connection is lost")
        return run(*arguments)

    with suppress(OperationalError), connection.execute_wrapper(execute):
        watch.changes(user)
        assert next(queries) <= number, "a failed query went unnoticed"
        return False
    return True


def check_each_cut(user, new_watch, change):
    whole, *others = watches = [new_watch() for _ in range(30)]
    for watch in watches:
        watch.changes(user)
    change()
    frames = whole.changes(user).frames
    assert frames
    for number, watch in enumerate(others):
        if not is_cut_at(number, watch, user):
            return
        assert watch.changes(user).frames == frames, f"after a failure at query {number}"
        assert watch.changes(user).frames == []
    pytest.fail("The last queries were not tried.")


def test_a_thread_misses_nothing(user, api, fake):
    conversation, (_, reply) = api.chat("One")
    revision = Conversation.objects.get(pk=conversation).revision
    shown = WatchRequest(view=1, conversation=conversation, end=reply["id"], revision=revision, visible=True)
    check_each_cut(user, lambda: Watch(shown), lambda: api.regenerate(reply))


def test_a_grid_misses_nothing(user, api, fake):
    grid = start_grid(api, fake, lambda row, column: Reply(f"Words {column}"), prompts=["One"])
    shown = WatchRequest(view=1, conversation=grid["conversation"], grid=grid["id"], visible=True)

    def pick():
        api.ok("PUT", f"/experiments/{grid['id']}/picks/0", column=2)

    check_each_cut(user, lambda: GridWatch(shown), pick)
