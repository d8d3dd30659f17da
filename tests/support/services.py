"""Throwaway PostgreSQL and Redis servers, on loopback ports of their own."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.ports import free_port
from tests.support.waiting import eventually

ARE_WANTED = bool(os.environ.get("TEST_SERVICES"))
needs_services = pytest.mark.skipif(not ARE_WANTED, reason="run by bin/test --services")


def can_change_the_outcome_of(test):
    """Browser tests repeat the queries of the others, so those that add one are marked by hand."""
    uses_a_database = "database" in test.fixturenames and "browser" not in test.fixturenames
    return uses_a_database or needs_services.mark in test.iter_markers()


class Service:
    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="coppice-service-"))
        self.prepare()
        # Only now, or another worker could take it while `initdb` runs.
        self.port = free_port()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            options = {"cwd": self.folder, "user": self.user, "stdout": output, "stderr": output}
            self.process = subprocess.Popen(self.command(), **options)
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self, how=None):
        self.process.send_signal(how or self.stop_signal)
        self.process.wait(90)


class Postgres(Service):
    stop_signal = signal.SIGINT
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        command = [_program("initdb"), "-U", "coppice", "-A", "trust", "-E", "UTF8", "--no-sync", "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [_program("postgres"), "-D", "data", *address, "-c", "fsync=off"]

    def answers(self):
        try:
            psycopg.connect(self._url("postgres"), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, template="template1"):
        name = f"coppice_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def _url(self, name):
        return f"postgres://coppice@127.0.0.1:{self.port}/{name}"


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


def _program(name):
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[4])
    )
    return shutil.which(name) or installed[-1]
