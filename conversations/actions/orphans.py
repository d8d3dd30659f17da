"""Deletes the files that no row names, such as those of a process that was killed between two writes."""

import logging
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from conversations.core.batches import batches
from conversations.models import Import, StoredFile

logger = logging.getLogger(__name__)

# A file is written just before its row.
_SPARED_SECONDS = 600
_CLAIM = "files.claim"
_STORED_FILE = re.compile(r"[0-9a-f]{2}/[0-9a-f]{64}\w*")
_ID = "-".join("[0-9a-f]" * length for length in (8, 4, 4, 4, 12))


def sweep_orphans() -> None:
    files = unnamed_files()
    if not _is_this_databases_folder(files):
        logger.warning("The files folder was filled by another database, so nothing in it is swept")
        return
    remove(
        path for path, at in (files | leftovers_of_imports()).items() if at < time.time() - _SPARED_SECONDS
    )


def unnamed_files() -> dict[Path, float]:
    """Each with when it was written. A mistyped data folder may have a files/ that holds other things."""
    folder = Path(settings.MEDIA_ROOT)
    names = (path.relative_to(folder).as_posix() for path in folder.glob("??/*"))
    unnamed: dict[Path, float] = {}
    for some in batches(filter(_STORED_FILE.fullmatch, names)):
        rows = StoredFile.objects.filter(pk__in=[name[3:67] for name in some])
        named = set(rows.values_list("content", flat=True))
        unnamed.update(_with_times([folder / name for name in some if name not in named]))
    return unnamed


def leftovers_of_imports() -> dict[Path, float]:
    paths = [
        *Path(settings.MEDIA_ROOT).glob(f"imports/{_ID}-*"),
        *Path(settings.DATA_DIR).glob(f"import-{_ID}"),
    ]
    ids = [str(key) for key in Import.objects.values_list("pk", flat=True)]
    return dict(_with_times([path for path in paths if not any(key in path.name for key in ids)]))


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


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
