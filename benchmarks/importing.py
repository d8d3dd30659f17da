"""Times the `import_chats` command, and measures its memory. Run it as `python -m benchmarks.importing`."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.prose import Language
from tests.support import chatgpt
from tests.support.environment import isolated_environment
from tests.support.server import AS_SHIPPED, PASSWORD, manage

TURNS_PER_CONVERSATION = 40
_language, _chance = Language(), random.Random(1)


class Run(NamedTuple):
    turns: int
    file_megabytes: float
    seconds: float
    peak_megabytes: float


def conversation(name: str, size: int, answer_words: int = 400) -> dict[str, Any]:
    """A question is a tenth as long as an answer. One in ten forks from an earlier answer."""
    parents: list[int | None] = [None]
    for index in range(1, size):
        forks = index % 2 == 0 and _chance.random() < 0.1
        parents.append(_chance.randrange(1, index, 2) if forks else index - 1)
    texts = [_language.text(answer_words if index % 2 else answer_words // 10) for index in range(size)]
    made: dict[str, Any] = chatgpt.conversation(name, parents, texts=texts)
    return made


def measure(conversations: Iterable[dict[str, Any]], most_bytes: float = float("inf")) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path, environment = Path(folder, "conversations.json"), isolated_environment(Path(folder, "data"))
        with path.open("w") as file:
            for index, each in enumerate(takewhile(lambda _: file.tell() < most_bytes, conversations)):
                file.write(("," if index else "[") + json.dumps(each))
            file.write("]")
        manage(
            environment, "createuser", "owner", "--password-stdin", stdin=PASSWORD, program=AS_SHIPPED
        ).check_returncode()
        command = [*AS_SHIPPED, "import_chats", "--user", "owner", "--json", str(path)]
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            report = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        assert not report["skipped"]
        seconds = time.perf_counter() - started
        return Run(report["turns"], path.stat().st_size / 1e6, seconds, usage.ru_maxrss / 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=400)
    most_bytes = parser.parse_args().megabytes * 1e6
    history = (conversation(f"chat{number}", TURNS_PER_CONVERSATION) for number in count())
    print("| Export | Turns | File (MB) | Whole command (s) | Peak memory (MB) |\n|---|---|---|---|---|")
    for name, conversations, limit in [
        ("One exchange", [conversation("chat", 2)], most_bytes),
        ("One tree of short turns", [conversation("chat", 10_000, 20)], float("inf")),
        ("One tree", [conversation("chat", 1000)], float("inf")),
        ("One tree", [conversation("chat", 10_000)], float("inf")),
        ("A history", history, most_bytes / 10),
        ("A history", history, most_bytes),
    ]:
        print(
            "| {} | {:,} | {:.0f} | {:.1f} | {:.0f} |".format(name, *measure(conversations, limit)),
            flush=True,
        )


if __name__ == "__main__":
    main()
