"""What surrounds every `migrate`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from conversations.models.data_folder import make_data_folder
from conversations.models.ownership import is_installed

_MIGRATION_LOCK = 0xC0991CE


@contextmanager
def migrating_alone() -> Iterator[None]:
    """Servers that start together take turns, and all but the first find nothing to do."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock", mode=0o600):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()


def claim_install(**_: Any) -> None:
    """However `migrate` was started, it refuses another app's database, and gives ours a stored key."""
    is_installed()
    make_data_folder()


def copy_before_migrating(using: str, plan: Sequence[Any] = (), **_: Any) -> None:
    if plan and connections[using].vendor == "sqlite" and MigrationRecorder(connections[using]).has_table():
        first, _backwards = plan[0]
        copy = Path(f"{connections[using].settings_dict['NAME']}.before-{first.app_label}-{first.name}")
        copy_sqlite_file(copy, using)
        print(f"The database as it was before this migration is in {copy}.", file=sys.stderr)


def copy_sqlite_file(target: Path, using: str = "default") -> None:
    """As of one moment, while others go on writing."""
    draft = Path(f"{target}.part")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with connections[using].cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def use_write_ahead_log(using: str, **_: Any) -> None:
    """Lets SQLite's readers go on during a write. The file remembers the choice."""
    if connections[using].vendor == "sqlite":
        with connections[using].cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")


def create_rate_limit_table(using: str, **_: Any) -> None:
    """Always, so that adding REDIS_URL later needs no migration."""
    call_command("createcachetable", settings.RATE_LIMIT_TABLE, database=using, verbosity=0)
