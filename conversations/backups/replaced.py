"""What a restore does with the install that it replaces."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError

from conversations.actions import orphans
from conversations.actions.leftovers import name_for_replaced
from conversations.backups.backing_up import back_up
from conversations.core.errors import Conflict
from conversations.queries.trash import KEPT_FOR


def keep_a_backup() -> str:
    """With its own secret key, which the restore may replace. Returns where it is, in a sentence."""
    copy = name_for_replaced(settings.DATA_DIR / "coppice", ".zip")
    try:
        # A key from the environment is kept off the disk on purpose, and no restore changes it.
        back_up(copy, with_key=not settings.IS_SECRET_KEY_GIVEN, with_mcp_file=True)
    except (OSError, DatabaseError) as error:
        cause = str(error).partition("\n")[0]
        raise Conflict(
            f"This install could not be backed up first ({cause}), so nothing was replaced. "
            "Mend that, or restore into a new data folder and database."
        ) from None
    return f"The install that this replaced is kept for {KEPT_FOR.days} days, as the backup {copy}"


def remove_files() -> None:
    """All that the restored database does not name."""
    orphans.remove(orphans.unnamed_files() | orphans.leftovers_of_imports())


def put_in_place(restored: Path, target: Path) -> None:
    """An older backup may need the key that this replaces, so that is kept for a while too."""
    if target.is_file() and target.read_bytes() != restored.read_bytes():
        target.replace(name_for_replaced(target))
    restored.chmod(0o600)
    shutil.move(restored, target)
