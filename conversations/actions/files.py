"""Uploading files, attaching them to turns, and removing those that nothing uses."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions import limits
from conversations.actions.file_indexing import forget_files, index_files
from conversations.actions.locks import lock_user
from conversations.actions.scrubbing import leave_no_trace
from conversations.actions.temporary import deadline
from conversations.core.errors import Invalid, NotFound
from conversations.core.parts import File, reading_of
from conversations.core.text import make_storable
from conversations.core.tokens import text_tokens
from conversations.core.vocabulary import Role
from conversations.formats.files import examine
from conversations.models import Attachment, StoredFile, Turn, Upload, User
from conversations.models.search import FilePassage
from conversations.queries import access

UPLOADS_KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Home:
    """The chat that an upload's draft is in. `temporary` counts only until it is a conversation."""

    temporary: bool = False
    conversation: UUID | None = None


def upload_file(user: User, uploaded: "UploadedFile[bytes]", home: Home | None = None) -> Upload:
    return store_upload(user, uploaded.name or "", uploaded.read(), keeps_faulty=False, home=home)


def store_upload(
    user: User, name: str, data: bytes, *, keeps_faulty: bool = True, home: Home | None = None
) -> Upload:
    """A person can mend a damaged or locked file and attach it again. An import may hold its only copy."""
    name = " ".join(make_storable(name).split()) or "file"
    limits.check_file(name, len(data))
    facts = examine(data)
    if facts.fault and not keeps_faulty:
        raise Invalid(facts.fault)
    reading = reading_of(facts.text)
    part = File(
        type="image" if facts.kind == "image" else "file",
        sha256=hashlib.sha256(data).hexdigest(),
        name=name,
        kind=facts.kind,
        media_type=facts.media_type,
        size=len(data),
        pages=facts.pages,
        text_tokens=text_tokens(facts.text),
        notice=facts.notice,
        reading=reading,
    )
    # Before the transaction, for which every other writer waits.
    written = "" if StoredFile.objects.filter(pk=part.sha256).exists() else _write(part.sha256, data)
    try:
        with transaction.atomic():
            upload = Upload(user=user, stored_part=part.model_dump())
            if home and home != Home():
                _settle(upload, home)
            files = StoredFile.objects.select_for_update()
            given = {"text": facts.text, "content": lambda: written or _write(part.sha256, data)}
            file, _ = files.get_or_create(pk=part.sha256, defaults=given)
            if reading and facts.text != file.text and reading not in file.later_texts:
                file.later_texts[reading] = facts.text
                file.save(update_fields=["later_texts"])
            upload.file = file
            upload.save(force_insert=True)
            return upload
    finally:
        # The row could not be stored, or another upload of the same bytes came first.
        if written and not StoredFile.objects.filter(pk=part.sha256, content=written).exists():
            default_storage.delete(written)


@transaction.atomic
def move_upload(user: User, upload_id: UUID, home: Home) -> None:
    upload = access.own_upload(user, upload_id)
    _settle(upload, home)
    # It may have been sent meanwhile.
    user.uploads.filter(pk=upload.id).update(
        temporary_until=upload.temporary_until, conversation_id=upload.conversation_id
    )


def _settle(upload: Upload, home: Home) -> None:
    # So that the chat is neither kept nor erased before the upload is there.
    lock_user(upload.user_id)
    if home.conversation:
        until = access.own_conversation(upload.user, home.conversation).temporary_until
    else:
        until = (upload.temporary_until or deadline()) if home.temporary else None
    upload.temporary_until, upload.conversation_id = until, home.conversation if until else None


def _write(sha256: str, data: bytes) -> str:
    name = default_storage.get_available_name(f"{sha256[:2]}/{sha256}")
    try:
        return default_storage.save(name, ContentFile(data))
    except OSError:
        # Half a file would take the room that a full disk needs back.
        default_storage.delete(name)
        raise


def take_uploads(user: User, upload_ids: Sequence[UUID]) -> list[File]:
    """Uses the uploads up. Call it in the transaction that attaches them."""
    if not upload_ids:
        return []
    uploads = Upload.objects.filter(user=user, pk__in=upload_ids)
    parts = {upload.id: upload.part for upload in uploads}
    if parts.keys() != set(upload_ids):
        raise NotFound("An attached file has already been sent, or has expired. Attach it again.")
    uploads.delete()
    return [parts[upload_id] for upload_id in upload_ids]


def uploads_for(user: User, role: str, upload_ids: Sequence[UUID]) -> list[File]:
    if upload_ids and role != Role.USER:
        raise Invalid("Only a user's turn can have files.")
    return take_uploads(user, upload_ids)


def attach_files(turns: Sequence[Turn]) -> None:
    held = [(turn, file) for turn in turns for file in turn.files]
    Attachment.objects.bulk_create(Attachment(turn=turn, file_id=file.sha256) for turn, file in held)
    for owner_id in {turn.conversation.owner_id for turn, _ in held}:
        index_files(owner_id, (file for turn, file in held if turn.conversation.owner_id == owner_id))


@transaction.atomic
def discard_upload(user: User, upload_id: UUID) -> None:
    lock_user(user.pk)
    [part] = take_uploads(user, [upload_id])
    # The draft may have been the last to hold a file that an erased turn had.
    was_indexed = FilePassage.objects.filter(sha256=part.sha256).exists()
    if remove_unused_files([part.sha256]):
        leave_no_trace(in_index=was_indexed)


def forget_old_uploads() -> None:
    discard_uploads(Upload.objects.filter(created_at__lt=timezone.now() - UPLOADS_KEPT_FOR))


def discard_uploads(uploads: QuerySet[Upload]) -> None:
    for upload in uploads.select_related("user"):
        with suppress(NotFound):
            discard_upload(upload.user, upload.id)


def remove_unused_files(hashes: Sequence[str]) -> int:
    """Returns how many there were."""
    removed = []
    for file in StoredFile.objects.select_for_update().only("content").filter(pk__in=hashes).order_by("pk"):
        if not file.attachments.exists() and not file.uploads.exists():
            transaction.on_commit(partial(file.content.storage.delete, str(file.content.name)))
            removed.append(file.sha256)
            file.delete()
    forget_files(removed)
    return len(removed)
