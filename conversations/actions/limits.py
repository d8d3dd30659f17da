"""Refusals that name their limit."""

from collections.abc import Iterable
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from conversations.core.errors import Conflict, Invalid, TooLarge, TooMany
from conversations.core.text import is_storable
from conversations.db.prepared import prepared
from conversations.models import Turn, User

IMPORT_CHUNK_BYTES = 4 * 1024 * 1024
# Past COPPICE_MAX_RUNNING_REPLIES, so that an experiment which fills it keeps no message out.
ROOM_BESIDE_CELLS = 4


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
    most, (cells, others) = settings.MAX_RUNNING_REPLIES, _running_replies_of(user.pk)
    if others + count > most:
        raise TooMany(
            f"At most {most} of your replies can run at once "
            "(COPPICE_MAX_RUNNING_REPLIES). Wait for one, or stop it."
        )
    if cells + others + count > most + ROOM_BESIDE_CELLS:
        raise TooMany(
            f"At most {most} of your replies can run at once (COPPICE_MAX_RUNNING_REPLIES), and "
            f"{ROOM_BESIDE_CELLS} more beside an experiment. Wait for one, or stop the experiment."
        )


def room_for_cells(user_id: int) -> int:
    """How many more of an experiment's calls may start."""
    return max(0, int(settings.MAX_RUNNING_REPLIES) - sum(_running_replies_of(user_id)))


def _running_replies_of(user_id: int) -> tuple[int, int]:
    """How many are an experiment's cells, and how many are not."""
    own = [cell_id for owner_id, cell_id in _running_replies() if owner_id == user_id]
    return len(own) - own.count(None), own.count(None)


@prepared
def _running_replies() -> QuerySet[Turn, tuple[int, UUID | None]]:
    """Few turns hold a lease, so these are found first, however many turns a user has."""
    return Turn.objects.filter(lease_expires_at__isnull=False).values_list("conversation__owner", "cell")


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
