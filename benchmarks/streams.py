"""Server CPU, first tokens and capacity, with many people streaming at 50 tokens a second."""

import asyncio
import subprocess
import sys

from benchmarks import report
from benchmarks.coppice_site import CoppiceSite
from benchmarks.load import Load, load
from benchmarks.paced_provider import Order
from benchmarks.processes import PacedProvider
from benchmarks.site import Site
from tests.support.environment import PROJECT_DIR

STREAMS, ORDER = 50, Order(1000)
HELD, HELD_ORDER, HELD_SPREAD_SECONDS = 150, Order(2000), 20


def run(provider: PacedProvider, peer: Site | None) -> None:
    order, work = provider.prepare(ORDER), f"CPU for 1,000 tokens, {STREAMS} streams"
    ours, theirs = _under_load(CoppiceSite(provider), order), peer and _under_load(peer, order)
    cpu = ours.cpu_per_thousand_tokens
    report.compare(work, cpu, theirs and theirs.cpu_per_thousand_tokens, "s", "Open WebUI", "1/3")
    report.compare("The same", cpu, _bare("openai", provider.openai_url), "s", "bare loop", "1/2")
    waits = ours.median_first_token_seconds, theirs and theirs.median_first_token_seconds
    report.compare(f"Median first token, {STREAMS} sends at once", *waits, "s", "Open WebUI", "1/10")
    report.note("That run", _health_of(ours), _health_of(theirs) if theirs else "")

    through = _under_load(CoppiceSite(provider, "anthropic"), order)
    bare = _bare("anthropic", provider.anthropic_url)
    report.compare(f"{work}, through LiteLLM", through.cpu_per_thousand_tokens, bare, "s", "bare loop", "1.4")
    report.note("That run", _health_of(through))

    held = _under_load(CoppiceSite(provider), provider.prepare(HELD_ORDER), HELD, HELD_SPREAD_SECONDS)
    slowest = max(stream.seconds for stream in held.streams)
    report.compare(f"The slowest of {HELD} streams", slowest, HELD_ORDER.seconds, "s", "the provider", "1.1")
    report.limit("Failed sends among them", held.failures, "", 0)
    report.note("That run", _health_of(held))


def _under_load(site: Site, order: Order, count: int = STREAMS, spread_seconds: float = 0) -> Load:
    with site.running() as server:
        users = [site.new_user() for _ in range(count)]
        server.settle()
        return asyncio.run(load(site, users, order, spread_seconds))


def _health_of(result: Load) -> str:
    frames, memory = f"{result.frames_a_second:.1f} frames a second", f"{result.memory_bytes / 2**20:.0f} MiB"
    return f"{result.failures} failed sends, {frames}, {memory}"


def _bare(dialect: str, url: str) -> float:
    command = [sys.executable, "-m", "benchmarks.bare_loop", dialect, url, str(STREAMS), str(ORDER.tokens)]
    return float(subprocess.run(command, cwd=PROJECT_DIR, check=True, capture_output=True).stdout)
