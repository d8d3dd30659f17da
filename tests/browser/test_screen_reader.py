import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply

LISTEN = """() => {
  window.heard = [];
  const live = "[aria-live], [role=status], [role=alert], [role=log]";
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes.filter(({ target }) => target.closest(live)))
      heard.push(...[...addedNodes].map((node) => node.textContent.trim()).filter(Boolean));
  }).observe(document.body, { childList: true, subtree: true });
}"""


@pytest.fixture
def tab(open_tab, api):
    opened = open_tab(api.chat("Earlier")[1][-1]["url"])
    expect(opened.message).to_be_editable()
    opened.page.evaluate(LISTEN)
    return opened


def heard(tab):
    return [line.split() for line in tab.page.evaluate("heard")]


def test_a_reply_is_heard_once_when_it_ends_and_without_its_reasoning(tab, fake):
    reply = Reply("One **two**\n\nthree four", reasoning="Hmm", pause_after=3)
    fake.script(reply)
    tab.send("Count", until="streaming")
    expect(tab.last).to_contain_text("two")
    assert heard(tab) == []
    reply.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")

    tab.act(tab.last, "Star")
    expect(tab.last.get_by_label("Starred")).to_be_visible()
    tab.fork_at(tab.turns.nth(1))
    tab.page.go_back()
    expect(tab.turns).to_have_count(4)
    assert heard(tab) == [["One", "two", "three", "four"]]


def test_a_reply_that_ended_before_the_page_showed_it_is_heard(tab, api):
    def after_the_reply(route):
        sent = route.fetch(max_redirects=0)
        api.finished({"id": sent.headers["location"].split("/")[3]})
        route.fulfill(response=sent)

    tab.page.route_web_socket("**/ws/", lambda socket: None)
    tab.page.reload()
    expect(tab.message).to_be_editable()
    tab.page.evaluate(LISTEN)
    tab.page.route("**/send/", after_the_reply)
    tab.send("Quick")
    assert heard(tab) == [["Answer", "to:", "Quick"]]


def test_a_failure_is_heard_with_its_cause(tab, fake):
    fake.script(Reply("Half an", ending="cut"))
    tab.send("Go", until="failed")
    [words] = heard(tab)
    assert " ".join(words).startswith("Half an Incomplete. The connection")


def test_each_reply_in_columns_is_heard(tab):
    tab.page.get_by_label("Ask another model too").select_option("same")
    tab.message.fill("Twice")
    tab.message.press("Enter")
    expect(tab.columns.locator("article[data-status=complete]")).to_have_count(2)
    assert heard(tab) == [["Answer", "to:", "Twice"]] * 2
