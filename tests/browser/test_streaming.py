import pytest
from playwright.sync_api import expect

from tests.browser.relay import Relay
from tests.fake_provider import Reply
from tests.support.waiting import eventually

RICH = """# Plan

Some **bold** text. From $4.50 to $9 beside $x^2$.

| Day | Town |
|---|--:|
| 1 | Lisbon |
| 2 | Porto |

- one
- two
  - nested

```python
def fare(km):
    return km * 0.1  # <b>cheap</b>
```

The end.
"""


def test_a_reply_streams_as_rendered_markdown(open_tab, fake):
    reply = Reply(RICH, delay=0.01)
    reply.pause_after = len(reply.chunks)
    fake.script(reply)
    tab = open_tab()
    tab.send("go", until="streaming")
    expect(tab.last).to_contain_text("The end.")
    expect(tab.last.get_by_role("cell", name="Porto")).to_be_visible()
    expect(tab.last.locator("code .k").first).to_have_text("def")
    expect(tab.last).to_contain_text("From $4.50 to $9 beside")
    expect(tab.last.locator("math msup")).to_have_count(1)
    while_streaming = tab.last.locator(".prose").inner_html()
    reply.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert tab.last.locator(".prose").inner_html() == while_streaming


def test_long_code_can_be_read_and_selected_whole_while_it_streams(open_tab, fake):
    lines = [f"line_{number} = 1\n" for number in range(400)]
    lines[100] = f"wide = [{'1, ' * 200}] + last_word\n"
    reply = Reply(["```python\n", *lines], pause_after=401)
    fake.script(reply)
    tab = open_tab()
    tab.send("go", until="streaming")
    code = tab.last.locator("pre")
    expect(code).to_contain_text("line_399")
    height = code.bounding_box()["height"]
    wide = code.get_by_text("last_word")
    wide.scroll_into_view_if_needed()
    page_right = tab.page.viewport_size["width"]
    eventually(lambda: code.evaluate("pre => (pre.scrollTo(1e5, 0), pre.scrollLeft)") > page_right)
    selected = code.evaluate("pre => (getSelection().selectAllChildren(pre), String(getSelection()))")
    assert selected.strip() == "".join(lines).strip()
    reply.resume()
    expect(tab.last).to_have_attribute("data-status", "complete")
    assert code.bounding_box()["height"] == pytest.approx(height, abs=10)


@pytest.mark.console_errors("inline style")
def test_copy_takes_a_code_block_or_the_whole_source(open_tab, api, fake):
    fake.script(Reply(RICH))
    tab = open_tab(api.chat("go")[1][-1]["url"])
    for button, expected in [
        (".code button", "def fare(km):\n    return km * 0.1  # <b>cheap</b>\n"),
        ("footer [data-copy-from]", RICH),
    ]:
        tab.last.locator(button).click()
        expect(tab.last.locator(button)).to_have_attribute("data-icon", "check")
        assert tab.page.evaluate("navigator.clipboard.readText()") == expected


def test_stop_closes_the_upstream_request_and_keeps_the_text(open_tab, fake):
    fake.script(Reply("one two three", pause_after=2), Reply("three"))
    tab = open_tab()
    tab.send("count", until="streaming")
    tab.shows("count", "one two")
    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.last).to_have_attribute("data-status", "stopped")
    assert fake.requests[0].closed_early.wait(20)
    tab.page.get_by_role("button", name="Continue").click()
    tab.shows("count", "one two three")
    assert fake.requests[1].messages[1] == ("assistant", "one two ")


@pytest.mark.parametrize("how", ["reload", "another chat", "closed tab"])
def test_coming_back_mid_reply_shows_all_the_text_once_and_still_streams(open_tab, api, fake, how):
    api.chat("other")
    words = [f"w{number} " for number in range(60)]
    reply = Reply(words, delay=0.02, pause_after=50)
    fake.script(reply)
    tab = open_tab()
    tab.send("count", until="streaming")
    expect(tab.last).to_contain_text("w3")
    path = tab.path
    if how == "reload":
        tab.page.reload()
    elif how == "another chat":
        tab.page.get_by_role("link", name="other").click()
        tab.shows("other", "Answer to: other")
        tab.page.get_by_role("link", name="count").click()
    else:
        tab.page.close()
        tab = open_tab(path)
    tab.shows("count", "".join(words[:50]))
    expect(tab.last).to_have_attribute("data-status", "streaming")
    expect(tab.map_rows.last).to_contain_text("w0 w1 w2")
    reply.resume()
    tab.shows("count", "".join(words))


def test_two_replies_run_at_once_in_one_tree(open_tab, fake):
    first, second = Reply("first end", pause_after=1), Reply("second end", pause_after=1)
    fake.script(first, second)
    tab = open_tab()
    tab.send("go", until="streaming")
    tab.shows("go", "first")
    tab.edit(tab.turns.first, "go")
    tab.shows("go", "second")
    expect(tab.map_rows.filter(has_text="writing")).to_have_count(2)
    first.resume()
    expect(tab.map_row("first end")).to_be_visible()
    tab.shows("go", "second")
    second.resume()
    tab.shows("go", "second end")


@pytest.mark.console_errors("status of 409")
def test_a_message_below_a_running_reply_is_refused_and_kept(open_tab, fake):
    reply = Reply("one two", pause_after=1)
    fake.script(reply)
    tab = open_tab()
    tab.send("go", until="streaming")
    tab.message.fill("too soon")
    tab.message.press("Enter")
    expect(tab.notice).to_contain_text("still being written")
    reply.resume()
    tab.page.get_by_role("button", name="Send").click()
    tab.shows("go", "one two", "too soon", "Answer to: too soon")
    expect(tab.notice).to_be_hidden()


def test_a_failed_reply_can_be_retried_or_kept(open_tab, fake):
    fake.script(Reply("half of it", ending="cut"), Reply("all of it"))
    tab = open_tab()
    tab.send("go", until="failed")
    expect(tab.last).to_contain_text("Incomplete.")
    tab.page.get_by_role("button", name="Retry").click()
    tab.shows("go", "all of it")
    tab.page.get_by_text("2 takes").click()
    tab.map_row("half of it").click()
    tab.page.get_by_role("button", name="Keep this text").click()
    expect(tab.last.locator(".pager")).to_contain_text("3 / 3")
    tab.send("next")
    assert fake.requests[-1].messages[1] == ("assistant", "half of it")


def test_a_blocked_reply_says_so_in_plain_words_and_offers_to_edit(open_tab, fake):
    fake.script(Reply("", finish="content_filter"))
    tab = open_tab()
    tab.page.get_by_label("Model", exact=True).select_option("gemini/model-a")
    tab.send("go", until="blocked")
    expect(tab.last).to_contain_text("blocked this reply under its content rules")
    tab.page.get_by_role("button", name="Edit the prompt").click()
    expect(tab.page.get_by_role("textbox", name="Edited text")).to_have_value("go")


def test_a_live_page_equals_a_fresh_one_even_if_its_socket_was_down(open_tab, context, api, fake):
    relay = Relay(context)
    conversation, (question, answer) = api.chat("one")
    reply = Reply(RICH, reasoning="Let me think.", pause_after=12)
    fake.script(reply)
    _, running = api.send(conversation, answer, "two", wait=False)
    live = open_tab(running["url"])
    expect(live.last).to_contain_text("bold")

    relay.cut()
    expect(live.page.locator("#offline")).to_be_visible()
    api.edit(question, "uno")
    api.ok("PATCH", f"/conversations/{conversation}", title="Renamed")
    relay.mend()
    expect(live.page.locator("#offline")).to_be_hidden()
    expect(live.page.get_by_role("heading", name="Renamed")).to_be_visible()
    reply.resume()
    expect(live.last).to_have_attribute("data-status", "complete")
    expect(live.page.get_by_role("link", name="Renamed 2 branches")).to_be_visible()
    expect(live.page).to_have_title("Renamed · Coppice")

    fresh = open_tab(running["url"])
    expect(fresh.map_rows).to_have_count(6)
    assert live.markup() == fresh.markup()


@pytest.mark.console_errors("ERR_FAILED")
def test_a_send_whose_answer_was_lost_is_not_doubled_by_trying_again(open_tab, api):
    conversation, turns = api.chat("one")
    tab = open_tab(turns[-1]["url"])

    tab.lose_next_answer("send")
    tab.message.fill("two")
    tab.message.press("Enter")
    expect(tab.notice).to_contain_text("cannot be reached")
    tab.page.reload()
    expect(tab.message).to_have_value("two")
    tab.message.press("Enter")
    tab.shows("one", "Answer to: one", "two", "Answer to: two")
    expect(tab.message).to_have_value("")
    assert len(api.turns(conversation)) == 4
