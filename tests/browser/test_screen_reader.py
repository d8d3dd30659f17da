import json
from functools import partial

import pytest
from playwright.sync_api import expect

from conversations.presenters.window import WINDOW_TURNS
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
    conversation = tab.path.split("/")[2]
    tab.page.route_web_socket("**/ws/", lambda socket: None)
    tab.page.reload()
    listening(tab).delay_arrival("send", partial(api.all_complete, conversation, 4))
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


def test_a_second_approval_is_heard_though_the_page_never_saw_the_reply_run(open_tab, api, fake, mcp):
    def only_while_waiting(socket):
        def pass_on(frame):
            if 'data-status="waiting"' in json.loads(frame).get("content", ""):
                socket.send(frame)

        socket.connect_to_server().on_message(pass_on)

    add = Call("sums__add", {"a": 2, "b": 3})
    fake.script(Reply(calls=[add]), Reply("Five.", calls=[add]))
    tab = open_tab()
    tab.page.route_web_socket("**/ws/", only_while_waiting)
    listening(tab.open(api.chat("Add", tools=["sums__add"])[1][-1]["url"]))
    tab.page.get_by_role("button", name="Approve").click()
    expect(tab.last).to_contain_text("Five.")
    assert [" ".join(words) for words in heard(tab)] == ["Five. The model wants to run sums__add."]


def replay_before_the_page_comes(tab, wait):
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    tab.delay_arrival("edit", wait)
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    eventually(lambda: heard(tab))
    return [words[-1] for words in heard(tab)]


@pytest.mark.parametrize("length", [2, WINDOW_TURNS // 2 + 1], ids=["short", "longer than the window"])
def test_a_replay_is_heard_as_far_as_it_is_shown_when_it_outruns_the_page(open_tab, api, length):
    prompts = [f"P{number}" for number in range(length)]
    conversation, turns = api.chat(*prompts)
    tab = listening(open_tab(turns[0]["url"]))
    wait = partial(api.all_complete, conversation, 2 * len(turns))
    shown = ["Uno", *prompts[1:]][-(WINDOW_TURNS // 2) :]
    assert replay_before_the_page_comes(tab, wait) == shown


def test_old_replies_that_a_command_uncovers_in_another_column_are_not_heard(open_tab, api):
    conversation, turns = api.chat("One", "Two", "Three")
    _, other = api.edit(turns[0], "Other")
    tab = listening(open_tab(f"/c/{conversation}/compare/?turns={other['id']},{turns[1]['id']}&fork=1"))
    tab.edit(tab.turns.first, "Uno")
    eventually(lambda: ["Answer", "to:", "Uno"] in heard(tab))
    assert len(heard(tab)) == 1


def test_replies_that_come_back_from_the_trash_are_not_heard(open_tab, api):
    _, turns = api.chat("One", "Two", "Three")
    api.ok("DELETE", f"/turns/{turns[2]['id']}")
    tab = listening(open_tab(turns[1]["url"]))
    api.ok("POST", f"/turns/{turns[2]['id']}/restore")
    expect(tab.turns).to_have_count(6)
    tab.send("Four")
    assert heard(tab) == [["Answer", "to:", "Four"]]


def test_a_reply_is_heard_when_the_tab_learns_of_it_together_with_a_prune(open_tab, api):
    sockets = []

    def deaf_at_first(socket):
        sockets.append(socket)
        if len(sockets) > 1:
            socket.connect_to_server()

    conversation, (question, answer) = api.chat("One")
    aside, _ = api.edit(question, "Aside")
    tab = open_tab()
    tab.page.route_web_socket("**/ws/", deaf_at_first)
    listening(tab.open(answer["url"])).until(lambda: sockets)
    api.ok("DELETE", f"/turns/{aside['id']}")
    api.send(conversation, answer, "Two")
    sockets[0].close(code=1013)
    assert eventually(lambda: heard(tab)) == [["Answer", "to:", "Two"]]


def test_the_next_chat_is_not_heard_after_leaving_before_a_commands_answer(open_tab, api):
    api.chat("Second")
    api.chat("Third", "Fourth")
    tab = listening(open_tab(api.chat("First")[1][-1]["url"]))
    held = []
    tab.page.route("**/send/", lambda route: held.append(route))
    tab.message.fill("Go")
    tab.message.press("Enter")
    tab.page.get_by_role("link", name="Second").click()
    tab.shows("Second", "Answer to: Second")
    with tab.page.expect_response("**/c/*/*/?latest=1") as answer:
        tab.until(lambda: held)[0].continue_()
    answer.value.finished()
    tab.page.get_by_role("link", name="Third").click()
    tab.shows("Third", "Answer to: Third", "Fourth", "Answer to: Fourth")
    assert heard(tab) == []


def test_a_replay_in_a_column_is_heard_whole_when_it_outruns_the_page(open_tab, api):
    conversation, turns = api.chat("One", "Two")
    _, other = api.edit(turns[0], "Other")
    tab = listening(open_tab(f"/c/{conversation}/compare/?turns={turns[-1]['id']},{other['id']}"))
    wait = partial(api.all_complete, conversation, 10)
    assert replay_before_the_page_comes(tab, wait) == ["Uno", "Two"]


def test_every_reply_of_a_replay_is_heard_but_not_one_written_by_hand(open_tab, api):
    tab = listening(open_tab(api.chat("One", "Two", "Three")[1][-1]["url"]))
    tab.act(tab.turns.first, "Edit")
    tab.page.get_by_role("textbox", name="Edited text").fill("Uno")
    tab.page.get_by_role("button", name="Save and replay what follows").click()
    tab.shows("Uno", "Answer to: Uno", "Two", "Answer to: Two", "Three", "Answer to: Three")
    expect(tab.last).to_have_attribute("data-status", "complete")
    tab.edit(tab.last, "My own words")
    expect(tab.last).to_contain_text("Edited by you")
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
