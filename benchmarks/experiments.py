"""An experiment of 16 variants and 10 prompts, with its grid open in Chromium."""

import statistics
import time
from typing import Any, NamedTuple

from benchmarks import report
from benchmarks.browser import new_page
from benchmarks.coppice_site import CoppiceSite
from benchmarks.paced_provider import Order
from benchmarks.processes import PacedProvider
from benchmarks.prose import LAST_WORD
from benchmarks.site import Site

VARIANTS, PROMPTS = 16, 10
REPLIES = [Order(tokens, rate=50) for tokens in (200, 100, 50)]

_TIME_FRAMES = """() => {
  window.frameTimes = [];
  const next = (last) => requestAnimationFrame((now) => (frameTimes.push(now - last), next(now)));
  requestAnimationFrame(next);
}"""


class Run(NamedTuple):
    seconds: float
    server_seconds: float
    frame_milliseconds: list[float]


def run(provider: PacedProvider, peer: Site | None) -> None:
    site, orders = CoppiceSite(provider), list(map(provider.prepare, REPLIES))
    with site.running() as server:
        user = site.new_user()
        server.settle()
        _watch(site, user, orders[0], variants=1, prompts=1)
        for order in orders:
            _report(order, _watch(site, user, order, VARIANTS, PROMPTS))


def _report(order: Order, measured: Run) -> None:
    work = f"{VARIANTS} variants of {PROMPTS} prompts, {order.seconds:g} s a reply"
    report.compare(work, measured.seconds, PROMPTS * order.seconds, "s", "one column at the provider", "1.2")
    slow_frame = statistics.quantiles(measured.frame_milliseconds, n=20)[-1]
    report.limit("The grid's frames, 95th percentile", slow_frame, "ms", 50)
    report.note("The server's CPU", report.amount(measured.server_seconds, "s"))


def _watch(site: CoppiceSite, user: Any, order: Order, variants: int, prompts: int) -> Run:
    from conversations.actions.accounts.users import create_api_token
    from tests.support.api import Api

    api = Api(site.server.url, create_api_token(user))
    conversation, last = api.create(), None
    for _ in range(prompts):
        [prompt] = api.send(conversation, last, order.prompt, reply=False)
        [last] = api.send(conversation, prompt, "A reply.", role="assistant")
    setups = [{"setup": {"system_prompt": f"You are assistant {number}."}} for number in range(variants)]
    with new_page(site, user) as page:
        page.goto(site.server.url)
        started, cpu_before = time.perf_counter(), site.server.cpu_seconds
        experiment = api.ok("POST", f"/turns/{last['id']}/experiment", variants=setups, wait=False)
        page.goto(site.server.url + experiment["url"])
        page.evaluate(_TIME_FRAMES)
        while _complete_replies(conversation) < variants * prompts:
            page.wait_for_timeout(100)
        seconds, cpu = time.perf_counter() - started, site.server.cpu_seconds - cpu_before
        frames = page.evaluate("frameTimes")
        shown = f"() => document.body.textContent.split('{LAST_WORD}').length > {variants * prompts}"
        page.wait_for_function(shown, timeout=5000)
        return Run(seconds, cpu, frames)


def _complete_replies(conversation_id: str) -> int:
    """From the database, since asking the server would add to its work."""
    from conversations.models import Turn

    replies = Turn.objects.filter(conversation=conversation_id, role="assistant", written_by_user=False)
    if failed := replies.filter(status="failed").first():
        raise RuntimeError(f"A reply failed: {failed.error}")
    return replies.filter(status="complete").count()
