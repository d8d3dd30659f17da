"""Safety copies, and what killed commands left, last as long as the trash."""

import os
import time
from datetime import timedelta
from uuid import uuid4

from django.test import override_settings
from django.utils import timezone

from conversations.actions.leftovers import forget_old_leftovers
from tests.support.waiting import eventually

OURS = [
    "coppice.sqlite3.before-restore",
    "coppice.sqlite3.before-conversations-0002_jobs",
    "coppice.sqlite3.before-sessions-0001_initial.part",
    "coppice.before-restore-20270102-030405-000006.zip",
    "coppice-draft-a1b2c3d4/database.sqlite3",
    "tmpa1b2c3d4/database.sqlite3",
    f"import-{uuid4()}/0",
]
NOT_OURS = ["coppice.sqlite3.before-my-experiment", "backup.zip", "tmpe5f6g7h8/notes.txt", "tmp/export"]


def leave(folder, names, days_ago):
    then = time.time() - timedelta(days=days_ago).total_seconds()
    for path in (folder / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("An erased word")
        for each in (path, path.parent):
            os.utime(each, (then, then))


def left_after(folder, names, days):
    with override_settings(DATA_DIR=folder, MCP_FILE=folder / "mcp.json"):
        forget_old_leftovers(timezone.now() + timedelta(days=days))
    return [name for name in names if (folder / name).exists()]


def test_they_go_after_thirty_days_and_nothing_else_does(tmp_path):
    kept = [*NOT_OURS, "coppice.sqlite3", "secret_key", "mcp.json"]
    leave(tmp_path, OURS + kept, days_ago=29)
    assert left_after(tmp_path, OURS + kept, days=0) == OURS + kept
    assert left_after(tmp_path, OURS + kept, days=2) == kept


def test_a_replaced_key_lasts_as_long_as_the_copy_that_needs_it_however_old_the_key_is(tmp_path):
    leave(tmp_path, ["secret_key", "mcp.json"], days_ago=400)
    leave(tmp_path, ["coppice.sqlite3.before-restore"], days_ago=0)
    for name in ("secret_key", "mcp.json"):
        (tmp_path / name).rename(tmp_path / f"{name}.before-restore")
    names = [path.name for path in tmp_path.iterdir()]
    assert left_after(tmp_path, names, days=29) == names
    assert left_after(tmp_path, names, days=31) == []


def test_a_server_removes_them_by_itself(new_server, tmp_path):
    leave(tmp_path / "data", OURS, days_ago=31)
    new_server()
    eventually(lambda: not any((tmp_path / "data" / name).exists() for name in OURS))
