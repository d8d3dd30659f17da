"""Puts Django's own commands behind the check of the install that Coppice's commands make."""

from typing import Any

from django.core.management import BaseCommand

from conversations.management.base import CoppiceCommand
from conversations.management.install import bring_up_to_date, open_install


def guarded(name: str, command: BaseCommand) -> BaseCommand:
    execute = command.execute

    # Django calls this once it has read the arguments, so `--help` and a mistyped flag need no install.
    def execute_on_the_install(*args: Any, **options: Any) -> Any:
        open_install(may_create=name == "migrate" and not (options["plan"] or options["check_unapplied"]))
        # The others are for looking into a database, or mending it, as it is.
        if name == "changepassword":
            bring_up_to_date()
        return execute(*args, **options)

    if not isinstance(command, CoppiceCommand):
        command.execute = execute_on_the_install  # type: ignore[method-assign]
    return command
