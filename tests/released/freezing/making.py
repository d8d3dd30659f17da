"""Runs inside the release's code: uses a new install, then saves it in each of the released formats."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import httpx

from tests.fake_provider import FakeProvider
from tests.formats import samples
from tests.released.calls import answer_the_client
from tests.released.freezing import attachments, branches, histories, people, program, recording, tool_calls
from tests.released.freezing.site import MCP_TOKEN, PROVIDER_KEY, Site
from tests.support import services
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.server import Server, manage
from tests.tools.servers import http_server

CLIENT_PROGRAM = Path(__file__).with_name("client_program.py")
# The tests' own settings would store passwords that no real install can check.
# This runs with the release's own test support, which may have no `AS_SHIPPED` to import.
AS_SHIPPED = [sys.executable, str(PROJECT_DIR / "manage.py")]


def use_a_new_install(folder, fake, mcp_url, made):
    """Ends in a crash, as only a call that is under way has a reservation."""
    folder.mkdir()
    declared = {"url": mcp_url, "headers": {"Authorization": f"Bearer {MCP_TOKEN}"}}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"declared": declared}}))
    # Failed sign-ins are counted in the database only where there is a Redis.
    with services.Redis() as redis, people.single_sign_on(folder.parent) as (port, variables):
        environment = isolated_environment(folder, fake) | variables | {"REDIS_URL": redis.url}
        environment["COPPICE_MAX_CYCLES"] = str(tool_calls.MAX_CYCLES)
        with Server(environment, port, AS_SHIPPED) as server:
            site = Site(server, fake)
            site.set_up(mcp_url)
            for part in (people, histories, tool_calls, attachments, branches):
                part.add_to(site)
            people.crash_during_a_reply(site)
        assert "Traceback" not in server.log
    assert not any(request.refused for request in fake.requests)
    server.run("backup", str(made / "backup.zip"), "--with-secret-key")
    server.run(
        "export_chats", "--user", "owner", "--format", "coppice", "--output", str(made / "export.json")
    )
    return site


def save_folder(folder, made):
    with closing(sqlite3.connect(folder / "coppice.sqlite3")) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        empty = [name for name in tables if not database.execute(f"SELECT 1 FROM {name}").fetchone()]
    assert not empty, f"These tables have no rows: {empty}"
    shutil.make_archive(made / "data-folder", "zip", folder)


def save_postgres_dump(scratch, made):
    """A restore migrates in SQLite, so only this lets a later migration meet old rows in PostgreSQL."""
    with services.Postgres() as postgres:
        url = postgres.new_database()
        environment = isolated_environment(scratch / "on-postgres") | {"DATABASE_URL": url}
        manage(environment, "restore", str(made / "backup.zip"), program=AS_SHIPPED).check_returncode()
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url])
    # Only psql knows these lines.
    lines = [line for line in dump.split(b"\n") if not line.startswith((b"\\restrict ", b"\\unrestrict "))]
    (made / "postgres.sql.gz").write_bytes(gzip.compress(b"\n".join(lines)))


def try_the_client_program(server, site, scratch):
    site.fake.respond = answer_the_client
    (scratch / "leaf.png").write_bytes(samples.png())
    account = {"COPPICE_URL": server.url, "COPPICE_TOKEN": site.facts["tokens"]["accountant"]}
    environment = account | {"PYTHONPATH": str(PROJECT_DIR)}
    subprocess.run([sys.executable, CLIENT_PROGRAM], cwd=scratch, env=environment, check=True)


def save_docs(made):
    with ZipFile(made / "docs.zip", "w", ZIP_DEFLATED) as archive:
        for page in sorted([PROJECT_DIR / "README.md", *PROJECT_DIR.glob("docs/*.md")]):
            archive.writestr(page.name, re.sub(r"--user [a-z]+", "--user NAME", page.read_text()))
        archive.write(CLIENT_PROGRAM, CLIENT_PROGRAM.name)


def check_for_local_paths(made, scratch):
    contents = [file.read_bytes() for file in made.glob("*.json")]
    contents += [gzip.decompress(file.read_bytes()) for file in made.glob("*.gz")]
    for file in made.glob("*.zip"):
        with ZipFile(file) as archive:
            contents += map(archive.read, archive.namelist())
    for path in (scratch, PROJECT_DIR, sys.prefix, sys.base_prefix):
        assert not any(os.fsencode(path) in content for content in contents), path


def make(commit, made, scratch):
    folder = scratch / "data"
    with FakeProvider(PROVIDER_KEY) as fake, http_server(MCP_TOKEN) as mcp_url:
        site = use_a_new_install(folder, fake, mcp_url, made)
        frozen_at = datetime.now(UTC).isoformat(timespec="seconds")
        save_folder(folder, made)
        environment = isolated_environment(folder) | {"COPPICE_AUTO_TITLE": "false"}
        with Server(environment, program=AS_SHIPPED) as server:
            openapi = httpx.get(f"{server.url}/api/v1/openapi.json", trust_env=False).json()
            answers = recording.answers_of(server, site)
            recording.check_against_the_provider(answers, site)
            calls = program.calls_to(server, site)
            try_the_client_program(server, site, scratch)
    save_postgres_dump(scratch, made)
    save_docs(made)
    facts = {"commit": commit, "frozen_at": frozen_at, **site.facts}
    (made / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    (made / "openapi.json").write_text(json.dumps(openapi) + "\n")
    (made / "answers.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode()))
    (made / "calls.json.gz").write_bytes(gzip.compress(json.dumps(calls).encode()))
    check_for_local_paths(made, scratch)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        make(sys.argv[1], Path(sys.argv[2]), Path(temporary))
