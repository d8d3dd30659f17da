"""Copies that upgrades and restores keep, and what killed commands leave. No erasure reaches into them."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from conversations.models.data_folder import DRAFT_PREFIX, SECRET_KEY_FILE, sqlite_path
from conversations.queries.trash import KEPT_FOR

# Exactly the names that Coppice gives, so that a copy which the operator made by hand stays.
_COPY = r"\.before-(restore(-\d{8}-\d{6}-\d{6}(\.zip)?)?|[a-z]+-\d{4}_\w+)(\.part)?"
_DRAFT = rf"{DRAFT_PREFIX}\w{{8}}|import-[0-9a-f-]{{36}}"
# Version 0.1.0 gave its temporary folders no name of their own, so they are known by what they hold.
_UNNAMED_DRAFT = r"tmp\w{8}"
_DRAFT_CONTENTS = ("database.sqlite3", "database.sqlite3.part", "manifest.json", "export")
_OTHER_DRAFT_CONTENTS = ("backup", "files", "secret_key", "mcp.json")


def name_for_replaced(original: Path, suffix: str = "") -> Path:
    return Path(f"{original}.before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}{suffix}")


def forget_old_leftovers(now: datetime | None = None) -> None:
    before = ((now or timezone.now()) - KEPT_FOR).timestamp()
    for path, since in _leftovers():
        # Another server may be doing the same.
        with suppress(FileNotFoundError):
            if since < before:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _leftovers() -> Iterator[tuple[Path, float]]:
    """Each with the time that it has been kept since."""
    folder = settings.DATA_DIR
    for original in {folder / "coppice", folder / "coppice.sqlite3", sqlite_path() or folder / "coppice"}:
        for copy in _copies_of(original):
            with suppress(FileNotFoundError):
                yield copy, copy.stat().st_mtime
    # These were renamed, and so still have the time when they were written. Counting from the renaming, a
    # key outlasts every copy of the database that was made under it.
    for copy in (*_copies_of(folder / SECRET_KEY_FILE), *_copies_of(settings.MCP_FILE)):
        with suppress(FileNotFoundError):
            yield copy, copy.stat().st_ctime
    for path in list(folder.iterdir()):
        with suppress(FileNotFoundError, PermissionError):
            if _is_draft(path):
                yield path, max(each.lstat().st_mtime for each in (path, *path.iterdir()))


def _copies_of(original: Path) -> list[Path]:
    name = re.compile(re.escape(original.name) + _COPY)
    return [path for path in original.parent.glob("*.before-*") if name.fullmatch(path.name)]


def _is_draft(path: Path) -> bool:
    if path.is_symlink() or not path.is_dir():
        return False
    if not re.fullmatch(_UNNAMED_DRAFT, path.name):
        return bool(re.fullmatch(_DRAFT, path.name))
    names = {entry.name for entry in path.iterdir()}
    is_all_ours = all(name.startswith((*_DRAFT_CONTENTS, *_OTHER_DRAFT_CONTENTS)) for name in names)
    return is_all_ours and not names.isdisjoint(_DRAFT_CONTENTS)
