"""The servers under measurement."""

import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from tempfile import TemporaryFile

import httpx
import psutil

from benchmarks.paced_provider import Order
from tests.support.environment import PROJECT_DIR
from tests.support.ports import free_port


@dataclass(frozen=True)
class Running:
    url: str
    process: psutil.Process
    start_seconds: float
    """From launch until its first page."""

    @property
    def cpu_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:4]) for each in self._family)

    @property
    def memory_bytes(self) -> int:
        return sum(each.memory_info().rss for each in self._family)

    def settle(self) -> None:
        """Waits until it has had a quiet second."""
        time.sleep(2)
        for _ in range(120):
            before = self.cpu_seconds
            time.sleep(1)
            if self.cpu_seconds - before < 0.05:
                return

    @property
    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextmanager
def serving(
    command: Sequence[str], page: str, environment: Mapping[str, str] | None = None, folder: str = ""
) -> Iterator[Running]:
    """The port is added to the end of the command."""
    port, started = free_port(), time.monotonic()
    url = f"http://127.0.0.1:{port}"
    with TemporaryFile() as log, httpx.Client(trust_env=False, timeout=120) as client:
        child = subprocess.Popen(
            [*command, str(port)], env=environment, cwd=folder or PROJECT_DIR, stdout=log, stderr=log
        )
        try:
            while not _answers(client, url + page):
                if child.poll() is not None:
                    log.seek(0)
                    raise SystemExit(f"{command[0]} ended:\n{log.read().decode()[-3000:]}")
                time.sleep(0.05)
            yield Running(url, psutil.Process(child.pid), time.monotonic() - started)
        finally:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(15)
            child.kill()


def _answers(client: httpx.Client, url: str) -> bool:
    try:
        return client.get(url).is_success
    except httpx.TransportError:
        return False


class PacedProvider:
    key = "fake-key"

    def __init__(self, url: str) -> None:
        self.url = self.anthropic_url = url
        self.openai_url = f"{url}/v1"

    def prepare(self, order: Order) -> Order:
        httpx.post(f"{self.url}/prepare", json=asdict(order), trust_env=False, timeout=300).raise_for_status()
        return order


@contextmanager
def paced_provider() -> Iterator[PacedProvider]:
    with serving([sys.executable, "-m", "benchmarks.paced_provider"], "/v1/models") as running:
        yield PacedProvider(running.url)
