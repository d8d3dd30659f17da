from argparse import ArgumentParser
from typing import Any

from conversations.actions.accounts.users import create_api_token
from conversations.management.base import CoppiceCommand, user_named


class Command(CoppiceCommand):
    help = "Prints a new API token for a user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, name: str, **_: Any) -> None:
        self.stdout.write(create_api_token(user_named(name)))
