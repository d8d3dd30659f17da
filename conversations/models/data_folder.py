"""The folder that holds an install's files and secret key, and as a rule its database."""

import stat
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock

from conversations.core.errors import Invalid

SECRET_KEY_FILE = "secret_key"
DRAFT_PREFIX = "coppice-draft-"
"""Of the temporary folders of backups, restores and exports."""

_KEY_LOCK = "secret_key.lock"
_OUR_NAMES = (
    *("coppice.sqlite3*", "coppice.before-*", "secret_key*", "mcp.json*", ".env", "files"),
    *("migrate.lock", "serving.lock", "import-????????-????-*", f"{DRAFT_PREFIX}*"),
)
_GROUP_AND_OTHERS = 0o077


def sqlite_path() -> Path | None:
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def has_data_folder() -> bool:
    """That the folder exists is not enough: a mistyped path can name some other one."""
    return bool(_signs_of_an_install())


def _signs_of_an_install() -> list[Path]:
    paths = (settings.DATA_DIR / name for name in (_KEY_LOCK, "coppice.sqlite3", SECRET_KEY_FILE))
    return [path for path in paths if path.exists()]


def make_data_folder() -> None:
    """Stores the secret key that the settings made up, or takes that of a process which got there first."""
    folder = settings.DATA_DIR
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / _KEY_LOCK, mode=0o600):
            if not settings.IS_SECRET_KEY_GIVEN:
                settings.SECRET_KEY = _stored(folder / SECRET_KEY_FILE, settings.SECRET_KEY)
    except OSError as error:
        raise Invalid(
            f"Cannot write to {folder} ({error.strerror}): set COPPICE_DATA_DIR to a folder that you own."
        ) from None


def _stored(path: Path, new_key: str) -> str:
    if not (path.exists() and path.read_text().strip()):
        path.touch(mode=0o600)
        path.write_text(new_key)
    return path.read_text().strip()


def make_private() -> None:
    """What is made from now on is private already. This is for what was made before, or copied in."""
    owner = _signs_of_an_install()[0].stat().st_uid
    entries = list(settings.DATA_DIR.iterdir())
    ours = [entry for entry in entries if any(fnmatch(entry.name, name) for name in _OUR_NAMES)]
    # A folder that holds other things too, such as a home folder, is not ours to close.
    if ours == entries and not settings.DATA_DIR.stat().st_mode & stat.S_ISVTX:
        _close(settings.DATA_DIR, owner)
    if database := sqlite_path():
        ours += (Path(f"{database.resolve()}{suffix}") for suffix in ("", "-wal", "-shm"))
    for path in (*ours, Path(settings.MEDIA_ROOT).resolve()):
        _close_with_contents(path, owner)


def _close_with_contents(path: Path, owner: int) -> None:
    """A folder is closed after its contents, so one that is closed need never be walked again."""
    with suppress(OSError):
        if not path.is_symlink() and path.stat().st_mode & _GROUP_AND_OTHERS:
            for entry in path.iterdir() if path.is_dir() else ():
                _close_with_contents(entry, owner)
            _close(path, owner)


def _close(path: Path, owner: int) -> None:
    # It may be on a read-only mount, or on a file system that has no modes.
    with suppress(OSError):
        found = path.stat()
        # Closing another user's file, such as an mcp.json that root wrote, would shut the server out.
        if found.st_uid == owner and found.st_mode & _GROUP_AND_OTHERS:
            path.chmod(stat.S_IMODE(found.st_mode) & ~_GROUP_AND_OTHERS)
