from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error as DatabaseError

from conversations.backups.restoring import restore
from conversations.management.base import CoppiceCommand, first_line_of
from conversations.management.serving_lock import no_server_running


class Command(CoppiceCommand):
    help = "Brings back a backup, into SQLite or into the PostgreSQL database that DATABASE_URL names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="Replaces an install that is in use.")

    def handle(self, file: Path, replace: bool, **_: Any) -> None:
        try:
            with no_server_running():
                notes = restore(file, replace=replace)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Cannot restore {file}: {first_line_of(error)}.") from None
        self.stdout.write("\n".join([f"Restored {file}.", *notes]))
