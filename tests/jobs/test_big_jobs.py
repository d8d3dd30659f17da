"""A big job shows readers all of its effect or none, writes a little at a time, and survives its process."""

from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string

from conversations.actions import jobs, trash
from conversations.actions.accounts.leaving import delete_account
from conversations.actions.job_steps import Run
from conversations.actions.replies import leases
from conversations.actions.review import redaction
from conversations.actions.tree import carrying, edits, pruning, split, turns
from conversations.core.errors import Busy
from conversations.core.parts import Text
from conversations.models import Job, SearchEntry, UsageRecord, User
from conversations.presenters.search import Search
from conversations.queries import access
from conversations.queries.places import find_place
from conversations.queries.redaction.survey import Survey, target_of
from conversations.queries.review import reviewable_conversations
from conversations.queries.trash import trash_of
from conversations.search.index import entries_for
from tests.jobs.scene import BIG_JOBS, COMMANDS, Scene
from tests.review.pages import export
from tests.support import chatgpt
from tests.support.jobs import finish_abandoned_jobs, finish_jobs, make_every_job_big
from tests.support.people import client_for
from tests.support.trees import assert_sound, chain, leaves_of, store_tree
from tests.support.waiting import eventually


class Killed(BaseException):
    pass


def as_read(scene):
    """What its owner and a reviewer can see, with the scene's own secret made the same in every scene."""
    seen = []
    for conversation in (
        reviewable_conversations(scene.reviewer).filter(owner=scene.user.pk).order_by("created_at")
    ):
        if conversation.redactions_under_way:
            with pytest.raises(Busy):
                access.own_conversation(scene.user, conversation.id)
            assert Search(scene.user, scene.secret).in_turns == []
            return "withheld"
        texts = [
            [turn.text for turn in turns.order_by("sequence")]
            for turns in (conversation.turns.unpruned(), conversation.turns.present())
        ]
        assert find_place(conversation, None, fork=False).end in leaves_of(conversation.turns)
        seen.append((texts, conversation.turn_count, conversation.branch_count))
    trashed = [item.turn_count for item in trash_of(scene.user)] if seen else []
    return repr((seen, trashed)).replace(scene.secret, "SECRET")


@contextmanager
def killed_at(monkeypatch, step_number):
    """Nothing is tidied up, as after `kill -9`."""
    step, numbers = Run.step, count()

    def dying_step(run):
        if not connection.in_atomic_block and next(numbers) >= step_number:
            raise Killed
        return step(run)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(Run, "step", dying_step)
        patch.setattr(Run, "let_go", lambda run: None)
        yield


@pytest.mark.parametrize("name", BIG_JOBS)
def test_killed_at_any_step_it_shows_all_or_nothing_and_then_ends(reviewer, monkeypatch, name):
    scene = Scene(reviewer)
    before = as_read(scene)
    COMMANDS[name](scene)
    finish_jobs()
    after = as_read(scene)
    assert after != before
    if name == "correct":
        # The edit is stored with the command, and only its copies wait.
        scene = Scene(reviewer)
        edits.edit(scene.user, scene.ids[1], "Other words")
        before = as_read(scene)
    make_every_job_big(monkeypatch)
    monkeypatch.setattr(jobs, "_STEPS_BEFORE_ANSWERING", 100)
    for step_number in count():
        scene, has_ended = Scene(reviewer), False
        with killed_at(monkeypatch, step_number):
            COMMANDS[name](scene)
            has_ended = True
        at_once = {
            "prune": before,
            "keep only": before,
            "split": before,
            "correct": before,
            "graft": before,
            "redact": "withheld",
        }
        assert as_read(scene) in (at_once.get(name), after)
        finish_abandoned_jobs()
        if name == "graft" and as_read(scene) == before:
            # Its file is read again.
            scene.graft()
            finish_jobs()
        assert as_read(scene) == after
        assert_sound(scene.id)
        if has_ended:
            break
    assert step_number >= 3


def test_a_command_on_a_busy_tree_is_refused_and_others_go_on(reviewer, monkeypatch):
    make_every_job_big(monkeypatch)
    scene, other = Scene(reviewer), Scene(reviewer)
    with killed_at(monkeypatch, 1):
        COMMANDS["prune"](scene)
    with pytest.raises(Busy, match="Try again"):
        COMMANDS["name"](scene)
    COMMANDS["name"](other)
    finish_abandoned_jobs()
    assert turns.send(scene.user, scene.id, scene.ids[6], [Text(text="More")], reply=False).turn.depth == 4


def test_a_split_whose_original_is_erased_meanwhile_leaves_nothing(reviewer, monkeypatch):
    make_every_job_big(monkeypatch)
    scene = Scene(reviewer)
    with killed_at(monkeypatch, 2):
        COMMANDS["split"](scene)
    COMMANDS["delete"](scene)
    COMMANDS["empty trash"](scene)
    finish_abandoned_jobs()
    assert not scene.user.conversations.exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite counts the rows that it has changed")
def test_no_transaction_grows_with_a_tree_or_an_account(user, reviewer, bring_in, tmp_path, monkeypatch):
    size, changed = 1000, []
    conversation, stored = store_tree(user, chain(size), [f"Turn {index} zqword" for index in range(size)])
    SearchEntry.objects.bulk_create(entries_for(stored))
    figures = dict.fromkeys(["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"], 0)
    UsageRecord.objects.bulk_create(UsageRecord(user=user, estimated=False, **figures) for _ in range(size))

    def count_rows(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith("BEGIN") or not connection.in_atomic_block:
            changed.append(0)
        if (
            '"conversations_turn"' in sql[:45]
            or "conversations_turn " in sql[:35]
            or "usagerecord" in sql[:40]
        ):
            changed[-1] += max(context["cursor"].rowcount, 0)
        return result

    with connection.execute_wrapper(count_rows):
        pruning.prune(user, conversation.id, [stored[1].id])
        pruning.restore(user, stored[1].id)
        split.split_off(user, stored[-1].id)
        carrying.edit_and_keep(user, stored[1].id, "Other words", stored[-1].id)
        redaction.redact(reviewer, Survey(target_of(stored[2], ["zqword"])), stored[2])
        pruning.prune(user, conversation.id, [stored[size // 2].id])
        pruning.keep_only_path(user, stored[0].id)
        trash.erase_prune(user, stored[1].id)
        for length in (2, size):
            bring_in(user, chatgpt.save(tmp_path / "c.json", chatgpt.conversation("grown", chain(length))))
        delete_account(user)
        finish_jobs()
    assert not User.objects.filter(pk=user.pk).exists()
    assert sum(changed) > 10 * size
    assert max(changed) <= 201


def test_nothing_that_a_redaction_withholds_is_exported_or_emptied_from_the_trash(reviewer, monkeypatch):
    make_every_job_big(monkeypatch)
    scene = Scene(reviewer)
    with killed_at(monkeypatch, 0):
        scene.redact()
    assert export(reviewer, "jsonl", user=scene.user.username).status_code == 409
    assert client_for(scene.user).get("/accounts/export/").status_code == 409
    assert trash_of(scene.user) == []
    trash.empty_trash(scene.user)
    finish_abandoned_jobs()
    assert [item.turn_count for item in trash_of(scene.user)] == [2]


def test_a_lease_is_kept_through_a_read_that_is_longer_than_it(database, monkeypatch):
    monkeypatch.setattr(leases, "LEASE", timedelta(seconds=0.1))
    job = Job.objects.create(
        kind="scrub", lease_owner="here", lease_expires_at=timezone.now() + timedelta(days=1)
    )
    with Run(job).keeping_lease():
        eventually(Job.objects.filter(pk=job.pk, lease_expires_at__lt=job.lease_expires_at).exists)
    job.delete()


@pytest.mark.parametrize("kind", Job.Kind)
def test_any_process_can_do_any_kind_of_job(kind):
    assert callable(import_string(f"conversations.actions.{jobs._WORK[kind]}"))
