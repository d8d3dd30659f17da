"""Runs work that is too big for one transaction as many short ones, so that other writers get their turn.

A job's function is called again from its start if its process dies, so it must skip what it has done.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions import leases
from conversations.core.errors import Busy
from conversations.models import Conversation, Job

logger = logging.getLogger(__name__)

Kind = Job.Kind
Work = Callable[["Run"], None]

stopping = threading.Event()

# Enough for a small job, which has then ended by the time that its command is answered.
_STEPS_BEFORE_ANSWERING = 6
_LONGEST_PAUSE_SECONDS, _LONGEST_GIVING_WAY_SECONDS = 0.1, 0.2
_POLL_SECONDS = 0.05
_GOES_ON = "This is taking longer than usual, and goes on by itself. Look again in a moment."
_work: dict[str, Work] = {}


class Postponed(Exception):
    """The job must be taken up again later, or another process has done that already."""


class Run:
    """One process's go at a job."""

    def __init__(self, job: Job, most_steps: float = math.inf) -> None:
        self.job, self.state = job, job.state
        self._steps_left = most_steps
        self._pause, self._version = 0.0, 0
        self._row = Job.objects.filter(pk=job.pk, lease_owner=job.lease_owner)

    @contextmanager
    def step(self) -> Iterator[None]:
        """One short transaction. Inside another transaction, it is only a part of that one."""
        if connection.in_atomic_block:
            yield
            return
        if self._steps_left <= 0 or stopping.is_set():
            raise Postponed
        self._steps_left -= 1
        self._give_way()
        with transaction.atomic():
            started = time.monotonic()
            self.job.lease_expires_at = leases.next_expiry()
            if not self._row.update(lease_expires_at=self.job.lease_expires_at):
                raise Postponed
            self._version = _data_version()
            yield
        self._pause = min((time.monotonic() - started) / 2, _LONGEST_PAUSE_SECONDS)

    def keep_lease(self) -> None:
        """For a long read between steps."""
        if stopping.is_set() or self.job.lease_expires_at - timezone.now() < leases.LEASE / 2:
            with self.step():
                pass

    def save(self, **state: Any) -> None:
        """Call it in the step whose progress it records."""
        self.state.update(state)
        self._row.update(state=self.state)

    def end(self) -> None:
        """Call it in the last step."""
        self._row.delete()
        _set_busy(self.job, False)

    def let_go(self) -> None:
        with transaction.atomic():
            self._row.update(lease_owner="", lease_expires_at=timezone.now())

    def _give_way(self) -> None:
        """One message is several transactions, which should not each wait for a step."""
        if not self._pause:
            return
        # A writer in another process only tries SQLite's lock now and then.
        time.sleep(self._pause)
        deadline = time.monotonic() + _LONGEST_GIVING_WAY_SECONDS
        while self._version != (version := _data_version()) and time.monotonic() < deadline:
            self._version = version
            time.sleep(_POLL_SECONDS)


def does(kind: Job.Kind) -> Callable[[Work], Work]:
    return partial(_work.setdefault, kind)


def do_at_once(job: Job) -> None:
    """A small job needs no row: it is part of the caller's transaction."""
    assert connection.in_atomic_block
    _work[job.kind](Run(job))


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
    _set_busy(job, True)
    return Run(job)


def do_those_due(among: QuerySet[Job] | None = None) -> None:
    """Those that were left to the background, or whose process has died."""
    due = (Job.objects.all() if among is None else among).filter(lease_expires_at__lte=timezone.now())
    for job_id in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            is_taken = due.filter(pk=job_id).update(
                lease_owner=uuid4().hex, lease_expires_at=leases.next_expiry()
            )
            job = Job.objects.get(pk=job_id) if is_taken else None
        if job:
            _try(job)


def wait_for(jobs: QuerySet[Job], seconds: float = math.inf) -> None:
    """Does them itself where nobody else is."""
    deadline = time.monotonic() + seconds
    while jobs.exists():
        if stopping.is_set() or time.monotonic() > deadline:
            raise Busy(_GOES_ON)
        do_those_due(jobs)
        time.sleep(_POLL_SECONDS if jobs.exists() else 0)


def _data_version() -> int:
    """It changes when someone else writes to SQLite. PostgreSQL's writers do not wait for each other."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        return int(cursor.execute("PRAGMA data_version").fetchone()[0])


def _set_busy(job: Job, is_busy: bool) -> None:
    if job.conversation_id:
        Conversation.objects.filter(pk=job.conversation_id).update(is_busy=is_busy)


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
    with suppress(Postponed):
        _work[job.kind](run)
        return True
    run.let_go()
    return False
