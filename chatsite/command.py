"""The entry point of `coppice`, `python -m coppice` and `python manage.py`."""

import os
import sys
from importlib import import_module
from types import ModuleType

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility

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

# These are about the code, so they need no install and are given no database.
_ABOUT_THE_CODE = ("check", "makemigrations")


class _Commands(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        if subcommand in (*_ABOUT_THE_CODE, "diffsettings"):
            return command
        # It imports models, so it must follow Django's set-up.
        from conversations.management.django_commands import guarded

        return guarded(subcommand, command)


def main(settings_module: str = "chatsite.settings") -> None:
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(_OVERVIEW)
        case ["version" | "--version"]:
            print(f"Coppice {__version__}")
        case _ if sys.platform == "win32":
            sys.exit("Coppice runs on Linux and macOS. On Windows, run it in WSL or in Docker.")
        case [name, *_]:
            _leave_an_ascii_locale()
            settings = _load_settings(settings_module)
            if name in _ABOUT_THE_CODE:
                settings.DATABASES["default"] = {"ENGINE": "django.db.backends.dummy"}
            _Commands(["coppice", *sys.argv[1:]]).execute()


def _leave_an_ascii_locale() -> None:
    """In one, Python cannot name a path that has an accent. Only a new start can change its encoding."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def _load_settings(module: str) -> ModuleType:
    """Django would hide a bad setting behind "Unknown command", or show a traceback."""
    # Not `setdefault`: a shell that is set up for another Django project must not redirect Coppice.
    os.environ["DJANGO_SETTINGS_MODULE"] = module
    try:
        return import_module(module)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
