"""Deletes the files that no row names, such as those of a process that was killed between two writes."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from conversations.models import Import, StoredFile

logger = logging.getLogger(__name__)

# A file is written just before its row.
_SPARED_SECONDS = 600
_CLAIM = "files.claim"


def sweep_orphans() -> None:
    orphans = _unnamed_files()
    if not _is_this_databases_folder(orphans):
        logger.warning("The files folder was filled by another database, so nothing in it is swept")
        return
    for path, written_at in (orphans | _leftovers_of_imports()).items():
        if written_at < time.time() - _SPARED_SECONDS:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def _unnamed_files() -> dict[Path, float]:
    unnamed: dict[Path, float] = {}
    for folder in Path(settings.MEDIA_ROOT).glob("[0-9a-f][0-9a-f]"):
        # Listed before the rows are read, so that a new file's row is not missed.
        files = list(folder.iterdir())
        rows = StoredFile.objects.filter(pk__range=(folder.name, folder.name + "f" * 62))
        named = set(rows.values_list("content", flat=True))
        unnamed |= dict(_with_times([file for file in files if f"{folder.name}/{file.name}" not in named]))
    return unnamed


def _leftovers_of_imports() -> dict[Path, float]:
    paths = [*Path(settings.MEDIA_ROOT).glob("imports/*"), *Path(settings.DATA_DIR).glob("import-*-*-*-*-*")]
    ids = [str(key) for key in Import.objects.values_list("pk", flat=True)]
    return dict(_with_times([path for path in paths if not any(key in path.name for key in ids)]))


def _with_times(paths: list[Path]) -> Iterator[tuple[Path, float]]:
    for path in paths:
        with suppress(FileNotFoundError):
            yield path, path.stat().st_mtime


def _is_this_databases_folder(orphans: dict[Path, float]) -> bool:
    """To a server that is started with the wrong DATABASE_URL, every file looks like an orphan."""
    made_at: datetime = MigrationRecorder(connection).migration_qs.earliest("applied").applied
    claim = Path(settings.DATA_DIR, _CLAIM)
    if claim.exists() and claim.read_text() == made_at.isoformat():
        return True
    if orphans and (claim.exists() or min(orphans.values()) < made_at.timestamp()):
        return False
    claim.write_text(made_at.isoformat())
    return True
