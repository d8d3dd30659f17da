"""Brings a backup into this install's database, of either kind. Nothing changes until all is checked."""

import shutil
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections
from django.db.migrations.loader import MigrationLoader
from pydantic import ValidationError

from conversations.backups import archive
from conversations.backups.copying import copy_all_rows
from conversations.backups.scratch import SCRATCH, migrate_file, opened_as_scratch
from conversations.core.errors import Conflict, Invalid
from conversations.models import Connection, McpServer, User
from conversations.models.migrating import copy_sqlite_file

_FROM_THE_FUTURE = "This backup was made by a later version of Coppice. Upgrade, then restore it."


def restore(source: Path, *, replace: bool = False) -> list[str]:
    """Returns what the admin should know."""
    is_in_use = User.objects.exists()
    if is_in_use and not replace:
        raise Conflict("This install has accounts already. Restore into a new one, or add --replace.")
    with TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        folder = Path(scratch)
        _unpack(source, folder)
        _check(folder / archive.DATABASE)
        migrate_file(folder / archive.DATABASE)
        notes = _keep_what_is_replaced() if is_in_use else []
        if (folder / archive.FILES).is_dir():
            shutil.copytree(
                folder / archive.FILES, settings.MEDIA_ROOT, copy_function=shutil.move, dirs_exist_ok=True
            )
        _load(folder / archive.DATABASE)
        return notes + _take_secrets(folder)


def _unpack(source: Path, folder: Path) -> None:
    try:
        with ZipFile(source) as backup:
            if archive.Manifest.model_validate_json(backup.read(archive.MANIFEST)).version > archive.VERSION:
                raise Invalid(_FROM_THE_FUTURE)
            backup.getinfo(archive.DATABASE)
            backup.extractall(folder)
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
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    if loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced:
        raise Invalid(_FROM_THE_FUTURE)


def _keep_what_is_replaced() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    copy = Path(f"{connection.settings_dict['NAME']}.before-restore")
    copy_sqlite_file(copy)
    return [f"The database that this replaced is in {copy}."]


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
        _put_in_place(folder / archive.MCP_FILE, settings.MCP_FILE)
    if (folder / archive.SECRET_KEY).is_file():
        is_same = (folder / archive.SECRET_KEY).read_text() == settings.SECRET_KEY
        _put_in_place(folder / archive.SECRET_KEY, settings.DATA_DIR / "secret_key")
        if is_same or not settings.IS_SECRET_KEY_GIVEN:
            return []
        return ["COPPICE_SECRET_KEY differs from the backup's. Unset it, so that stored keys can be read."]
    holders: list[Connection | McpServer] = [*Connection.objects.all(), *McpServer.objects.all()]
    if names := ", ".join(holder.name for holder in holders if holder.stored_key() is None):
        return [f"The backup has no secret key. Put the old one back, or enter these keys again: {names}."]
    return []


def _put_in_place(restored: Path, target: Path) -> None:
    if target.is_file() and target.read_bytes() != restored.read_bytes():
        target.replace(f"{target}.before-restore")
    restored.chmod(0o600)
    shutil.move(restored, target)
