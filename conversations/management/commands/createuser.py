import sys
from argparse import ArgumentParser
from getpass import getpass
from io import StringIO
from typing import Any

from django.core.management import CommandError

from conversations.actions.accounts.users import create_user
from conversations.management.base import CoppiceCommand


class Command(CoppiceCommand):
    help = "Adds an account."
    may_create_install = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="make it a superuser and a reviewer")
        parser.add_argument("--password-stdin", action="store_true", help="read the password from one line")

    def handle(self, name: str, admin: bool, password_stdin: bool, **_: Any) -> None:
        password = _read_password(password_stdin)
        if password == "":
            raise CommandError("The password is empty.")
        create_user(name, password, admin=admin)
        self.stdout.write(
            f"Created {name}." if password else f"Created {name} with no password, for API use."
        )


def _read_password(from_stdin: bool) -> str | None:
    stdin = sys.stdin or StringIO()
    if from_stdin:
        return stdin.readline().rstrip("\r\n")
    if not stdin.isatty():
        return None
    password = getpass("Password: ")
    if password != getpass("Password again: "):
        raise CommandError("The passwords differ.")
    return password
