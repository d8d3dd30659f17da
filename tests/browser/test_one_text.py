"""Read as one text."""

import pytest
from playwright.sync_api import expect

from tests.support.trees import chain, store_tree


def test_a_reader_corrects_a_passage_and_comes_back_to_it(open_tab, user):
    texts = [f"Part {number}. " + "The river ran on. " * 40 for number in range(60)]
    _, stored = store_tree(user, chain(60), texts)
    tab = open_tab(stored[-1].get_absolute_url())
    page, passages = tab.page, tab.page.locator(".one-text__passage")
    tab.press_within(page.get_by_role("link", name="Read as one text", include_hidden=True))
    expect(page.locator("main")).to_contain_text("4,860 words in 30 replies")
    page.wait_for_load_state()
    page.keyboard.type("jjj")
    expect(page.get_by_role("link", name="Edit passage 4", exact=True)).to_be_focused()
    page.evaluate("scrollBy(0, 100)")
    top = passages.nth(3).bounding_box()["y"]
    page.keyboard.press("e")

    editor = page.get_by_role("textbox", name="Edited text")
    page.locator(".editor").get_by_role("button", name="Cancel").click()
    page.go_back()
    expect(page.get_by_role("link", name="Edit passage 4", exact=True)).to_be_focused()
    assert passages.nth(3).bounding_box()["y"] == pytest.approx(top, abs=2)

    page.keyboard.press("e")
    expect(editor).to_have_value(texts[7])
    editor.fill(texts[7].replace("Part 7", "Chapter 7"))
    editor.press("Enter")
    expect(page.get_by_text("Written before the edit").first).to_be_visible()
    page.go_back()
    expect(passages.nth(3)).to_contain_text("Chapter 7")
    expect(page.get_by_role("link", name="Edit passage 4", exact=True)).to_be_focused()
    assert passages.nth(3).bounding_box()["y"] == pytest.approx(top, abs=2)
    expect(passages).to_have_count(30)

    page.get_by_role("button", name="Copy all").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "\n\n".join(texts[1::2]).replace("Part 7", "Chapter 7")
    page.evaluate("() => { window.print = () => { document.title = 'Printed'; }; }")
    page.get_by_role("button", name="Print").click()
    expect(page).to_have_title("Printed")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert "Chapter 7" in download.value.path().read_text()
