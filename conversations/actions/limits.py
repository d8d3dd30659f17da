"""Refusals that name their limit."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import QuerySet

from conversations.core.errors import Conflict, Invalid, TooLarge, TooMany
from conversations.core.text import is_storable
from conversations.db.prepared import prepared
from conversations.models import Turn, User

IMPORT_CHUNK_BYTES = 4 * 1024 * 1024


def check_text(text: str, what: str) -> None:
    if not is_storable(text):
        raise Invalid(
            f"The {what} holds a NUL character or half of a surrogate pair. Remove it and try again."
        )
    size = len(text.encode())
    if size > settings.MAX_MESSAGE_BYTES:
        raise TooLarge(
            f"The {what} is {size:,} bytes long, and the limit is {settings.MAX_MESSAGE_BYTES:,} "
            "(COPPICE_MAX_MESSAGE_BYTES). Shorten it."
        )


def check_thread_size(texts: Iterable[str]) -> None:
    """They are all indexed in one transaction."""
    size = sum(len(text.encode(errors="replace")) for text in texts)
    if size > (most := 3 * settings.MAX_MESSAGE_BYTES):
        raise TooLarge(
            f"These turns hold {size:,} bytes of text, and one request can store {most:,} "
            "(three times COPPICE_MAX_MESSAGE_BYTES). Send fewer at once."
        )


def checked_name(text: str, what: str, longest: int) -> str:
    """On one line, with single spaces."""
    check_text(text, what)
    name = " ".join(text.split())
    if not 0 < len(name) <= longest:
        raise Invalid(f"A {what} needs between 1 and {longest} characters.")
    return name


def check_turn_count(count: int) -> None:
    if count > settings.MAX_TURNS:
        raise Conflict(
            f"A conversation holds at most {settings.MAX_TURNS:,} turns (COPPICE_MAX_TURNS). "
            "Prune or split off a branch, or start a new chat."
        )


def check_room_for_replies(user: User, count: int) -> None:
    if _owners_of_running_replies().count(user.pk) + count > settings.MAX_RUNNING_REPLIES:
        raise TooMany(
            f"At most {settings.MAX_RUNNING_REPLIES} of your replies can run at once "
            "(COPPICE_MAX_RUNNING_REPLIES). Wait for one, or stop it."
        )


@prepared
def _owners_of_running_replies() -> QuerySet[Turn, int]:
    """Few turns hold a lease, so these are found first, however many turns a user has.

    An experiment's calls take only the room that is left, so they never keep a message out.
    """
    running = Turn.objects.filter(lease_expires_at__isnull=False, cell=None)
    return running.values_list("conversation__owner", flat=True)


def check_file(name: str, size: int) -> None:
    if size == 0:
        raise Invalid(f"{name} is empty.")
    if size > settings.MAX_FILE_BYTES:
        raise TooLarge(
            f"{name} is {size:,} bytes long, and the limit is {settings.MAX_FILE_BYTES:,} "
            "(COPPICE_MAX_FILE_BYTES)."
        )


def check_file_count(count: int) -> None:
    if count > settings.MAX_FILES:
        raise TooLarge(
            f"A message can have at most {settings.MAX_FILES} files (COPPICE_MAX_FILES). Remove some."
        )


def check_import_size(size: int) -> None:
    if size > settings.MAX_IMPORT_BYTES:
        raise TooLarge(
            f"These files hold {size:,} bytes, and one import can have at most "
            f"{settings.MAX_IMPORT_BYTES:,} (COPPICE_MAX_IMPORT_BYTES). Import them in parts."
        )
