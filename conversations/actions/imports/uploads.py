"""An import from the page: its upload in chunks, and its record."""

import shutil
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from conversations.actions import limits
from conversations.actions.imports.files import Report
from conversations.actions.locks import touch_living_account, touch_sidebar
from conversations.actions.replies import leases
from conversations.actions.trash import erase_all
from conversations.core.errors import Conflict, Invalid
from conversations.core.text import make_storable
from conversations.models import Conversation, Import, User
from conversations.queries import access

INTERRUPTED = "The import was interrupted. What came in is kept: import the same files again for the rest."
_KEPT_FOR = timedelta(days=1)
_MOST_RESTARTS = 2


@transaction.atomic
def begin(user: User, files: Sequence[tuple[str, int]], *, with_erased: bool = False) -> Import:
    """Takes the place of the user's earlier import, and of anything that it had uploaded."""
    touch_living_account(user.pk)
    limits.check_import_size(sum(size for _, size in files))
    forget_imports_of(user)
    named = [(make_storable(name), size) for name, size in files]
    chunk_bytes = min(limits.IMPORT_CHUNK_BYTES, settings.MAX_MESSAGE_BYTES * 4)
    return user.imports.create(files=named, chunk_bytes=chunk_bytes, with_erased=with_erased)


def add_chunk(user: User, import_id: UUID, number: int, data: bytes) -> None:
    """Sending one again replaces it."""
    job = _uploading(user, import_id)
    if not data or len(data) != min(job.chunk_bytes, job.size - number * job.chunk_bytes):
        raise Invalid("A file has changed since it was chosen. Choose it again.")
    default_storage.delete(job.chunk_name(number))
    default_storage.save(job.chunk_name(number), ContentFile(data))


@transaction.atomic
def mark_running(user: User, import_id: UUID) -> None:
    touch_sidebar(user.pk)
    job = _uploading(user, import_id)
    if not _is_uploaded(job):
        raise Conflict("Part of the upload is missing. Choose the files again.")
    job.status, job.touched_at = Import.Status.RUNNING, timezone.now()
    job.save()


def claim_abandoned() -> list[UUID]:
    """Those whose process has died with its server. Running one again adds only what is missing."""
    silent = Import.objects.filter(
        status=Import.Status.RUNNING, touched_at__lt=timezone.now() - leases.LEASE, stop_requested=False
    )
    # One that kills its server, as by using up the memory, must not do so for ever.
    worth_it = silent.filter(restarts__lt=_MOST_RESTARTS)
    return [
        job.pk
        for job in list(worth_it)
        if _is_uploaded(job)
        and worth_it.filter(pk=job.pk).update(touched_at=timezone.now(), restarts=F("restarts") + 1)
    ]


def note_progress(import_id: UUID, fraction: float) -> bool:
    """False once it should stop."""
    wanted = Import.objects.filter(pk=import_id, stop_requested=False)
    return bool(wanted.update(fraction=fraction, touched_at=timezone.now()))


def request_stop(user: User, import_id: UUID) -> None:
    job = access.own_import(user, import_id)
    Import.objects.filter(pk=job.pk).update(stop_requested=True)
    if job.status == Import.Status.UPLOADING:
        _remove_upload(job)


def end(import_id: UUID, report: Report) -> None:
    for job in Import.objects.filter(pk=import_id, status=Import.Status.RUNNING):
        _remove_upload(job)
        job.status, job.touched_at = Import.Status.ENDED, timezone.now()
        job.report = report.model_dump(mode="json")
        job.save()


def forget_imports_of(user: User) -> None:
    for job in user.imports.all():
        if job.is_running:
            raise Conflict("An import of yours is still running. Wait for it, or stop it.")
        _forget(job)


def forget_old_imports() -> None:
    """With whatever a process that was killed has left behind."""
    before = timezone.now() - _KEPT_FOR
    for job in Import.objects.filter(touched_at__lt=before):
        _forget(job)
    erase_all(Conversation.objects.filter(trashed_at__lt=before, is_arriving=True))


def _uploading(user: User, import_id: UUID) -> Import:
    job = access.own_import(user, import_id)
    if job.status != Import.Status.UPLOADING:
        raise Conflict("This import has already started.")
    return job


def _is_uploaded(job: Import) -> bool:
    return all(default_storage.exists(job.chunk_name(number)) for number in range(job.chunk_count))


def _forget(job: Import) -> None:
    _remove_upload(job)
    job.delete()


def _remove_upload(job: Import) -> None:
    for number in range(job.chunk_count):
        default_storage.delete(job.chunk_name(number))
    shutil.rmtree(job.folder, ignore_errors=True)
