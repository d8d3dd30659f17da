"""Opens what a release stored with today's code."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import psycopg

from tests.support.api import Api
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.server import Server, manage


def environment_for(folder, **variables):
    """With no connection of the environment's, so that the stored ones answer and LiteLLM is not loaded."""
    own = {"COPPICE_AUTO_TITLE": "false", "PYTHONPATH": str(PROJECT_DIR)}
    # Or a fault in the stored connections would have the built-in model download, and answer for them.
    own |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "no-models")}
    return isolated_environment(folder) | own | variables


def connect(environment):
    if url := environment.get("DATABASE_URL"):
        return psycopg.connect(url, autocommit=True)
    path = Path(environment["COPPICE_DATA_DIR"], "coppice.sqlite3")
    return closing(sqlite3.connect(path, isolation_level=None))


def unpack_folder(release, environment):
    shutil.unpack_archive(release.folder / "data-folder.zip", environment["COPPICE_DATA_DIR"])


def load_postgres_dump(release, environment):
    """The install as it would be had it run on PostgreSQL: the same folder, less its database."""
    unpack_folder(release, environment)
    Path(environment["COPPICE_DATA_DIR"], "coppice.sqlite3").unlink()
    with connect(environment) as database:
        database.execute(release.read("postgres.sql.gz"))


def restore_backup(release, environment):
    ran = manage(environment, "restore", str(release.folder / "backup.zip"))
    assert ran.returncode == 0, ran.stderr


def repoint(environment, provider_url, mcp_url):
    """The stored addresses have the ports of the freezing, where anything might be listening now."""
    with connect(environment) as database:
        database.execute(
            f"UPDATE conversations_connection SET base_url = '{provider_url}' WHERE base_url <> ''"
        )
        database.execute(f"UPDATE conversations_mcpserver SET url = '{mcp_url}' WHERE url <> ''")
    file = Path(environment["COPPICE_DATA_DIR"], "mcp.json")
    declared = json.loads(file.read_text())
    for server in declared["mcpServers"].values():
        server["url"] = mcp_url
    file.write_text(json.dumps(declared))


@contextmanager
def serving(release, environment):
    """A minute after the freezing, whatever today's date is."""
    time = datetime.fromisoformat(release.facts["frozen_at"]) + timedelta(minutes=1)
    program = [sys.executable, "-m", "tests.released.on_the_day", time.isoformat()]
    with Server(environment, program=program) as server:
        yield server
    assert "Traceback" not in server.log


def api_as(name, release, server):
    """With the token that the release gave out."""
    return Api(server.url, release.facts["tokens"][name])


def run_commands(environment, folder, commands):
    """Takes each command line with its input. Gives each one's `status`, `stdout` and `stderr`."""
    program = [sys.executable, "-m", "tests.released.several_commands"]
    ran = manage(environment, str(folder), stdin=json.dumps(commands), program=program)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)
