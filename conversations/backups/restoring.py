"""Brings a backup into this install's database, of either kind. Nothing changes until all is checked."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections
from django.db.migrations.loader import MigrationLoader
from pydantic import ValidationError

from conversations.backups import archive, replaced
from conversations.backups.copying import copy_all_rows
from conversations.backups.scratch import SCRATCH, migrate_file, opened_as_scratch
from conversations.core.errors import Conflict, Invalid
from conversations.models import Connection, McpServer, User
from conversations.models.data_folder import DRAFT_PREFIX, SECRET_KEY_FILE
from conversations.models.ownership import refuse_to_overwrite_others

_FROM_THE_FUTURE = "This backup was made by a later version of Coppice. Upgrade, then restore it."


def restore(source: Path, *, replace: bool = False) -> list[str]:
    """Returns what the admin should know."""
    refuse_to_overwrite_others()
    is_in_use = User.objects.exists()
    if is_in_use and not replace:
        raise Conflict("This install has accounts already. Restore into a new one, or add --replace.")
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=settings.DATA_DIR) as scratch:
        folder = Path(scratch)
        with _opened(source) as backup:
            backup.extractall(folder)
        _check(folder / archive.DATABASE)
        migrate_file(folder / archive.DATABASE)
        notes = [replaced.keep_a_backup()] if is_in_use else []
        if (folder / archive.FILES).is_dir():
            shutil.copytree(
                folder / archive.FILES, settings.MEDIA_ROOT, copy_function=shutil.move, dirs_exist_ok=True
            )
        _load(folder / archive.DATABASE)
        notes += _take_secrets(folder)
        if is_in_use:
            replaced.remove_files()
        return notes


def check_archive(source: Path) -> None:
    """The part of the checking that needs no install."""
    try:
        with _opened(source):
            pass
    except OSError as error:
        raise Invalid(f"Cannot restore {source}: {error.strerror}.") from None


@contextmanager
def _opened(source: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(source) as backup:
            if archive.Manifest.model_validate_json(backup.read(archive.MANIFEST)).version > archive.VERSION:
                raise Invalid(_FROM_THE_FUTURE)
            backup.getinfo(archive.DATABASE)
            yield backup
    except (KeyError, ValidationError):
        raise Invalid(
            f"{source} is not a Coppice backup. For an export of chats, use import_chats."
        ) from None
    except (BadZipFile, zlib.error, EOFError) as error:
        raise Invalid(f"{source} is not a backup, or is damaged or incomplete ({error}).") from None


def _check(database: Path) -> None:
    with opened_as_scratch(database):
        try:
            loader = MigrationLoader(connections[SCRATCH])
        except DatabaseError as error:
            raise Invalid(f"The backup's database cannot be read ({error}).") from None
    if not loader.applied_migrations:
        raise Invalid("The backup's database is empty.")
    squashed = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    if loader.applied_migrations.keys() - loader.disk_migrations.keys() - squashed:
        raise Invalid(_FROM_THE_FUTURE)


def _load(database: Path) -> None:
    with opened_as_scratch(database):
        if connection.vendor == "sqlite":
            connections[SCRATCH].ensure_connection()
            connections[SCRATCH].connection.backup(connection.connection)
        else:
            copy_all_rows(SCRATCH, DEFAULT_DB_ALIAS)
            connection.cursor().execute("ANALYZE")


def _take_secrets(folder: Path) -> list[str]:
    if (folder / archive.MCP_FILE).is_file():
        replaced.put_in_place(folder / archive.MCP_FILE, settings.MCP_FILE)
    if (folder / archive.SECRET_KEY).is_file():
        is_same = (folder / archive.SECRET_KEY).read_text() == settings.SECRET_KEY
        replaced.put_in_place(folder / archive.SECRET_KEY, settings.DATA_DIR / SECRET_KEY_FILE)
        if is_same or not settings.IS_SECRET_KEY_GIVEN:
            return []
        return ["COPPICE_SECRET_KEY differs from the backup's. Unset it, so that stored keys can be read."]
    holders: list[Connection | McpServer] = [*Connection.objects.all(), *McpServer.objects.all()]
    if names := ", ".join(holder.name for holder in holders if holder.stored_key() is None):
        return [f"The backup has no secret key. Put the old one back, or enter these keys again: {names}."]
    return []
