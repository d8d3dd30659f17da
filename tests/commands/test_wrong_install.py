"""A mistyped data folder, or another app's database, is refused by every command and left as it was."""

import sqlite3
import sys
from contextlib import closing
from zipfile import ZipFile

import psycopg
import pytest

from tests.commands.test_serve import assert_one_line
from tests.released.installs import run_commands
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.server import manage
from tests.support.services import needs_services

BACKUP = PROJECT_DIR / "tests/released/fixtures/0.1.0/backup.zip"
NEED_AN_INSTALL = [
    *("backup good.zip", "token owner", "chat --user owner", "import_chats --user owner good.zip"),
    "export_chats --user owner --format markdown --output good.zip",
    *("changepassword owner", "migrate --plan", "migrate --check", "showmigrations", "dumpdata"),
    *("flush --no-input", "clearsessions", "shell -c pass", "createcachetable"),
]
MAKE_ONE = ["serve --port 0", "createuser owner", "migrate", f"restore '{BACKUP}' --replace"]

HISTORY = "CREATE TABLE django_migrations (id integer PRIMARY KEY, app text, name text, applied timestamp);"
OTHER_APPS = {
    "a shop": "CREATE TABLE orders (id integer);",
    "Django with an app of our name": f"""{HISTORY}
        INSERT INTO django_migrations VALUES (1, 'conversations', '0001_initial', '2020-01-01');
        CREATE TABLE auth_group (id integer); CREATE TABLE conversations_turn (id integer);""",
    "Django alone": f"{HISTORY} CREATE TABLE auth_group (id integer); INSERT INTO auth_group VALUES (1);",
}


def outcomes(environment, folder, lines):
    environment = environment | {"PYTHONPATH": str(PROJECT_DIR)}
    return run_commands(environment, folder, dict.fromkeys(lines, ""))


def not_refused(ran, cause):
    return {
        line: each
        for line, each in ran.items()
        if (each["status"], each["stderr"].count("\n"), cause in each["stderr"]) != (1, 1, True)
    }


def sqlite_database(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return {"DATABASE_URL": f"sqlite:///{path}"}


@pytest.mark.parametrize("folder", ["mistyped/data", "."])
def test_a_command_that_needs_an_install_makes_none_and_spares_the_good_backup(tmp_path, folder):
    (good := tmp_path / "good.zip").write_bytes(BACKUP.read_bytes())
    ran = outcomes(isolated_environment(tmp_path / folder), tmp_path, NEED_AN_INSTALL)
    assert not_refused(ran, f"no Coppice install in the folder {(tmp_path / folder).resolve()}") == {}
    assert (list(tmp_path.iterdir()), good.read_bytes()) == ([good], BACKUP.read_bytes())


def test_help_mistakes_and_checks_of_the_code_make_no_install(tmp_path):
    statuses = {"makemigrations --check": 0, "check": 0, "serve --help": 0, "changepassword --help": 0}
    statuses |= {"diffsettings": 0, "srve": 1, "serve --prot 1": 2, "serve --port 99999": 1, "restore no": 1}
    ran = outcomes(isolated_environment(tmp_path / "data"), tmp_path, statuses)
    assert {line: each["status"] for line, each in ran.items()} == statuses
    assert list(tmp_path.iterdir()) == []


def test_a_mistyped_database_is_not_made_beside_a_real_data_folder(tmp_path):
    (tmp_path / "secret_key").write_text("a" * 64)
    environment = isolated_environment(tmp_path) | {"DATABASE_URL": f"sqlite:///{tmp_path}/typo.sqlite3"}
    assert_one_line(manage(environment, "backup", str(tmp_path / "a.zip")), "no Coppice install", "typo")
    assert [path.name for path in tmp_path.iterdir()] == ["secret_key"]


@pytest.mark.parametrize("app", OTHER_APPS)
def test_another_apps_sqlite_file_is_refused_untouched(tmp_path, app):
    theirs = tmp_path / "theirs.sqlite3"
    environment = isolated_environment(tmp_path / "data") | sqlite_database(theirs, OTHER_APPS[app])
    theirs.chmod(0o644)
    before = theirs.read_bytes()
    assert not_refused(outcomes(environment, tmp_path, NEED_AN_INSTALL + MAKE_ONE), "another app's") == {}
    assert list(tmp_path.iterdir()) == [theirs]
    assert (theirs.read_bytes(), theirs.stat().st_mode & 0o777) == (before, 0o644)


@needs_services
@pytest.mark.parametrize("script", [*OTHER_APPS.values(), "CREATE SCHEMA shop; CREATE TABLE shop.orders ()"])
def test_another_apps_postgresql_database_is_refused_untouched(tmp_path, new_postgres_database, script):
    url, count = new_postgres_database(), "SELECT count(*) FROM pg_class"
    with psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute(script)
        before = theirs.execute(count).fetchone()
        environment = isolated_environment(tmp_path / "data") | {"DATABASE_URL": url}
        assert not_refused(outcomes(environment, tmp_path, NEED_AN_INSTALL + MAKE_ONE), "another app's") == {}
        assert (theirs.execute(count).fetchone(), list(tmp_path.iterdir())) == (before, [])


def test_a_first_migration_that_was_cut_short_goes_on(tmp_path):
    environment = isolated_environment(tmp_path) | {"PYTHONPATH": str(PROJECT_DIR)}
    script = """
import django
from django.db import connection
django.setup()
from django.db.migrations.executor import MigrationExecutor
MigrationExecutor(connection).migrate([("auth", "0001_initial")])"""
    manage(environment, "-c", script, program=[sys.executable]).check_returncode()
    assert manage(environment, "createuser", "owner").stdout.startswith("Created owner")


def test_a_database_that_is_shared_with_another_app_opens_but_is_never_restored_over(tmp_path):
    with ZipFile(BACKUP) as backup:
        shared = backup.extract("database.sqlite3", tmp_path)
        backup.extract("secret_key", tmp_path)
    environment = isolated_environment(tmp_path) | sqlite_database(shared, OTHER_APPS["a shop"])
    token, restore = outcomes(environment, tmp_path, ["token owner", MAKE_ONE[-1]]).values()
    assert (token["status"], restore["status"], "such as orders" in restore["stderr"]) == (0, 1, True)
    with closing(sqlite3.connect(shared)) as database:
        assert database.execute("SELECT count(*) FROM orders").fetchone() == (0,)
