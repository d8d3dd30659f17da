"""Every screen, light and dark, on a desktop and a phone. TEST_SCREENSHOTS names a folder for pictures."""

import os
from pathlib import Path

import pytest

from tests.browser.devices import DEVICES
from tests.browser.screens import Tour
from tests.browser.tab import OF_A_LOST_SERVER
from tests.support.environment import PROJECT_DIR

AXE = PROJECT_DIR / ".venv" / "node_modules" / "axe-core" / "axe.min.js"
RUN_AXE = """async (runOnly) => {
  const rules = runOnly ? {} : { "target-size": { enabled: true } };
  const options = { resultTypes: ["violations"], selectors: false, rules, ...(runOnly && { runOnly }) };
  const { violations } = await axe.run(options);
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes.slice(0, 3).map(({ html }) => html.slice(0, 120))}`);
}"""
OF_COLOUR = ["color-contrast", "link-in-text-block"]
TOO_WIDE = """() => [...document.querySelectorAll("html, .scroller, .bar, .dock, dialog[open]")]
  .filter((each) => each.scrollWidth > each.clientWidth + 1)
  .map((each) => `scrolls sideways: ${each.className || each.tagName}`)"""
# A link in running text is exempt, as in WCAG.
TOO_SMALL_TO_TOUCH = """() => [...document.querySelectorAll(
    `button:not(.skip), select, summary, a.button, .menu a, .pager a, .sidebar a, .map__row, .choice,
    input:not([type=checkbox], [type=radio])`
  )].filter((each) => each.checkVisibility()).filter((each) => {
    const { width, height } = each.getBoundingClientRect();
    return Math.round(Math.min(width, height)) < 40;
  }).map((each) => `under 40 px: ${each.outerHTML.slice(0, 120)}`)"""


def problems_of(page, device):
    found = page.evaluate(TOO_WIDE) + page.evaluate(RUN_AXE)
    return found + page.evaluate(TOO_SMALL_TO_TOUCH) if device == "phone" else found


@pytest.mark.console_errors("/nowhere/", "/transcribe/", *OF_A_LOST_SERVER)
@pytest.mark.parametrize("device", DEVICES)
def test_every_screen_fits_and_is_accessible(context, device, new_server, fake, mcp_url):
    context.add_init_script(path=AXE)
    tour, problems = Tour(context, new_server(fake), fake, mcp_url), {}
    for screen in tour:
        for scheme in ("dark", "light"):
            tour.page.emulate_media(color_scheme=scheme)
            # Only the colours differ.
            is_dark = scheme == "dark"
            for problem in (
                tour.page.evaluate(RUN_AXE, OF_COLOUR) if is_dark else problems_of(tour.page, device)
            ):
                problems.setdefault(problem, f"{screen}, {scheme}")
            if folder := os.environ.get("TEST_SCREENSHOTS"):
                tour.page.screenshot(path=Path(folder, f"{device}-{scheme}-{screen}.png"))
    assert not problems, "\n".join(f"{screen}: {problem}" for problem, screen in problems.items())


def test_the_checks_find_what_they_look_for(context):
    context.add_init_script(path=AXE)
    page = context.new_page()
    page.goto("data:text/html,<html lang=en><title>A</title><button></button><p style='width: 200vw'>Wide")
    kinds = {problem.partition(":")[0] for problem in problems_of(page, "phone")}
    assert kinds == {"button-name", "scrolls sideways", "under 40 px"}
    page.goto("data:text/html,<p style='color: silver'>Too pale")
    assert page.evaluate(RUN_AXE, OF_COLOUR)[0].startswith("color-contrast")
