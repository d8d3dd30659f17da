"""The manual's links lead somewhere, and its lists are whole."""

import re

import pytest

from chatsite.environment import Environment
from tests.support import docs
from tests.support.environment import PROJECT_DIR

PAGES = sorted([*PROJECT_DIR.glob("*.md"), *PROJECT_DIR.glob("docs/*.md")])


def prose_of(page):
    return re.sub(r"^( *)```.*?^\1```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def relative_links_of(page):
    links = re.findall(r"\]\(([^)\s]+)\)", prose_of(page))
    return [link for link in links if "://" not in link]


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchors_of(target).count(anchor) == 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_to_one_file_or_heading(page):
    assert [link for link in relative_links_of(page) if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("link", ["docs/nowhere.md", "docs/api.md#nowhere", "#nowhere"])
def test_a_broken_link_is_found(link):
    assert not leads_somewhere(PROJECT_DIR / "README.md", link)


def test_the_readme_links_to_every_page():
    linked = {PROJECT_DIR / link for link in relative_links_of(PROJECT_DIR / "README.md")}
    assert {*PROJECT_DIR.glob("docs/*.md")} - linked == set()


def test_the_settings_page_lists_every_setting_and_no_other():
    first_cells = re.findall(r"^\|([^|]+)", docs.page("settings.md"), re.MULTILINE)
    listed = set(re.findall(r"`(\w+)`", "".join(first_cells)))
    assert listed == {*Environment.model_fields, "COPPICE_ENV_FILE"}
