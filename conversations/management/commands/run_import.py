from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand

from conversations.background import import_process


class Command(BaseCommand):
    help = "Internal: the server runs this for an import from the page."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("import_id", type=UUID)

    def handle(self, import_id: UUID, **_: Any) -> None:
        import_process.run(import_id)
