"""Start-up, idle memory, and what a browser with an empty cache must fetch."""

from typing import NamedTuple

from benchmarks import report
from benchmarks.browser import new_page
from benchmarks.coppice_site import CoppiceSite
from benchmarks.processes import PacedProvider
from benchmarks.prose import Language
from benchmarks.site import Site, Tree

CHAT_TURNS = 20


class Start(NamedTuple):
    seconds: float
    mebibytes: float
    kilobytes: float


def run(provider: PacedProvider, peer: Site | None) -> None:
    ours, theirs = _start(CoppiceSite(provider)), peer and _start(peer)
    with CoppiceSite(provider, "anthropic").running() as server:
        server.settle()
        with_litellm = server.memory_bytes / 2**20
    report.compare("Start to first page", ours.seconds, theirs and theirs.seconds, "s", "Open WebUI", "1/5")
    for work, memory in {"Idle memory": ours.mebibytes, "Idle memory with LiteLLM": with_litellm}.items():
        report.compare(work, memory, theirs and theirs.mebibytes, "MiB", "Open WebUI", "1/2")
    report.limit(f"Cold load of a chat of {CHAT_TURNS} turns", ours.kilobytes, "kB", 150)


def _start(site: Site) -> Start:
    """The second start, as the first makes the database and compiles the code."""
    language = Language()
    texts = [language.text(150 if number % 2 else 20) for number in range(CHAT_TURNS)]
    with site.running():
        user = site.new_user()
        path = site.store(user, Tree([None, *range(CHAT_TURNS - 1)], texts, CHAT_TURNS - 1))
    with site.running() as server:
        server.settle()
        memory, sizes = server.memory_bytes, []
        with new_page(site, user) as page:
            devtools = page.context.new_cdp_session(page)
            devtools.on("Network.loadingFinished", lambda loaded: sizes.append(loaded["encodedDataLength"]))
            devtools.send("Network.enable")
            page.goto(server.url + path)
            page.wait_for_selector(site.composer)
            page.wait_for_timeout(3000)
    return Start(server.start_seconds, memory / 2**20, sum(sizes) / 1000)
