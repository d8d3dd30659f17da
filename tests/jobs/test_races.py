"""Every pair of commands on one tree. Each succeeds or is refused, and the tree stays sound."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import pytest
from django.db import connection, connections

from conversations.core.errors import CoppiceError
from conversations.models import Conversation, Replay, Turn
from tests.jobs.scene import COMMANDS, Scene
from tests.support.jobs import finish_jobs
from tests.support.trees import assert_sound

TAKES_A_LOCK = re.compile(r"BEGIN|UPDATE|INSERT|DELETE")
# The rest only add turns or marks, under the same lock as a send.
RESHAPING = ["send", "open", "split", "prune", "keep only", "restore", "erase", "empty trash", "delete"]
RESHAPING += ["graft", "redact", "leave"]


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(1) as pool:
        yield pool
        pool.submit(connections.close_all).result()


def attempt(name, scene):
    with suppress(CoppiceError):
        COMMANDS[name](scene)


def check(scene):
    finish_jobs()
    conversations = list(Conversation.objects.filter(owner=scene.user.pk).values_list("pk", flat=True))
    for conversation_id in conversations:
        assert_sound(conversation_id)
    # Or a server on this database would take them up.
    Replay.objects.filter(conversation__in=conversations).delete()
    Turn.objects.unfinished().filter(conversation__in=conversations).update(
        status="stopped", lease_owner="", lease_expires_at=None
    )


@pytest.mark.parametrize("first", COMMANDS)
def test_a_command_that_is_overtaken_just_before_its_lock(reviewer, threads, first):
    for second in RESHAPING:
        scene, overtaken = Scene(reviewer), []

        def let_the_second_in(execute, sql, *rest, scene=scene, second=second, overtaken=overtaken):
            if not overtaken and TAKES_A_LOCK.search(sql):
                overtaken.append(True)
                # SQLite's lock is taken before the statement that begins the transaction.
                getattr(connection, "_let_go", lambda: None)()
                threads.submit(attempt, second, scene).result()
            return execute(sql, *rest)

        with connection.execute_wrapper(let_the_second_in):
            attempt(first, scene)
        assert overtaken
        check(scene)


@pytest.mark.parametrize("first", COMMANDS)
def test_two_commands_at_the_same_moment(reviewer, threads, first):
    names = list(COMMANDS)
    for second in names[names.index(first) :]:
        scene, start = Scene(reviewer), Barrier(2)
        other = threads.submit(
            lambda second=second, scene=scene, start=start: (start.wait(), attempt(second, scene))
        )
        start.wait()
        attempt(first, scene)
        other.result()
        check(scene)
