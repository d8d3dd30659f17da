"""How long an ordinary stream stands still while someone else gets a megabyte of hostile markdown."""

import asyncio
from typing import Any

from benchmarks import report
from benchmarks.coppice_site import CoppiceSite
from benchmarks.hostile import SHAPES
from benchmarks.load import stream
from benchmarks.paced_provider import Order
from benchmarks.processes import PacedProvider

ORDINARY = Order(150)
HOSTILE_TOKENS = 250
# The slowest beat is a second, and a process that is rendering flat out moves to it.
LONGEST_PAUSE_SECONDS = 2


def run(provider: PacedProvider, _: object) -> None:
    site = CoppiceSite(provider)
    provider.prepare(ORDINARY)
    with site.running() as server:
        users = site.new_user(), site.new_user()
        server.settle()
        for shape in SHAPES:
            pause = asyncio.run(_longest_pause(site, *users, provider.prepare(Order(HOSTILE_TOKENS, shape))))
            report.limit(f"Longest pause beside hostile markdown: {shape}", pause, "s", LONGEST_PAUSE_SECONDS)


async def _longest_pause(site: CoppiceSite, victim: Any, bystander: Any, hostile: Order) -> float:
    async with site.chat(victim) as costly, site.chat(bystander) as ordinary:
        rendering, pauses = asyncio.create_task(stream(costly, hostile)), []
        while not rendering.done():
            ordinary.tab.place = {}
            seen = await stream(ordinary, ORDINARY)
            pauses += [seen.first_token_seconds, seen.longest_gap_seconds]
        await rendering
    return max(pauses)
