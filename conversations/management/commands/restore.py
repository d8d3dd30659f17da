from argparse import ArgumentParser
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error as DatabaseError

from conversations.backups.restoring import check_archive, restore
from conversations.management.base import CoppiceCommand
from conversations.management.install import first_line_of
from conversations.management.serving_lock import nothing_else_running


class Command(CoppiceCommand):
    help = "Brings back a backup, into SQLite or into the PostgreSQL database that DATABASE_URL names."
    may_create_install = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="Replaces an install that is in use.")

    def prepare(self, **options: Any) -> None:
        # First, so that a mistyped name makes no install.
        check_archive(options["file"])
        super().prepare(**options)

    def lock(self) -> AbstractContextManager[None]:
        return nothing_else_running()

    def handle(self, file: Path, replace: bool, **_: Any) -> None:
        try:
            notes = restore(file, replace=replace)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Cannot restore {file}: {first_line_of(error)}.") from None
        self.stdout.write("\n".join([f"Restored {file}.", *notes]))
