"""Runs an import from the page in a child process, where it takes neither the server's GIL nor its memory."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import connection
from filelock import FileLock, Timeout

from conversations.actions.imports import uploads
from conversations.actions.imports.files import Report, import_files
from conversations.core.errors import Conflict
from conversations.formats.chats.reading import Input
from conversations.models import Import
from conversations.outside.children import ChildFailed, run_module
from conversations.outside.environments import for_importing

_STOPPED = "You stopped the import. Import the same files again for the rest."
_HEARTBEAT_SECONDS = 0.5


def start(import_id: UUID) -> None:
    threading.Thread(target=_watch_child, args=[import_id], daemon=True).start()


def take_up_abandoned() -> None:
    for import_id in uploads.claim_abandoned():
        start(import_id)


def _watch_child(import_id: UUID) -> None:
    try:
        run_module(["django", "run_import", str(import_id)], for_importing(), shares_log=True)
    except ChildFailed:
        uploads.end(import_id, Report(error=uploads.INTERRUPTED))
        connection.close()


def run(import_id: UUID) -> None:
    """The child's work."""
    job = Import.objects.get(pk=import_id, status=Import.Status.RUNNING)
    job.folder.mkdir(exist_ok=True)
    # The earlier process may have been only slow, and not dead.
    with suppress(Timeout), FileLock(job.folder / "lock", timeout=0):
        heartbeat = _Heartbeat(import_id)
        heartbeat.start()
        report = import_files(job.user, list(_reassemble(job)), heartbeat.note, with_erased=job.with_erased)
        uploads.end(import_id, report)


class _Heartbeat(threading.Thread):
    def __init__(self, import_id: UUID) -> None:
        super().__init__(daemon=True)
        self._import_id, self._fraction = import_id, 0.0

    def run(self) -> None:
        while uploads.note_progress(self._import_id, self._fraction):
            time.sleep(_HEARTBEAT_SECONDS)

    def note(self, fraction: float) -> None:
        if not self.is_alive():
            raise Conflict(_STOPPED)
        self._fraction = fraction


def _reassemble(job: Import) -> Iterator[Input]:
    """A file's name is only a label: on disk it has a number."""
    chunks, left = _chunks_of(job), memoryview(b"")
    for number, (name, size) in enumerate(job.files):
        path = job.folder / str(number)
        with path.open("wb") as file:
            while missing := size - file.tell():
                left = left or memoryview(next(chunks))
                file.write(left[:missing])
                left = left[missing:]
        yield Input(name, path)


def _chunks_of(job: Import) -> Iterator[bytes]:
    for number in range(job.chunk_count):
        with default_storage.open(job.chunk_name(number)) as chunk:
            yield chunk.read()
