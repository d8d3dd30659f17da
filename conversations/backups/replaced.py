"""What a restore does with the install that it replaces."""

import re
import shutil
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError

from conversations.actions.leftovers import name_for_replaced
from conversations.backups.backing_up import back_up
from conversations.core.errors import Conflict
from conversations.models import Import, StoredFile
from conversations.queries.trash import KEPT_FOR

# A stored file, or a piece of an import. A mistyped data folder may have a files/ that holds other things.
_OUR_FILE = re.compile(r"[0-9a-f]{2}/[0-9a-f]{64}\w*|imports/[0-9a-f-]+\w*")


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


def import_folders() -> list[Path]:
    return [job.folder for job in Import.objects.all()]


def remove_files(import_folders: list[Path]) -> None:
    """All that the restored database does not name."""
    files = Path(settings.MEDIA_ROOT)
    named = set(StoredFile.objects.values_list("content", flat=True))
    for path in files.glob("*/*"):
        name = path.relative_to(files).as_posix()
        if _OUR_FILE.fullmatch(name) and name not in named:
            path.unlink(missing_ok=True)
    for folder in import_folders:
        shutil.rmtree(folder, ignore_errors=True)


def put_in_place(restored: Path, target: Path) -> None:
    """An older backup may need the key that this replaces, so that is kept for a while too."""
    if target.is_file() and target.read_bytes() != restored.read_bytes():
        target.replace(name_for_replaced(target))
    restored.chmod(0o600)
    shutil.move(restored, target)
