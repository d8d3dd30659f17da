from playwright.sync_api import expect

from conversations.core.text import as_quotation
from tests.fake_provider import Reply

HIGHLIGHTED = (
    "[...CSS.highlights.get('passage')].map((r) => [r.toString(), r.startContainer.parentElement.tagName])"
)


def test_a_selection_is_sent_as_its_source_and_still_underlined(open_tab, api, fake):
    source = "$10^3$ metres\n\n| City | Cost |\n|---|---|\n| Porto | 12 |"
    fake.script(Reply(f"🌳 It is {source}\n| Faro | 9 |"))
    _, turns = api.chat("How far?")
    tab = open_tab(turns[1]["url"])
    tab.bodies.last.evaluate(
        "(body) => getSelection().setBaseAndExtent("
        "body.querySelector('mn').firstChild, 0, body.querySelectorAll('td')[1].firstChild, 2)"
    )
    tab.page.get_by_role("button", name="Ask about this").click()
    expect(tab.dialog.locator("blockquote")).to_have_text(source)
    tab.page.keyboard.type("Why?\n")
    expect(tab.bodies.nth(3)).to_contain_text("Why?")
    assert fake.requests[-1].last_user_text == as_quotation(source) + "Why?"
    assert tab.page.evaluate(HIGHLIGHTED) == [["103 metresCityCostPorto12", "mn"]]


def test_a_selected_passage_forks_a_question_and_then_links_to_it(open_tab, api, fake):
    fake.script(Reply("Cut hazel in winter.\n\nOnly **hazel** likes it."))
    _, turns = api.chat("When?", "Thanks")
    tab = open_tab(turns[3]["url"])
    passage = tab.bodies.nth(1).locator("strong")
    passage.dblclick()
    tab.page.get_by_role("button", name="Ask about this").click()
    expect(tab.dialog.locator("blockquote")).to_have_text("hazel")
    tab.page.keyboard.type("Why that one?\n")
    expect(tab.bodies.nth(2)).to_contain_text("Why that one?")
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert fake.requests[-1].last_user_text == "> hazel\n\nWhy that one?"

    tab.page.get_by_role("link", name="Back to this passage").click()
    expect(tab.bodies.last).to_have_text("Answer to: Thanks")
    assert tab.page.evaluate(HIGHLIGHTED) == [["hazel", "STRONG"]]
    passage.click()
    expect(tab.bodies.nth(2)).to_contain_text("Why that one?")
