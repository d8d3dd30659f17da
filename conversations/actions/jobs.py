"""Runs work that is too big for one transaction as many short ones, so that other writers get their turn.

A job's function is called again from its start if its process dies, so it must skip what it has done.
"""

import logging
import math
import time
from contextlib import suppress
from functools import partial
from uuid import uuid4

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from conversations.actions.job_steps import Postponed, Run, set_busy, stopping
from conversations.actions.replies import leases
from conversations.core.errors import Busy
from conversations.models import Job

logger = logging.getLogger(__name__)

Kind = Job.Kind

# By name, since those modules begin jobs through this one, and any process may meet any kind.
_WORK = {
    Kind.PRUNE: "tree.pruning.prune_in_steps",
    Kind.UNMARK: "tree.unmarking.unmark",
    Kind.SPLIT: "tree.split.copy_in_steps",
    Kind.CARRY: "tree.carrying.carry_in_steps",
    Kind.IMPORT: "imports.stages.undo",
    Kind.ERASE_PRUNE: "trash.take_in_earlier_prunes",
    Kind.ERASE: "erasing.erase",
    Kind.LEAVE: "accounts.leaving.erase_account",
    Kind.REDACT: "review.redaction.finish",
    Kind.INDEX: "indexing.index",
    Kind.REINDEX: "indexing.reindex",
    Kind.INDEX_FILES: "file_indexing.index",
    Kind.REINDEX_FILES: "file_indexing.reindex",
    Kind.FORGET_FILES: "file_indexing.forget",
    Kind.SCRUB: "scrubbing.scrub",
}

# Enough for a small job, which has then ended by the time that its command is answered.
_STEPS_BEFORE_ANSWERING = 8
_POLL_SECONDS = 0.05
_GOES_ON = "This is taking longer than usual, and goes on by itself. Look again in a moment."


def do_at_once(job: Job) -> None:
    """A small job needs no row: it is part of the caller's transaction."""
    assert connection.in_atomic_block
    _work_on(Run(job))


def do_after_commit(job: Job) -> None:
    """The caller's transaction returns when the job has ended."""
    hold(job)
    transaction.on_commit(partial(_see_through, job))


def begin_after_commit(job: Job) -> None:
    """What is left after a few steps goes on in the background."""
    hold(job)
    transaction.on_commit(partial(_try, job, _STEPS_BEFORE_ANSWERING))


def leave_to_background(job: Job) -> None:
    job.save()


def hold(job: Job) -> Run:
    """Stores it, leased to the caller. Its conversation must be locked, and is busy until it ends."""
    job.lease_owner, job.lease_expires_at = uuid4().hex, leases.next_expiry()
    job.save()
    set_busy(job, True)
    return Run(job)


def those_due() -> QuerySet[Job]:
    """Those that were left to the background, or whose process has died."""
    return Job.objects.filter(lease_expires_at__lte=timezone.now())


def do_those_due(among: QuerySet[Job] | None = None) -> None:
    due = those_due() if among is None else those_due() & among
    for job_id in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            is_taken = due.filter(pk=job_id).update(
                lease_owner=uuid4().hex, lease_expires_at=leases.next_expiry()
            )
            job = Job.objects.get(pk=job_id) if is_taken else None
        if job:
            _try(job)
        if stopping.is_set():
            return


def wait_for(jobs: QuerySet[Job], seconds: float = math.inf) -> None:
    """Does them itself where nobody else is."""
    deadline = time.monotonic() + seconds
    while jobs.exists():
        if stopping.is_set() or time.monotonic() > deadline:
            raise Busy(_GOES_ON)
        do_those_due(jobs)
        time.sleep(_POLL_SECONDS if jobs.exists() else 0)


def _see_through(job: Job) -> None:
    if not _go(job):
        wait_for(Job.objects.filter(pk=job.pk))


def _try(job: Job, most_steps: float = math.inf) -> None:
    """One that fails keeps its lease, and is tried again when that has run out."""
    try:
        _go(job, most_steps)
    except Exception:
        # A server that stops ends its worker processes.
        if not stopping.is_set():
            logger.exception("A job failed, and will be tried again", extra={"kind": job.kind})


def _go(job: Job, most_steps: float = math.inf) -> bool:
    run = Run(job, most_steps)
    with suppress(Postponed), run.keeping_lease():
        _work_on(run)
        return True
    run.let_go()
    return False


def _work_on(run: Run) -> None:
    import_string(f"conversations.actions.{_WORK[Kind(run.job.kind)]}")(run)
