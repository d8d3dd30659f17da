"""A SQLite file beside the install's own database. Every backup holds one, wherever it came from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from django.db import connections

from conversations.core.errors import Invalid
from conversations.outside.children import ChildFailed, run_module
from conversations.outside.environments import for_migrating

SCRATCH = "scratch"


@contextmanager
def opened_as_scratch(path: Path) -> Iterator[None]:
    options = {"init_command": "PRAGMA secure_delete=ON"}
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    connections.settings[SCRATCH] = connections.configure_settings({"default": given})["default"]
    try:
        yield
    finally:
        connections[SCRATCH].close()
        del connections[SCRATCH], connections.settings[SCRATCH]


def migrate_file(path: Path) -> None:
    """In a child process, for which it is the only database, so that no migration can touch the real one."""
    command = ["django", "migrate", "--verbosity", "0", "--skip-checks"]
    try:
        run_module(command, for_migrating(f"sqlite:///{quote(str(path))}"))
    except ChildFailed as cause:
        raise Invalid(f"The backup's database could not be brought up to date ({cause}).") from None
