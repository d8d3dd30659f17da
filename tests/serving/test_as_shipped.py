"""A server with the real settings, for each that tests/support/settings.py changes."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.fake_provider import FakeProvider, Reply
from tests.support.environment import isolated_environment
from tests.support.server import AS_SHIPPED, Server

SYNCHRONOUS_FULL = 2


@pytest.fixture(scope="module")
def provider():
    with FakeProvider() as running:
        yield running


@pytest.fixture(scope="module")
def shipped(provider, tmp_path_factory):
    logs_each_import = {"PYTHONPROFILEIMPORTTIME": "1"}
    environment = isolated_environment(tmp_path_factory.mktemp("data"), provider) | logs_each_import
    with Server(environment, program=AS_SHIPPED) as running:
        running.api = running.add_user()
        yield running


def test_litellm_is_loaded_before_the_first_message_that_needs_it(shipped, provider):
    shipped.printed(r"\| +(litellm)\n")
    assert provider.requests == []


def test_a_password_is_stored_with_a_slow_hash(shipped):
    with closing(sqlite3.connect(Path(shipped.environment["COPPICE_DATA_DIR"], "coppice.sqlite3"))) as stored:
        [(password,)] = stored.execute("SELECT password FROM conversations_user")
    hasher, rounds, *_ = password.split("$")
    assert (hasher, int(rounds) >= 600_000) == ("pbkdf2_sha256", True)


def test_a_commit_waits_for_the_disk(shipped):
    script = "from django import db; print(*db.connection.cursor().execute('PRAGMA synchronous').fetchone())"
    assert int(shipped.run("shell", "-v0", "-c", script)) >= SYNCHRONOUS_FULL


def test_a_browser_asks_again_for_a_script_that_an_upgrade_may_have_changed(shipped):
    script = httpx.get(f"{shipped.url}/static/js/chat.js", trust_env=False)
    assert script.headers["Cache-Control"] == "max-age=0, public"


def test_a_busy_provider_is_left_alone_for_longer_each_time(shipped, provider):
    asked_at = []

    def respond(request):
        asked_at.append(time.monotonic())
        return Reply(status=503) if len(asked_at) < 3 else Reply("At last")

    provider.respond = respond
    assert shipped.api.chat("Hello")[1][1]["text"] == "At last"
    first, second, third = asked_at
    assert (second - first >= 0.5, third - second >= 1) == (True, True)
