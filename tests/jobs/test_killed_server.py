"""A real server, and a real SIGKILL."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from conversations.actions.imports import uploads
from tests.support import chatgpt
from tests.support.trees import chain
from tests.support.waiting import eventually


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's files")
def test_an_erasure_goes_on_in_the_next_server(new_server, tmp_path):
    server, size = new_server(), 4000
    folder = Path(server.environment["COPPICE_DATA_DIR"])
    api = server.add_user()
    export = chatgpt.save(
        tmp_path / "c.json", chatgpt.conversation("long", chain(size), texts=["zqkilled"] * size)
    )
    [conversation] = json.loads(server.run("import_chats", "--user", "owner", "--json", export))[
        "conversations"
    ]
    api.http.delete(f"/conversations/{conversation}")
    assert api.http.delete("/trash").status_code == 204
    server.process.kill()
    server.process.wait()
    with closing(sqlite3.connect(folder / "coppice.sqlite3", isolation_level=None)) as database:
        assert 0 < database.execute("SELECT count(*) FROM conversations_turn").fetchone()[0] < size
        # In place of waiting for its lease to run out.
        database.execute("UPDATE conversations_job SET lease_expires_at = '2000-01-01'")
    api = new_server().api_for("owner")
    assert api.ok("GET", "/trash")["items"] == []
    eventually(lambda: not any(b"zqkilled" in file.read_bytes() for file in folder.glob("coppice.sqlite3*")))


def test_an_import_that_died_with_its_server_is_taken_up_again(server, user):
    data = json.dumps([chatgpt.conversation("resumed", chain(4))]).encode()
    job = uploads.begin(user, [("conversations.json", len(data))])
    uploads.add_chunk(user, job.id, 0, data)
    job.folder.mkdir()
    user.imports.update(status="running", touched_at=timezone.now() - timedelta(seconds=20))
    eventually(user.imports.filter(status="ended").exists)
    assert (user.conversations.get().turn_count, job.folder.exists()) == (4, False)
