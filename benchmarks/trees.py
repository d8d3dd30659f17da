"""Work in a tree of 10,000 turns, against the same work on its open path alone."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

from benchmarks import report
from benchmarks.browser import new_page
from benchmarks.coppice_site import CoppiceSite
from benchmarks.load import GREETING, stream
from benchmarks.processes import PacedProvider
from benchmarks.prose import Language
from benchmarks.site import Site, Tree
from tests.support.socket_tab import page_session

DEPTH, LARGE, REPEATS = 200, 10_000, 20
_WARM_UPS = 3


def tree_of(size: int) -> Tree:
    """A path whose last turn has a sibling, and then branches of about five turns, anywhere."""
    chance, language = random.Random(1), Language()
    parents: list[int | None] = [None, *range(DEPTH - 1), DEPTH - 2]
    depths = [*range(DEPTH), DEPTH - 1]
    while len(parents) < size:
        parent = chance.randrange(len(parents)) if chance.random() < 0.2 else len(parents) - 1
        if depths[parent] < DEPTH - 2:
            parents.append(parent)
            depths.append(depths[parent] + 1)
    return Tree(parents, [language.text(150 if depth % 2 else 20) for depth in depths], leaf=DEPTH - 1)


def run(provider: PacedProvider, peer: Site | None) -> None:
    site, large = CoppiceSite(provider), tree_of(LARGE)
    with site.running() as server:
        user = site.new_user()
        paths = [site.store(user, tree) for tree in (large, tree_of(DEPTH))]
        server.settle()
        map_seconds = _map_seconds(site, user, paths[0])
        in_large, in_small = (asyncio.run(_cpu_of_work(site, user, path)) for path in paths)
    for work, seconds in in_large.items():
        name = f"{work} at {LARGE:,} turns: CPU"
        report.compare(name, seconds * 1000, in_small[work] * 1000, "ms", f"{DEPTH} turns", "1.5")
    theirs = None
    if peer:
        with peer.running():
            user = peer.new_user()
            theirs = _map_seconds(peer, user, peer.store(user, large))
    report.compare(f"Open the map at {LARGE:,} turns", map_seconds, theirs, "s", "Open WebUI", "1/50")


def _map_seconds(site: Site, user: Any, path: str) -> float:
    with new_page(site, user) as page:
        return site.map_seconds(page, path)


async def _cpu_of_work(site: CoppiceSite, user: Any, path: str) -> dict[str, float]:
    async def cpu_of(work: Callable[[], Awaitable[object]]) -> float:
        for _ in range(_WARM_UPS):
            await work()
        before = site.server.cpu_seconds
        for _ in range(REPEATS):
            await work()
        return (site.server.cpu_seconds - before) / REPEATS

    async with site.chat(user) as chat, page_session(site.server.url, user.cookie) as whole_pages:
        del whole_pages.headers["HX-Request"]

        async def open_page() -> None:
            await (await whole_pages.get(path, raise_for_status=True)).read()

        await chat.tab.open(path)
        return {
            "Open": await cpu_of(open_page),
            "Switch": await cpu_of(chat.tab.switch),
            "Send": await cpu_of(lambda: stream(chat, GREETING)),
        }
