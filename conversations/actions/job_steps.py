"""One process's go at a job: its short transactions, and its lease."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from conversations.actions.replies import leases
from conversations.models import Conversation, Job

stopping = threading.Event()

_LONGEST_PAUSE_SECONDS, _LONGEST_GIVING_WAY_SECONDS = 0.1, 0.2
_QUIET_SECONDS = 0.05


class Postponed(Exception):
    """The job must be taken up again later, or another process has done that already."""


class Run:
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
        check_not_stopping()
        if self._steps_left <= 0:
            raise Postponed
        self._steps_left -= 1
        self._give_way()
        with transaction.atomic():
            started = time.monotonic()
            if not self._row.update(lease_expires_at=leases.next_expiry()):
                raise Postponed
            self._version = _data_version()
            yield
        self._pause = min((time.monotonic() - started) / 2, _LONGEST_PAUSE_SECONDS)

    @contextmanager
    def keeping_lease(self) -> Iterator[None]:
        """From another thread, since one read between steps can take longer than a lease."""
        has_ended = threading.Event()

        def renew() -> None:
            while not has_ended.wait(leases.LEASE.total_seconds() / 3):
                with suppress(DatabaseError), closing(connection), transaction.atomic():
                    self._row.update(lease_expires_at=leases.next_expiry())

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            has_ended.set()

    def save(self, **state: Any) -> None:
        """Call it in the step whose progress it records."""
        self.state.update(state)
        self._row.update(state=self.state)

    def end(self) -> None:
        """Call it in the last step."""
        self._row.delete()
        set_busy(self.job, False)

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
            time.sleep(_QUIET_SECONDS)


def check_not_stopping() -> None:
    if stopping.is_set():
        raise Postponed


def _data_version() -> int:
    """It changes when someone else writes to SQLite. PostgreSQL's writers do not wait for each other."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        return int(cursor.execute("PRAGMA data_version").fetchone()[0])


def set_busy(job: Job, is_busy: bool) -> None:
    if job.conversation_id:
        Conversation.objects.filter(pk=job.conversation_id).update(is_busy=is_busy)
