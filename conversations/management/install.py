"""What comes before every command: finding the install, or making one, and bringing it up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from conversations.core.errors import CoppiceError
from conversations.models.data_folder import has_data_folder, make_data_folder, make_private
from conversations.models.migrating import migrating_alone
from conversations.models.ownership import is_installed


def open_install(*, may_create: bool) -> None:
    os.umask(0o077)
    with _refusing_in_one_line():
        has_tables = is_installed()
        if may_create:
            make_data_folder()
        elif not has_data_folder():
            raise _no_install(f"the folder {settings.DATA_DIR}", "COPPICE_DATA_DIR")
        elif not has_tables:
            name = connection.settings_dict["NAME"]
            raise _no_install(f"the database {name}", "DATABASE_URL and COPPICE_DATA_DIR")
        make_private()


def bring_up_to_date(*, always: bool = False) -> None:
    with _refusing_in_one_line(), migrating_alone():
        if always or _has_migrations_to_apply():
            call_command("migrate", verbosity=0, skip_checks=True)


def first_line_of(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else "") or str(error).partition("\n")[0]


def _has_migrations_to_apply() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _no_install(place: str, names: str) -> CommandError:
    return CommandError(
        f"There is no Coppice install in {place}: check {names}. To make one, run serve or createuser."
    )


@contextmanager
def _refusing_in_one_line() -> Iterator[None]:
    try:
        yield
    except CoppiceError as error:
        raise CommandError(str(error)) from None
    except (DatabaseError, OSError) as error:
        raise CommandError(
            f"Cannot use the database ({first_line_of(error)}): check DATABASE_URL and COPPICE_DATA_DIR."
        ) from None
