"""`backup` and `restore`, as real commands."""

import hashlib
import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from django.test import override_settings
from django.utils import timezone

from conversations.actions.leftovers import forget_old_leftovers
from conversations.management.serving_lock import nothing_else_running
from tests.commands.test_serve import assert_one_line
from tests.fake_provider import Call, FakeProvider, Reply
from tests.support.api import Api
from tests.support.environment import isolated_environment
from tests.support.server import Server, manage
from tests.support.services import needs_services
from tests.support.waiting import eventually

STORE_A_KEY = """
from django.test import Client
from conversations.models import Connection, User
connection = Connection(name="work", kind="compatible", base_url="{url}")
connection.set_key("{key}")
connection.save()
client = Client()
client.force_login(User.objects.get())
print(client.cookies["coppice_session"].value, User.objects.create(username="gone").pk)
User.objects.get(username="gone").delete()
"""
STORE_A_FILE = """
from django.core.files.base import ContentFile
from conversations.models import StoredFile
StoredFile(sha256="ab" * 32).content.save("ab/" + "ab" * 32, ContentFile(b"Earlier file"))
"""
EVERY_ROW = """
import hashlib, json
from django.apps import apps
for model in apps.get_models(include_auto_created=True):
    if model._meta.model_name != "session":
        rows = sorted(json.dumps(row, default=str, sort_keys=True) for row in model.objects.values_list())
        print(model._meta.label, len(rows), hashlib.sha256(repr(rows).encode()).hexdigest())
"""


def shell(environment, script):
    ran = manage(environment, "shell", "-v0", "-c", script)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def run(environment, *arguments):
    ran = manage(environment, *map(str, arguments))
    assert ran.returncode == 0, ran.stderr
    return ran.stdout + ran.stderr


class Original:
    """A used install, backed up with and without its secrets while someone was writing."""

    def __init__(self, folder, provider):
        self.provider, self.environment = provider, isolated_environment(folder / "data", provider)
        self.plain, self.with_secrets = folder / "plain.zip", folder / "with secrets.zip"
        with Server(self.environment) as server:
            self.api = server.add_user()
            script = STORE_A_KEY.format(url=provider.openai_url, key=provider.key)
            self.session_key, self.deleted_user_id = shell(self.environment, script).split()
            (folder / "data" / "mcp.json").write_text('{"mcpServers": {}}')
            self._use()
            self._back_up_while_writing()
            self.restoring_while_serving = manage(self.environment, "restore", str(self.plain), "--replace")
            self.turns = self.api.turns(self.conversation)
            self.found = self.api.ok("GET", "/search?q=nightjar")
            assert self.found["count"]
        run(self.environment, "backup", self.with_secrets, "--with-secret-key")
        self.rows = shell(self.environment, EVERY_ROW)

    def _use(self):
        self.conversation = self.api.create(system_prompt="Be brief.", tools=["calculator"])
        self.provider.script(Reply(reasoning="Hm.", calls=[Call("calculator", {"expression": "2+2"})]))
        file = self.api.upload("notes.txt", "Thrée 🌳".encode())
        question, reply = self.api.send(
            self.conversation, None, "A nightjar", parts=[file], model="openai/gpt-4o"
        )
        self.api.ok("PUT", f"/turns/{reply['id']}/name", name="First")
        variants = [{"setup": {"system_prompt": "Rhyme.", "temperature": 0.5}}]
        grid = self.api.ok("POST", f"/turns/{reply['id']}/experiment", variants=variants)
        self.api.ok("PUT", f"/experiments/{grid['id']}/picks/0", column=0)
        self.api.regenerate(reply, instruction="Shorter")
        self.api.ok("DELETE", f"/turns/{self.api.edit(question, 'Pruned')[0]['id']}")

    def _back_up_while_writing(self):
        leaving, self.busy = threading.Event(), self.api.create()

        def write():
            while not leaving.wait(0.1):
                self.api.send(self.busy, None, "Busy", parts=[self.api.upload("a.txt", uuid4().hex.encode())])

        writer = threading.Thread(target=write)
        writer.start()
        try:
            eventually(lambda: self.api.turns(self.busy))
            run(self.environment, "backup", self.plain)
        finally:
            leaving.set()
            writer.join()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with FakeProvider() as provider:
        yield Original(tmp_path_factory.mktemp("original"), provider)


@pytest.fixture
def new_install(original, tmp_path):
    return isolated_environment(tmp_path / "new data", original.provider)


def assert_works_as_before(original, environment):
    with Server(environment) as server:
        api = Api(server.url, original.api.token)
        assert api.turns(original.conversation) == original.turns
        assert api.ok("GET", "/search?q=nightjar") == original.found
        for conversation in (original.conversation, original.busy):
            turns = api.turns(conversation)
            files = [(turn, part) for turn in turns for part in turn["parts"] if part["type"] == "file"]
            assert files
            for turn, file in files:
                stored = api.http.get(f"/turns/{turn['id']}/files/{file['sha256']}").content
                assert hashlib.sha256(stored).hexdigest() == file["sha256"]
        assert api.send(original.conversation, original.turns[-1], "More")[1]["status"] == "complete"
        return api.http.post(f"/turns/{original.turns[-1]['id']}/regenerate", json={"model": "work/model-a"})


def contents_of(path):
    with zipfile.ZipFile(path) as backup:
        return b"".join(map(backup.read, backup.namelist()))


def test_a_live_backup_restores_whole_and_holds_no_secret(original, new_install, tmp_path):
    everything = contents_of(original.plain)
    secret_key = Path(original.environment["COPPICE_DATA_DIR"], "secret_key").read_text()
    assert secret_key.encode() in contents_of(original.with_secrets)
    for secret in (secret_key, original.provider.key, original.session_key, original.api.token):
        assert secret.encode() not in everything
    assert original.plain.stat().st_mode & 0o077 == 0

    assert "enter these keys again: work" in run(new_install, "restore", original.plain)
    assert "secret key has changed" in assert_works_as_before(original, new_install).text


def test_with_its_secret_key_every_row_and_stored_key_comes_back(original, new_install, tmp_path):
    run(new_install, "restore", original.with_secrets)
    assert shell(new_install, EVERY_ROW) == original.rows
    assert (tmp_path / "new data" / "mcp.json").is_file()
    with closing(sqlite3.connect(tmp_path / "new data" / "coppice.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert assert_works_as_before(original, new_install).json()["replies"][0]["status"] == "complete"


@needs_services
def test_an_install_grows_into_postgresql_and_can_come_back(
    original, new_install, new_postgres_database, tmp_path
):
    grown = new_install | {"DATABASE_URL": new_postgres_database()}
    run(grown, "restore", original.with_secrets)
    assert shell(grown, EVERY_ROW) == original.rows

    run(grown, "backup", tmp_path / "grown.zip")
    shrunk = isolated_environment(tmp_path / "shrunk")
    run(shrunk, "restore", tmp_path / "grown.zip")
    assert shell(shrunk, EVERY_ROW) == original.rows

    add_user = "from conversations.models import User; print(User.objects.create(username='next').pk)"
    assert [int(shell(each, add_user)) for each in (grown, shrunk)] == [int(original.deleted_user_id) + 1] * 2
    assert assert_works_as_before(original, grown).json()["replies"][0]["status"] == "complete"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("files/*/*")}


@pytest.mark.parametrize("on", ["sqlite", pytest.param("postgresql", marks=needs_services)])
def test_each_replaced_install_is_kept_as_a_backup_that_brings_it_back_whole(
    original, new_install, tmp_path, request, on
):
    if on == "postgresql":
        new_install["DATABASE_URL"] = request.getfixturevalue("new_postgres_database")()
    folder, theirs = tmp_path / "new data", Path(original.environment["COPPICE_DATA_DIR"])
    assert_one_line(original.restoring_while_serving, "server is using")
    run(new_install, "createuser", "earlier")
    rows = shell(new_install, STORE_A_FILE + EVERY_ROW)
    files, key = files_in(folder), (folder / "secret_key").read_text()
    (folder / "files" / "ab" / "not-ours").write_bytes(b"")
    assert_one_line(manage(new_install, "restore", str(original.with_secrets)), "--replace")

    said = run(new_install, "restore", original.with_secrets, "--replace")
    [first] = folder.glob("*.zip")
    assert str(first) in said
    assert shell(new_install, EVERY_ROW) == original.rows
    (folder / "files" / "ab" / "not-ours").unlink()
    assert files_in(folder) == files_in(theirs)
    assert [path.read_text() for path in folder.glob("secret_key.before-*")] == [key]

    run(new_install, "restore", first, "--replace")
    assert shell(new_install, EVERY_ROW) == rows
    assert (files_in(folder), (folder / "secret_key").read_text()) == (files, key)
    [second] = {*folder.glob("*.zip")} - {first}
    assert b"Earlier file" in contents_of(first)
    assert "Thrée".encode() in contents_of(second)

    with override_settings(DATA_DIR=folder, MCP_FILE=folder / "mcp.json"):
        forget_old_leftovers(timezone.now() + timedelta(days=31))
    assert list(folder.glob("*before*")) == []


def test_no_backup_is_made_in_the_middle_of_a_restore(original, tmp_path):
    folder = Path(original.environment["COPPICE_DATA_DIR"])
    with override_settings(DATA_DIR=folder), nothing_else_running():
        assert_one_line(manage(original.environment, "backup", str(tmp_path / "a.zip")), "being restored")


def test_an_install_with_nothing_in_it_never_replaces_a_good_backup(original, new_server, tmp_path):
    good = Path(shutil.copy(original.plain, tmp_path))
    assert_one_line(manage(new_server().environment, "backup", str(good)), "no accounts", "not replaced")

    moved = shutil.copytree(original.environment["COPPICE_DATA_DIR"], tmp_path / "moved")
    shutil.rmtree(moved / "files")
    assert_one_line(manage(isolated_environment(moved), "backup", str(good)), "none of its attached files")
    assert good.read_bytes() == original.plain.read_bytes()


def test_what_cannot_be_restored_is_named_and_changes_nothing(original, new_install, tmp_path):
    def changed(name, **members):
        with zipfile.ZipFile(original.plain) as old, zipfile.ZipFile(tmp_path / name, "w") as new:
            for member in old.namelist():
                new.writestr(member, members.get(member.partition(".")[0], old.read(member)))

    whole = original.plain.read_bytes()
    (tmp_path / "short").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "flipped").write_bytes(whole.replace("Thrée".encode(), b"Other!"))
    changed("export", manifest="{}")
    changed("garbled", database="not a database" * 100)
    changed("later", manifest=json.dumps({"format": "coppice-backup", "version": 99, "created_at": 0}))
    with (
        zipfile.ZipFile(original.plain) as old,
        closing(sqlite3.connect(old.extract("database.sqlite3", tmp_path))) as db,
    ):
        db.execute("INSERT INTO django_migrations VALUES (999, 'conversations', '9999_later', '2099-01-01')")
        db.commit()
    changed("migrated", database=(tmp_path / "database.sqlite3").read_bytes())

    causes = {
        "absent": "No such file",
        "short": "damaged",
        "flipped": "damaged",
        "export": "not a Coppice backup",
    }
    for name, cause in (
        causes | {"garbled": "cannot be read", "later": "Upgrade", "migrated": "Upgrade"}
    ).items():
        assert_one_line(manage(new_install, "restore", str(tmp_path / name)), cause)
    assert not (tmp_path / "new data" / "files").exists()
    assert_one_line(manage(new_install, "token", "owner"), "no user named")


def test_a_backup_never_takes_the_place_of_some_other_file(original, tmp_path):
    database = Path(original.environment["COPPICE_DATA_DIR"], "coppice.sqlite3")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        export.writestr("conversations.json", "[]")
    for other in (database, tmp_path / "export.zip"):
        assert_one_line(manage(original.environment, "backup", str(other)), "is not a backup")
    run(original.environment, "backup", shutil.copy(original.plain, tmp_path))
    assert_one_line(manage(original.environment, "backup", str(tmp_path / "no" / "such.zip")), "Cannot write")


def test_migrating_copies_the_sqlite_file_first(tmp_path):
    environment = isolated_environment(tmp_path)
    run(environment, "createuser", "owner")
    assert list(tmp_path.glob("*before*")) == []
    with closing(sqlite3.connect(tmp_path / "coppice.sqlite3")) as database:
        database.executescript(
            "DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'"
        )

    said = manage(environment, "token", "owner")
    [copy] = tmp_path.glob("*before*")
    assert (str(copy) in said.stderr, said.stdout.startswith("coppice_")) == (True, True)
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT username FROM conversations_user").fetchall() == [("owner",)]
        assert database.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall() == []
