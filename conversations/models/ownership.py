"""Whose database the settings name. DATABASE_URL is a name that many other apps use too."""

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from conversations.core.errors import Conflict
from conversations.models.data_folder import sqlite_path

# Two, since another project may well have an app named conversations.
_OURS_ALONE = {"conversations_turn", "conversations_requestrecord"}
_HISTORY = "django_migrations"
# A first migration that is cut short leaves these, with no rows.
_MADE_BEFORE_OURS = {"django_content_type", "auth_permission", "auth_group", "auth_group_permissions"}

# An extension's tables come with many an empty database. A URL that chooses a schema has only that one.
_POSTGRESQL_TABLES = """
    SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE relkind IN ('r', 'p') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
        AND (pg_table_is_visible(c.oid) OR current_schema() = 'public')
        AND NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
        )"""


def is_installed() -> bool:
    """Whether the database has Coppice's tables. It only reads, and refuses one that has only others'."""
    tables = _tables()
    if tables >= _OURS_ALONE:
        return True
    theirs = {name for name in tables - {_HISTORY} if name not in _MADE_BEFORE_OURS or _has_rows(name)}
    # Looks again, since another server may have been migrating meanwhile.
    if theirs and not _tables() >= _OURS_ALONE:
        raise Conflict(
            f"The database {connection.settings_dict['NAME']} is another app's, with tables such as "
            f"{min(theirs - _MADE_BEFORE_OURS or theirs)}, so it was left alone. "
            "Unset DATABASE_URL, or set it to Coppice's database or an empty one."
        )
    return bool(theirs)


def refuse_to_overwrite_others() -> None:
    """For a database that has both. A restore replaces a whole SQLite file, and Django's tables anywhere."""
    if connection.vendor == "sqlite":
        ours = {*connection.introspection.django_table_names(), _HISTORY, settings.RATE_LIMIT_TABLE}
        theirs = {name for name in _tables() - ours if not name.startswith("conversations_")}
    else:
        theirs = {app for app, _ in MigrationRecorder(connection).applied_migrations()} - {*apps.app_configs}
    if theirs:
        raise Conflict(
            f"The database {connection.settings_dict['NAME']} also holds another app's data, such as "
            f"{min(theirs)}, which a restore would harm. Set DATABASE_URL to an empty database."
        )


def _tables() -> set[str]:
    if path := sqlite_path():
        # Connecting would create it.
        return set(connection.introspection.table_names()) if path.exists() else set()
    with connection.cursor() as cursor:
        return {name for [name] in cursor.execute(_POSTGRESQL_TABLES).fetchall()}


def _has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        return cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None
