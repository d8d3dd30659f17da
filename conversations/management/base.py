from contextlib import AbstractContextManager
from typing import Any

from django.core.management import BaseCommand, CommandError

from conversations.core.errors import CoppiceError
from conversations.management.install import bring_up_to_date, open_install
from conversations.management.serving_lock import no_restore_running
from conversations.models import User


class CoppiceCommand(BaseCommand):
    """Works on an install that is up to date, and ends with one line when something is refused."""

    requires_system_checks = []
    may_create_install = False
    """Any other command that finds none has been given a wrong folder or database."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare(**options)
            with self.lock():
                return super().execute(*args, **options)
        except CoppiceError as error:
            raise CommandError(str(error)) from None

    def prepare(self, **options: Any) -> None:
        open_install(may_create=self.may_create_install)
        bring_up_to_date()

    def lock(self) -> AbstractContextManager[None]:
        return no_restore_running()


def user_named(name: str) -> User:
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        raise CommandError(f"There is no user named {name}. Add one with the createuser command.")
    return user
