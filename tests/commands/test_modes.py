"""Only the owner can read an install, and what is written from it."""

import os
import shutil

import pytest

from tests.commands.test_wrong_install import BACKUP
from tests.support.environment import isolated_environment
from tests.support.server import manage


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def open_to_others(folder):
    return sorted(path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077)


def test_all_that_a_new_install_writes_is_private(new_server, fake, tmp_path):
    server, folder = new_server(fake, empty=True), tmp_path / "data"
    api = server.add_user()
    api.send(api.create(), None, "Read this", parts=[api.upload("a.txt", b"Private")])
    (folder / "earlier.md").write_text("An export from before")
    for name, kind in {"earlier.md": "markdown", "xs": "xs"}.items():
        server.run("export_chats", "--user", "owner", "--format", kind, "--output", str(folder / name))
    assert list(folder.glob("files/*/*"))
    assert "DATABASE_URL" in server.environment or (folder / "coppice.sqlite3-wal").exists()
    assert open_to_others(folder) == []


def test_an_existing_install_is_made_private_once_and_others_things_are_left(tmp_path):
    folder = tmp_path / "data"
    shutil.unpack_archive(BACKUP.with_name("data-folder.zip"), folder)
    (folder / "coppice.sqlite3-wal").touch()
    assert {"data", "files", "coppice.sqlite3", "secret_key"} < {*open_to_others(folder)}
    manage(isolated_environment(folder), "token", "owner").check_returncode()
    assert open_to_others(folder) == []

    # It is behind a closed folder, so a start need not walk the files to find it.
    (folder / "files" / "copied-in").touch()
    # As if the data folder were someone's home.
    folder.chmod(0o755)
    (folder / "notes.txt").touch()
    manage(isolated_environment(folder), "token", "owner").check_returncode()
    assert open_to_others(folder) == ["copied-in", "data", "notes.txt"]
