"""Each limit at its default: just below it, just above it, and at ten times its size.

A server of its own runs under a cap on memory, and each try under a cap on time.
"""

import json
import random
import resource
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx

from benchmarks import report
from benchmarks.prose import Language
from tests.fake_provider import Call, FakeProvider, Reply
from tests.fake_provider.exchange import ChatRequest
from tests.support.api import Api
from tests.support.environment import isolated_environment
from tests.support.server import AS_SHIPPED, Server
from tests.tools.servers import STDIO_COMMAND

MEMORY_CAP_BYTES, TIME_CAP_SECONDS = 2**30, 300
MEBIBYTE = 2**20
_SILENCE, _WAIT = "COPPICE_PROVIDER_SILENCE_SECONDS", "example__wait"

Steps = Iterator[str]
"""It yields once it is ready to be timed, and then either "accepted" or the refusal. Then it tidies up."""
Try = Callable[[int], Steps]


def run(*_: object) -> None:
    with tempfile.TemporaryDirectory() as folder, FakeProvider() as fake:
        environment = isolated_environment(folder, fake) | {"DATABASE_URL": "", "REDIS_URL": ""}
        declared = {"example": {"command": STDIO_COMMAND[0], "args": STDIO_COMMAND[1:]}}
        Path(folder, "mcp.json").write_text(json.dumps({"mcpServers": declared}))
        with Server(environment, program=AS_SHIPPED) as server:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP_BYTES,) * 2)
            api = server.add_user()
            api.http.timeout = TIME_CAP_SECONDS
            for setting, limit, attempt in _limits(api, fake, server):
                outcomes = (_outcome(attempt, size, setting) for size in (limit, limit + 1, limit * 10))
                report.note(f"`{setting}`: {limit:,}; one more; ten times", "; ".join(outcomes))
            _time_limits(api, fake)
            peak = Path(f"/proc/{server.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            report.limit(
                "Peak memory through all of those", int(peak) / 1024, "MiB", MEMORY_CAP_BYTES / MEBIBYTE
            )


def _limits(api: Api, fake: FakeProvider, server: Server) -> Iterator[tuple[str, int, Try]]:
    yield "COPPICE_MAX_MESSAGE_BYTES", MEBIBYTE, partial(_message, api)
    yield "COPPICE_MAX_FILE_BYTES", 25 * MEBIBYTE, partial(_file, api)
    yield "COPPICE_MAX_FILES", 20, partial(_files, api)
    yield "COPPICE_MAX_RUNNING_REPLIES", 16, partial(_running, api, fake)
    yield "COPPICE_MAX_CYCLES", 12, partial(_cycles, api, fake)
    yield "COPPICE_MAX_TURNS", 100_000, partial(_turns, server)
    yield "COPPICE_MAX_IMPORT_BYTES", 2 * 2**30, partial(_import, server)


def _time_limits(api: Api, fake: FakeProvider) -> None:
    """All at once, since they only wait."""

    def respond(request: ChatRequest) -> Reply:
        setting, seconds = request.last_user_text.split()
        if setting == _SILENCE:
            return Reply("One two", delay=int(seconds))
        return (
            Reply("Done") if request.tool_results else Reply(calls=[Call(_WAIT, {"seconds": int(seconds)})])
        )

    def outcome(setting: str, seconds: int) -> str:
        started, conversation = time.monotonic(), api.create(tools=[_WAIT])
        [reply] = _send(api, conversation, text=f"{setting} {seconds}").json()["replies"]
        if reply["status"] == "waiting":
            [reply] = api.ok("POST", f"/turns/{reply['id']}/approve")["replies"]
        is_cut = reply["error_kind"] == "timeout" or any(part.get("is_error") for part in reply["parts"])
        return f"{'cut off' if is_cut else reply['status']} in {time.monotonic() - started:.0f} s"

    fake.respond, api.http.timeout = respond, 180 + TIME_CAP_SECONDS
    with ThreadPoolExecutor(6) as pool:
        tries = {
            (setting, limit): [
                pool.submit(outcome, setting, size) for size in (limit - 5, limit + 5, limit * 10)
            ]
            for setting, limit in {"COPPICE_TOOL_SECONDS": 60, _SILENCE: 180}.items()
        }
    for (setting, limit), outcomes in tries.items():
        work = f"`{setting}`: {limit - 5}; {limit + 5}; ten times"
        report.note(work, "; ".join(each.result() for each in outcomes))


def _outcome(attempt: Try, size: int, setting: str) -> str:
    steps = attempt(size)
    next(steps)
    started = time.monotonic()
    said = next(steps)
    seconds = time.monotonic() - started
    next(steps, None)
    return f"{_verdict(said, setting)} in {report.amount(seconds, 's')}"


def _verdict(said: str, setting: str) -> str:
    """A refusal that does not name its setting is shown in bold."""
    if setting in said:
        return "refused"
    return said if said == "accepted" else f"**{said.strip().splitlines()[-1][:80]}**"


def _said(response: httpx.Response) -> str:
    return "accepted" if response.is_success else response.text


def _send(api: Api, conversation: str, **body: object) -> httpx.Response:
    return api.http.post(f"/conversations/{conversation}/turns", json={"parent": None, "text": "Hi"} | body)


def _message(api: Api, size: int) -> Steps:
    text = (" ".join(Language().words) * 30)[:size]
    yield ""
    yield _said(_send(api, api.create(), text=text, reply=False))


def _file(api: Api, size: int) -> Steps:
    data = random.Random(size).randbytes(size // 2 + 1).hex()[:size].encode()
    yield ""
    yield _said(api.http.post("/uploads", files={"file": ("large.txt", data)}))


def _files(api: Api, count: int) -> Steps:
    parts = [api.upload(f"{number}.txt", f"File {number}".encode()) for number in range(count)]
    yield ""
    yield _said(_send(api, api.create(), parts=parts))


def _running(api: Api, fake: FakeProvider, count: int) -> Steps:
    fake.respond = lambda _: Reply("Held", pause_after=0)
    yield ""
    answers = [_send(api, api.create(), wait=False) for _ in range(count)]
    yield _said(answers[-1])
    for answer in filter(lambda each: each.is_success, answers):
        api.ok("POST", f"/turns/{answer.json()['replies'][0]['id']}/stop")
    fake.reset()


def _cycles(api: Api, fake: FakeProvider, count: int) -> Steps:
    fake.script(*(Reply(calls=[Call("calculator", {"expression": "1+1"})]) for _ in range(count - 1)))
    yield ""
    [reply] = _send(api, api.create(tools=["calculator"])).json()["replies"]
    yield {"cycle_limit": "COPPICE_MAX_CYCLES", "stop": "accepted"}.get(
        reply["finish_reason"], reply["error"]
    )
    fake.reset()


def _turns(server: Server, count: int) -> Steps:
    """By import, as one path, which is the deepest that a tree can be."""
    messages = [
        {"role": ("user", "assistant")[number % 2], "content": str(number)} for number in range(count)
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"messages": messages}, file)
        file.flush()
        yield ""
        yield _imported(server, file.name)


def _import(server: Server, size: int) -> Steps:
    """One small chat, and blank space up to the size, in a zip."""
    chat = json.dumps([{"messages": [{"role": "user", "content": f"Of {size} bytes"}]}]).encode()
    with tempfile.NamedTemporaryFile(suffix=".zip") as file:
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("chats.json", "w", force_zip64=True) as entry,
        ):
            entry.write(chat)
            for written in range(len(chat), size, 16 * MEBIBYTE):
                entry.write(b" " * min(16 * MEBIBYTE, size - written))
        file.flush()
        yield ""
        yield _imported(server, file.name)


def _imported(server: Server, path: str) -> str:
    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES,) * 2)

    command = [*AS_SHIPPED, "import_chats", "--user", "owner", "--json", path]
    options = {"capture_output": True, "text": True, "timeout": TIME_CAP_SECONDS, "preexec_fn": cap_memory}
    try:
        ran = subprocess.run(command, env=server.environment, **options)
    except subprocess.TimeoutExpired:
        return "past the cap on time"
    is_in = ran.stdout.startswith("{") and json.loads(ran.stdout)["conversations"]
    return "accepted" if is_in else ran.stdout + ran.stderr[-300:]
