import pytest
from playwright.sync_api import expect

from tests.fake_provider import Call, Reply

ADD = Call("sums__add", {"a": 2, "b": 3})


@pytest.fixture
def waiting(open_tab, api, fake, mcp):
    def start(*replies):
        fake.script(*replies)
        tab = open_tab(api.chat("go", tools=["sums__add", "sums__fail"])[1][-1]["url"])
        expect(tab.message).to_be_editable()
        return tab

    return start


def click(page, box, count):
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    page.mouse.down(click_count=count)
    page.mouse.up(click_count=count)


@pytest.mark.parametrize("second_click", [1, 2])
def test_a_second_click_in_the_same_place_decides_nothing(waiting, second_click):
    tab = waiting(Reply(calls=[ADD] * 3))
    page, states = tab.page, tab.last.locator(".tool__state")
    box = page.get_by_role("button", name="Approve").first.bounding_box()
    last_card = page.locator(".approval").last.bounding_box()
    click(page, box, 1)
    expect(states).to_have_text(["approved", "waiting", "waiting"])
    assert page.locator(".approval").last.bounding_box() == last_card
    click(page, box, second_click)
    page.get_by_role("button", name="Deny").last.click()
    expect(states).to_have_text(["approved", "waiting", "denied"])


def test_a_double_click_does_not_reach_the_next_cycles_call(waiting, fake):
    tab = waiting(Reply(calls=[ADD]), Reply(calls=[ADD]))
    page, approve = tab.page, tab.page.get_by_role("button", name="Approve")
    click(page, approve.bounding_box(), 1)
    expect(tab.last.locator(".tool summary")).to_contain_text(["= 5", "waiting"])
    click(page, approve.bounding_box(), 2)
    page.get_by_role("button", name="Deny").click()
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(tab.last.locator(".tool summary")).to_contain_text(["= 5", "denied"])


def test_a_call_can_be_decided_before_the_last_decision_is_answered(waiting):
    tab = waiting(Reply(calls=[ADD] * 3))
    page, states = tab.page, tab.last.locator(".tool__state")
    held = []
    page.route("**/decide/", lambda route: held.append((route, route.fetch())), times=1)
    page.get_by_role("button", name="Approve").first.click()
    expect(states).to_have_text(["approved", "waiting", "waiting"])
    page.get_by_role("button", name="Deny").last.click()
    expect(states).to_have_text(["approved", "waiting", "denied"])
    [(route, response)] = tab.until(lambda: held)
    route.fulfill(response=response)


@pytest.mark.console_errors("net::ERR_FAILED")
def test_a_decision_whose_answer_was_lost_can_be_repeated_after_another(waiting):
    tab = waiting(Reply(calls=[ADD] * 3))
    page = tab.page
    page.route_web_socket("**/ws/", lambda socket: None)
    page.reload()
    tab.lose_next_answer("decide")
    page.get_by_role("button", name="Approve").first.click()
    expect(tab.notice).to_contain_text("cannot be reached")
    for button in (
        page.get_by_role("button", name="Deny").last,
        page.get_by_role("button", name="Approve").first,
    ):
        with page.expect_response("**/decide/") as answer:
            button.click()
        assert answer.value.status == 204


def test_the_focus_goes_to_the_next_card_and_then_to_the_reply(waiting):
    tab = waiting(Reply(calls=[ADD, Call("sums__fail", {"path": "/very/long" * 20})]))
    page = tab.page
    page.get_by_role("button", name="Approve").first.press("Enter")
    page.keyboard.press("Enter")
    expect(tab.last.locator(".tool__state")).to_have_text(["approved", "waiting"])
    expect(page.get_by_role("group", name="Approve sums__fail?")).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(tab.last).to_have_attribute("data-status", "complete")
    expect(tab.last).to_be_focused()

    page.set_viewport_size({"width": 390, "height": 844})
    state = tab.last.locator(".tool__state")
    expect(state).to_have_text("failed")
    expect(state).to_be_in_viewport(ratio=1)
    assert state.evaluate("state => state.scrollWidth <= state.clientWidth")


def test_a_failure_after_an_approved_call_offers_to_go_on_from_its_result(waiting, fake):
    tab = waiting(Reply(calls=[ADD]), Reply(status=429, retry_after=90), Reply("Five."))
    tab.page.get_by_role("button", name="Approve").click()
    expect(tab.last).to_contain_text("Starting again may repeat its tool calls.")
    tab.page.get_by_role("button", name="Go on from the results").click()
    expect(tab.bodies).to_contain_text(["go", "= 5"])
    expect(tab.last).to_contain_text("Five.")
    expect(tab.page.locator(".outcome")).to_have_count(0)
    assert fake.requests[-1].tool_results == ["5"]
