"""The entry point of `coppice`, `python -m coppice` and `python manage.py`."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from chatsite import __version__

# Django's own overview buries these among thirty that nobody should need.
_OVERVIEW = """\
Usage: coppice COMMAND [options]

  serve           Run the site
  createuser      Add an account
  changepassword  Set an account's password
  token           Print a new API token
  chat            Chat in the terminal
  import_chats    Import conversations from other apps
  export_chats    Export conversations
  backup          Write the database and the files to one file
  restore         Bring back a backup

`coppice COMMAND --help` gives a command's options."""


def main(settings_module: str = "chatsite.settings") -> None:
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(_OVERVIEW)
        case ["version" | "--version"]:
            print(f"Coppice {__version__}")
        case _:
            _load_settings(settings_module)
            execute_from_command_line(["coppice", *sys.argv[1:]])


def _load_settings(module: str) -> None:
    """Django would hide a bad setting behind "Unknown command", or show a traceback."""
    # Not `setdefault`: a shell that is set up for another Django project must not redirect Coppice.
    os.environ["DJANGO_SETTINGS_MODULE"] = module
    try:
        import_module(module)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
