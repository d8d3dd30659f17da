"""Every pair of commands on one tree. Each succeeds or is refused, and the tree stays sound."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Barrier, current_thread, main_thread

import pytest
from django.db import connection, connections

from conversations.actions.job_steps import Run
from conversations.core.errors import CoppiceError
from conversations.models import Conversation, Replay, Turn
from tests.jobs.scene import BIG_JOBS, COMMANDS, Scene
from tests.support.jobs import finish_jobs, make_every_job_big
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


@pytest.mark.parametrize("first", BIG_JOBS)
def test_a_command_in_the_middle_of_a_big_job(reviewer, threads, monkeypatch, first):
    make_every_job_big(monkeypatch)
    step = Run.step
    # An import waits for its owner's jobs to end.
    for second in [name for name in RESHAPING if name != "graft"]:
        scene, numbers = Scene(reviewer), count()

        def let_the_second_in(run, scene=scene, second=second, numbers=numbers):
            if current_thread() is main_thread() and not connection.in_atomic_block and next(numbers) == 1:
                threads.submit(attempt, second, scene).result()
            return step(run)

        with monkeypatch.context() as patch:
            patch.setattr(Run, "step", let_the_second_in)
            attempt(first, scene)
            check(scene)
        assert next(numbers) > 1
        own = Turn.objects.filter(conversation__owner=scene.user.pk)
        if first != "graft" and own.exclude(redaction="").exists():
            assert [turn.text for turn in own if scene.secret in turn.text] == []
