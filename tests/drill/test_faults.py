"""Each fault strikes while six people chat and two pages follow. `Drill.finish` checks what must hold."""

import importlib.util
import os
import random
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from conversations.providers.kinds import STARTER_MODEL
from tests.browser.tab import OF_A_LOST_SERVER
from tests.drill.writers import respond
from tests.fake_provider import Reply
from tests.live.test_socket import watch
from tests.support.services import needs_services
from tests.support.waiting import eventually

pytestmark = [needs_services, pytest.mark.console_errors(*OF_A_LOST_SERVER, "status of 503", "status of 507")]


def reply_held_on(site, number, fake):
    """It has three words saved, and goes on when it is told to."""
    held = Reply("one two three four five", pause_after=3)
    fake.respond = lambda request: held if request.last_user_text == "Hold" else respond(request)
    api = site.api_at(number)
    _, reply = api.send(api.create(), None, "Hold", wait=False)
    eventually(lambda: api.turn(reply)["text"] == "one two three ")
    return held, reply


def outcome_of(site, reply):
    ended = site.api.finished(reply)
    return ended["error_kind"] or ended["status"], ended["text"]


def test_a_server_is_killed(cluster, under_load, fake):
    drill = under_load(cluster)
    _, reply = reply_held_on(cluster, 0, fake)
    cluster.servers[0].process.kill()
    cluster.servers[0].process.wait()
    assert outcome_of(cluster, reply) == ("interrupted", "one two three ")
    cluster.start_again(0)
    assert set(drill.finish()) - {"interrupted"} == {"complete"}


def test_a_server_is_told_to_stop(cluster, under_load, fake):
    drill = under_load(cluster)
    _, stalled = reply_held_on(cluster, 1, fake)
    held, finishing = reply_held_on(cluster, 1, fake)
    leaving = cluster.servers[1]
    leaving.process.terminate()
    leaving.printed("(Waiting for running replies)")
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{leaving.url}/healthz", trust_env=False)
    held.resume()
    assert leaving.process.wait(90) == 0
    assert cluster.api.turn(stalled)["status"] == "failed"
    assert outcome_of(cluster, stalled)[1] == "one two three "
    assert outcome_of(cluster, finishing) == ("complete", "one two three four five")
    cluster.start_again(1)
    assert set(drill.finish()) == {"complete"}


@pytest.mark.parametrize("how", ["restarted", "frozen"])
def test_redis_fails(cluster, under_load, fake, how):
    def are_cut_off():
        return {cluster.metric(number, "coppice_redis_down") for number in (0, 1)}

    drill, redis = under_load(cluster), cluster.redis
    redis.stop(signal.SIGKILL) if how == "restarted" else redis.process.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: are_cut_off() == {1})
        drill.go_on()
        cluster.sign_in()
        _, reply = reply_held_on(cluster, 0, fake)
        cluster.api_at(1).ok("POST", f"/turns/{reply['id']}/stop")
        assert outcome_of(cluster, reply) == ("stopped", "one two three ")
    finally:
        redis.start() if how == "restarted" else redis.process.send_signal(signal.SIGCONT)
    eventually(lambda: are_cut_off() == {0})
    assert (set(drill.finish()), drill.refusals) == ({"complete"}, set())


def test_postgresql_is_down_for_longer_than_a_lease(cluster, under_load, fake):
    drill = under_load(cluster)
    held, reply = reply_held_on(cluster, 0, fake)
    # It skips its shutdown checkpoint, and must recover as after a crash.
    cluster.postgres.stop(signal.SIGQUIT)
    try:
        held.resume()
        assert httpx.get(f"{cluster.url}/healthz", trust_env=False, timeout=60).status_code == 503
        page = httpx.get(cluster.url, headers=cluster.headers, trust_env=False, timeout=60)
        assert (page.status_code, "database cannot be reached" in page.text) == (503, True)
        time.sleep(16)
    finally:
        cluster.postgres.start()
    assert outcome_of(cluster, reply) == ("complete", "one two three four five")
    assert set(drill.finish()) - {"interrupted"} == {"complete"}
    assert drill.refusals == {"The database cannot be reached. Try again in a moment."}


def test_connections_are_cut_at_random(cluster, under_load):
    drill, chance, cuts = under_load(cluster), random.Random(1), 0
    for _ in range(60):
        time.sleep(chance.uniform(0.02, 0.3))
        cuts += cluster.proxy.cut(chance, 0.3)
    assert cuts > 20
    assert set(drill.finish()) == {"complete"}


def test_clients_stop_reading(cluster, under_load):
    """The socket is owed 300 MB, and the download 100 MB."""
    server, api = cluster.servers[0], cluster.api_at(0)
    conversation = api.create()
    [long_turn] = api.send(conversation, None, "long " * 150_000, reply=False)
    with_files = api.create()
    parts = [api.upload("noise.bin", random.Random(seed).randbytes(4_000_000)) for seed in range(20)]
    api.send(with_files, None, "Keep these", parts=parts, reply=False)
    drill, process = under_load(cluster), psutil.Process(server.process.pid)
    most = process.memory_info().rss + 60 * 2**20

    def is_too_big():
        return process.memory_info().rss > most

    with ExitStack() as stack:
        headers = {"Origin": server.url, "Cookie": cluster.headers["Cookie"]}
        options = {"additional_headers": headers, "proxy": None, "max_size": None, "max_queue": 1}
        deaf = stack.enter_context(connect(f"ws://127.0.0.1:{server.port}/ws/", close_timeout=1, **options))
        for _ in range(400):
            watch(deaf, conversation, long_turn["id"], 0)
        download = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        path = f"/api/v1/conversations/{with_files}/export?format=coppice"
        request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {api.token}"
        download.sendall(f"{request}\r\n\r\n".encode())
        assert download.recv(12) == b"HTTP/1.1 200"
        eventually(lambda: cluster.metric(0, "coppice_stalled_clients_total") > 0 or is_too_big(), 150)
        assert not is_too_big()
    assert set(drill.finish()) == {"complete"}


def test_the_provider_stalls(cluster, under_load, fake):
    drill = under_load(cluster)
    stalls = [Reply(pause_before_headers=True), Reply("", pause_after=0)]
    fake.script(*stalls)
    assert all(each.paused.wait(60) for each in stalls)
    _, reply = reply_held_on(cluster, 0, fake)
    assert outcome_of(cluster, reply) == ("timeout", "one two three ")
    assert drill.finish()["timeout"] == 2


@pytest.mark.skipif(not importlib.util.find_spec("mistralrs"), reason="mistralrs has no wheel here")
def test_the_built_in_models_process_dies(one_machine, under_load, tmp_path, context):
    site = one_machine(tmp_path, COPPICE_PROVIDER_SILENCE_SECONDS="180")
    conversation = site.api.create(model=f"local/{STARTER_MODEL}")
    drill = under_load(site)
    _, reply = site.api.send(conversation, None, "Write a very long story about a forest.", wait=False)
    tab = site.tab(context, f"/c/{conversation}/")
    so_far = eventually(lambda: site.api.turn(reply)["text"], 600)
    [model] = psutil.Process(site.servers[0].process.pid).children()
    model.kill()
    kind, text = outcome_of(site, reply)
    assert (kind, text.startswith(so_far)) == ("internal", True)
    expect(tab.last).to_contain_text("process ended unexpectedly")
    assert set(drill.finish()) == {"complete"}

    site.api.ok("PATCH", f"/conversations/{conversation}", max_tokens=3)
    assert site.api.regenerate(reply)["status"] == "complete"


@pytest.fixture
def small_disk(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("mounting a small disk takes root")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_the_disk_fills_up(small_disk, one_machine, under_load, fake, context):
    site = one_machine(small_disk / "data", COPPICE_PROVIDER_SILENCE_SECONDS="180")
    drill = under_load(site)
    held, reply = reply_held_on(site, 0, fake)
    tab = site.tab(context, "/")

    def has_no_room_for(words):
        answer = site.api.http.post("/conversations", json={"system_prompt": "filler " * words})
        return (answer.status_code, "disk is full" in answer.text) == (503, True)

    with (small_disk / "ballast").open("wb", buffering=0) as ballast:
        with pytest.raises(OSError, match="No space left"):
            ballast.writelines(bytes(4096) for _ in range(2**20))
        refused = site.api.http.post("/uploads", files={"file": ("notes.txt", b"words " * 10_000)})
        assert (refused.status_code, "disk is full" in refused.text) == (503, True)
        assert list(small_disk.glob("data/files/*/*")) == []
        # SQLite's log can be written over for a while without growing.
        eventually(lambda: has_no_room_for(10_000) and has_no_room_for(1))
        held.resume()
        site.servers[0].printed(f'(cannot be saved yet", "reply": "{reply["id"]})')
        tab.message.fill("Keep these words " * 5000)
        tab.message.press("Enter")
        expect(tab.notice).to_contain_text("disk is full")
        ballast.truncate(0)
    tab.message.press("Enter")
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert outcome_of(site, reply) == ("complete", "one two three four five")
    assert set(drill.finish()) - {"interrupted"} == {"complete"}
