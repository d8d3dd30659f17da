"""The real starter model. The first run on a machine downloads it."""

import asyncio
import importlib.util
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from conversations.core.errors import FailureKind
from conversations.core.events import PartGrew, Preparing
from conversations.core.requests import ModelRequest
from conversations.providers.builtin import provider as builtin
from conversations.providers.builtin.provider import BuiltinProvider, shut_down
from conversations.providers.kinds import STARTER_MODEL
from tests.providers.calls import PATIENCE_SECONDS, events_of, failure_of, joined

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("mistralrs"), reason="mistralrs has no wheel here"
)

FRANCE = "What is the capital of France?"
STORY = "Write a very long story about a forest."


@pytest.fixture(scope="module", autouse=True)
def _end_the_process():
    yield
    asyncio.run(shut_down())


def ask(text, source=STARTER_MODEL, max_tokens=16):
    request = ModelRequest(
        "any", [{"role": "user", "content": text}], {"max_tokens": max_tokens, "temperature": 0}
    )
    return BuiltinProvider(str(source), PATIENCE_SECONDS * 3).stream(request)


async def first_output(stream):
    async for event in stream:
        if isinstance(event, PartGrew):
            return event
    raise AssertionError("The stream ended without output.")


async def test_streams_that_start_together_all_see_progress_and_get_their_own_answers():
    await shut_down()
    france, story = await asyncio.gather(
        events_of(ask(f"{FRANCE} Answer in one sentence.", max_tokens=120)),
        events_of(ask(STORY, max_tokens=5)),
    )
    assert Preparing("Loading…") in france
    assert Preparing("Loading…") in story
    assert "Paris" in joined(france)
    assert (france[-1].reason, story[-1].reason) == ("stop", "length")
    assert (story[-1].usage.output_tokens, story[-1].usage.cost) == (5, 0.0)
    assert story[-1].usage.input_tokens > 10


async def test_the_temperature_is_honoured():
    async def story(temperature):
        messages = [{"role": "user", "content": STORY}]
        request = ModelRequest("any", messages, {"max_tokens": 24, "temperature": temperature})
        return joined(await events_of(BuiltinProvider(STARTER_MODEL, PATIENCE_SECONDS * 3).stream(request)))

    assert await story(0) == await story(0) != await story(2)


async def test_a_prompt_that_is_too_long_fails_alone():
    _, error = await failure_of(ask("word " * 9000))
    assert error.kind == FailureKind.CONTEXT_TOO_LONG
    assert "8,192 tokens" in str(error)
    assert not any(isinstance(event, Preparing) for event in await events_of(ask(FRANCE)))


async def test_closing_a_stream_stops_its_generation(monkeypatch):
    story = ask(STORY, max_tokens=1000)
    await first_output(story)
    await story.aclose()
    await events_of(ask(FRANCE))  # By its end, all that was already on its way has arrived.
    process, reports = builtin._process, []
    receive = process._receive
    monkeypatch.setattr(process, "_receive", lambda report: (reports.append(report), receive(report)))
    await events_of(ask(FRANCE))
    assert len({report["id"] for report in reports}) == 1


async def test_a_dead_process_fails_its_streams_and_is_replaced_without_the_network(monkeypatch, other):
    story = ask(STORY, max_tokens=1000)
    await first_output(story)
    os.kill(builtin._process.pid, signal.SIGKILL)
    _, error = await failure_of(story)
    assert "ended unexpectedly" in str(error)
    monkeypatch.setenv("HF_ENDPOINT", other.url)
    assert "Paris" in joined(await events_of(ask(FRANCE)))
    assert other.paths == []


async def test_another_source_replaces_the_process(tmp_path):
    story = ask(STORY, max_tokens=1000)
    await first_output(story)
    _, error = await failure_of(ask(FRANCE, tmp_path / "absent"))
    assert (error.kind, "does not exist" in str(error)) == (FailureKind.UNKNOWN_MODEL, True)
    _, error = await failure_of(story)
    assert error.kind == FailureKind.INTERRUPTED


async def test_a_folder_that_holds_no_usable_model(tmp_path):
    _, error = await failure_of(ask(FRANCE, tmp_path))
    assert "needs config.json" in str(error)
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("")
    _, error = await failure_of(ask(FRANCE, tmp_path))
    assert "could not be loaded" in str(error)


async def test_a_repo_that_cannot_be_downloaded(monkeypatch, tmp_path, other, dead_url):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("HF_ENDPOINT", other.url)
    _, error = await failure_of(ask(FRANCE, "nobody/nothing"))
    assert "has no model named nobody/nothing" in str(error)
    monkeypatch.setenv("HF_ENDPOINT", dead_url)
    _, error = await failure_of(ask(FRANCE, "nobody/nothing"))
    assert error.kind == FailureKind.UNREACHABLE


async def test_without_mistralrs(monkeypatch, tmp_path):
    (tmp_path / "mistralrs.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    _, error = await failure_of(ask(FRANCE, tmp_path))
    assert "needs the mistralrs package" in str(error)


SERVER = """
import os, subprocess, sys, time
from functools import partial
from conversations.providers import kinds
from conversations.providers.builtin.process import ModelProcess

subprocess.Popen = partial(subprocess.Popen, pass_fds=[int(sys.argv[1])])
process = ModelProcess(kinds.STARTER_MODEL)
while process.preparing:
    time.sleep(0.05)
assert not process.failure
os.kill(os.getpid(), 9)
"""


async def test_the_process_is_quiet_and_ends_when_the_server_is_killed():
    # The pipe reads as ended only once both processes, which hold its other end, have gone.
    watched, held = os.pipe()
    command = [sys.executable, "-c", SERVER, str(held)]
    server = await asyncio.to_thread(
        subprocess.run, command, pass_fds=[held], cwd=Path(__file__).parents[2], capture_output=True
    )
    os.close(held)
    assert (server.returncode, server.stdout, server.stderr) == (-signal.SIGKILL, b"", b"")
    with os.fdopen(watched) as pipe:
        assert select.select([pipe], [], [], PATIENCE_SECONDS)[0] == [pipe]


async def test_the_starter_goes_on_from_a_prefill():
    messages = [{"role": "user", "content": FRANCE}, {"role": "assistant", "content": "Why, the capital is"}]
    request = ModelRequest("any", messages, {"max_tokens": 2, "temperature": 0})
    events = await events_of(BuiltinProvider(STARTER_MODEL, PATIENCE_SECONDS * 3).stream(request))
    assert joined(events).startswith(" Paris")
