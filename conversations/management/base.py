from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from conversations.core.errors import CoppiceError
from conversations.models import User
from conversations.models.migrating import migrating_alone


class CoppiceCommand(BaseCommand):
    """Works on a new data folder, and ends with one line when something is refused."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.migrate()
            return super().execute(*args, **options)
        except CoppiceError as error:
            raise CommandError(str(error)) from None

    def migrate(self) -> None:
        try:
            with migrating_alone():
                if self.needs_migrating():
                    call_command("migrate", verbosity=0, skip_checks=True)
        except DatabaseError as error:
            cause = first_line_of(error)
            raise CommandError(
                f"Cannot use the database ({cause}): check DATABASE_URL and COPPICE_DATA_DIR."
            ) from None

    def needs_migrating(self) -> bool:
        executor = MigrationExecutor(connection)
        return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def first_line_of(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else "") or str(error).partition("\n")[0]


def user_named(name: str) -> User:
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        raise CommandError(f"There is no user named {name}. Add one with the createuser command.")
    return user
