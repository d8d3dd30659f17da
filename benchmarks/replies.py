"""One long reply at 100 tokens a second, watched in Chromium."""

from typing import Any, NamedTuple

from benchmarks import report
from benchmarks.browser import new_page
from benchmarks.coppice_site import CoppiceSite
from benchmarks.paced_provider import Order
from benchmarks.processes import PacedProvider
from benchmarks.prose import LAST_WORD
from benchmarks.site import Site

SHORT, LONG, RATE = 2000, 8000, 100
SHAPES = {"prose": "prose", "code": "one code block"}

_COUNT_PAYLOAD = f"""
window.payload = {{ bytes: 0, hasEnded: false }};
window.WebSocket = class extends WebSocket {{
  constructor(...given) {{
    super(...given);
    this.addEventListener("message", ({{ data }}) => {{
      payload.bytes += new TextEncoder().encode(data).length;
      payload.hasEnded ||= data.includes("{LAST_WORD}");
    }});
  }}
}};"""


class Cost(NamedTuple):
    kilobytes: float
    server_seconds: float
    browser_seconds: float


def run(provider: PacedProvider, peer: Site | None) -> None:
    def costs(site: Site, sizes: list[int]) -> dict[tuple[str, int], Cost]:
        orders = [provider.prepare(Order(size, shape, RATE)) for shape in SHAPES for size in sizes]
        with site.running() as server:
            user = site.new_user()
            server.settle()
            for shape in SHAPES:
                _watch(site, user, Order(50, shape, RATE))
            return {(order.shape, order.tokens): _watch(site, user, order) for order in orders}

    ours, theirs = costs(CoppiceSite(provider), [SHORT, LONG]), costs(peer, [LONG]) if peer else {}
    for shape, name in SHAPES.items():
        long, short, peers = ours[shape, LONG], ours[shape, SHORT], theirs.get((shape, LONG))
        work, shorter = f"{LONG:,} tokens as {name}", f"{SHORT:,} tokens"
        report.compare(f"{work}: payload", long.kilobytes, short.kilobytes, "kB", shorter, "4.5")
        report.compare("The same", long.kilobytes, peers and peers.kilobytes, "kB", "Open WebUI", "1/4")
        report.compare(f"{work}: server CPU", long.server_seconds, short.server_seconds, "s", shorter, "4.5")
        busy = long.browser_seconds
        report.compare(f"{work}: browser main thread", busy, short.browser_seconds, "s", shorter, "4.5")
        report.compare("The same", busy, peers and peers.browser_seconds, "s", "Open WebUI", "1/5")


def _watch(site: Site, user: Any, order: Order) -> Cost:
    with new_page(site, user) as page:
        page.add_init_script(_COUNT_PAYLOAD)
        page.goto(site.server.url)
        page.fill(site.composer, order.prompt)
        page.wait_for_timeout(2000)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")

        def so_far() -> Cost:
            measures = {
                each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]
            }
            return Cost(
                page.evaluate("payload.bytes") / 1000, site.server.cpu_seconds, measures["TaskDuration"]
            )

        before = so_far()
        page.keyboard.press("Enter")
        is_shown = f"() => payload.hasEnded && document.body.textContent.includes('{LAST_WORD}')"
        while not page.evaluate(is_shown):
            page.wait_for_timeout(1000)
        page.wait_for_timeout(2000)
        return Cost(*(after - earlier for after, earlier in zip(so_far(), before, strict=True)))
