import pytest
from playwright.sync_api import expect

from tests.fake_provider import Call, Reply
from tests.support.waiting import eventually

LISTEN = """() => {
  window.heard = [];
  const live = "[aria-live], [role=status], [role=alert], [role=log]";
  new MutationObserver((changes) => {
    const isOfTheChat = ({ target }) => target.closest(live) && !target.closest("#replays, dialog, form");
    for (const { addedNodes } of changes.filter(isOfTheChat))
      heard.push(...[...addedNodes].map((node) => node.textContent.trim()).filter(Boolean));
  }).observe(document.body, { childList: true, subtree: true });
}"""


def listening(tab):
    expect(tab.message).to_be_editable()
    tab.page.evaluate(LISTEN)
    return tab


@pytest.fixture
def tab(open_tab, api):
    return listening(open_tab(api.chat("Earlier")[1][-1]["url"]))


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
    listening(tab).page.route("**/send/", after_the_reply)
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


def test_what_came_before_an_approval_is_not_heard_again(open_tab, api, fake, mcp):
    tab = listening(open_tab(api.chat("Earlier", tools=["sums__add"])[1][-1]["url"]))
    add = Call("sums__add", {"a": 2, "b": 3})
    fake.script(Reply("Adding.", calls=[add]), Reply("Five.", calls=[add]))
    tab.send("Add", until="waiting")
    tab.page.get_by_role("button", name="Approve").click()
    expect(tab.last.locator(".tool summary")).to_contain_text(["= 5", "waiting"])
    tab.page.get_by_role("button", name="Stop", exact=True).click()
    expect(tab.last).to_have_attribute("data-status", "stopped")
    asks = "The model wants to run sums__add."
    assert [" ".join(words) for words in heard(tab)] == [f"Adding. {asks}", f"Five. {asks}", "Stopped."]


def test_every_reply_of_a_replay_is_heard_but_not_one_written_by_hand(open_tab, api):
    tab = listening(open_tab(api.chat("One", "Two", "Three")[1][-1]["url"]))
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two", "Three", "Answer to: Three")
    expect(tab.last).to_have_attribute("data-status", "complete")
    tab.edit(tab.last, "My own words")
    expect(tab.last).to_contain_text("Written by you")
    assert [words[-1] for words in heard(tab)] == ["Uno", "Two", "Three"]


def test_a_reply_that_ends_under_a_dialog_is_heard_when_that_closes(tab, fake):
    reply = Reply("Run\n\n```python\nprint(1)\n```", pause_after=1)
    fake.script(reply)
    tab.send("Go", until="streaming")
    tab.page.keyboard.press("Control+k")
    reply.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert heard(tab) == []
    tab.page.keyboard.press("Escape")
    eventually(lambda: heard(tab) == [["Run", "print(1)"]])
