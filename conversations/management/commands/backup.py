from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error as DatabaseError

from conversations.backups.backing_up import back_up
from conversations.management.base import CoppiceCommand
from conversations.management.install import first_line_of


class Command(CoppiceCommand):
    help = "Writes the database and the attached files to one file. The server can go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--with-secret-key",
            action="store_true",
            help="Also the secret key, and mcp.json, which can hold keys.",
        )

    def handle(self, file: Path, with_secret_key: bool, **_: Any) -> None:
        try:
            missing = back_up(file.resolve(), with_key=with_secret_key, with_mcp_file=with_secret_key)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Cannot write {file}: {first_line_of(error)}.") from None
        for name in missing:
            self.stderr.write(f"files/{name} is missing from the data folder, so the backup lacks it too.")
        self.stdout.write(f"Wrote {file}, {'with' if with_secret_key else 'without'} the secret key.")
