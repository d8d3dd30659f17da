import pytest
from playwright.sync_api import expect

from conversations.models import Turn
from tests.browser.branch_map import FORKED, open_map
from tests.fake_provider import Reply
from tests.support.trees import chain, store_tree


@pytest.fixture
def branches(open_tab, user):
    return open_map(open_tab, *store_tree(user, FORKED))


def lanes(branches):
    lefts = branches.tree.locator(".dot").evaluate_all("dots => dots.map((dot) => dot.cx.baseVal.value)")
    return [sorted(set(lefts)).index(left) for left in lefts]


def test_the_largest_subtree_goes_straight_until_there_is_a_main_line(branches):
    branches.shows(0, 1, 5, 6, 7, 2, 3, 4, 8)
    assert lanes(branches) == [0, 0, 1, 2, 1, 0, 0, 0, 0]
    branches.mark_main_line(6)
    branches.shows(0, 1, 2, 3, 4, 8, 5, 7, 6)
    assert lanes(branches) == [0, 0, 1, 1, 1, 1, 0, 1, 0]
    expect(branches.row(6)).to_have_accessible_name("Reply: Turn 6, main")


def test_the_open_path_is_drawn_strongly_and_so_is_each_of_several_columns(branches):
    branches.draws_strongly(0, 1, 2, 3, 4, 8)
    branches.row(6).click()
    branches.draws_strongly(0, 1, 5, 6)
    branches.tab.open(
        f"/c/{branches.conversation.id}/compare/?turns={branches.id(7)},{branches.id(3)}&fork=1"
    )
    branches.draws_strongly(0, 1, 5, 7, 2, 3)


def test_names_stars_models_and_statuses_are_badges(branches):
    branches.name(6, "<b>by car</b>")
    branches.update(6, starred=True)
    branches.update(1, model="openai/model-a")
    branches.update(7, model="anthropic/model-b", status="failed")
    expect(branches.row(7).locator(".tag")).to_have_text(["incomplete", "model-b"])
    expect(branches.row(6)).to_have_text("Turn 6 ★ <b>by car</b>")
    expect(branches.row(6)).to_have_accessible_name("Reply: Turn 6, <b>by car</b>, starred")
    expect(branches.row(1)).to_have_text("Turn 1")


def test_a_badge_follows_a_reply_that_runs_on_another_branch(branches, api, fake):
    fake.script(Reply("Half way there", pause_after=2))
    _, reply = branches.send(api, 6, "Go on", wait=False)
    badge = branches.page.locator(f"#map-{reply['id']} .tag").first
    expect(badge).to_have_text("writing")
    api.ok("POST", f"/turns/{reply['id']}/stop")
    expect(badge).to_have_text("stopped")


def test_it_is_an_aria_tree_whose_levels_are_branches(branches):
    described = branches.tab.map_rows.evaluate_all(
        "rows => rows.map((r) => [r.ariaLevel, r.ariaPosInSet, r.ariaSetSize, r.ariaExpanded].join())"
    )
    assert described == [
        "1,1,6,",
        "1,2,6,true",
        "2,1,1,true",
        "3,1,2,",
        "3,2,2,",
        *(f"1,{position},6," for position in (3, 4, 5, 6)),
    ]
    branches.has_cursor_at(8)


def test_arrows_walk_collapse_and_expand(branches):
    branches.press("Home", "ArrowDown", "ArrowRight")
    branches.has_cursor_at(5)
    branches.press("ArrowLeft")
    branches.shows(0, 1, 5, 2, 3, 4, 8)
    expect(branches.row(5)).to_have_accessible_name("You: Turn 5, +2 turns")
    branches.press("ArrowLeft", "ArrowLeft")
    branches.has_cursor_at(1)
    branches.shows(0, 1, 2, 3, 4, 8)
    expect(branches.row(1)).to_have_attribute("aria-expanded", "false")
    branches.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    branches.tab.shows("Turn 0", "Turn 1", "Turn 5", "Turn 6")


def test_going_to_a_hidden_turn_uncovers_it(open_tab, user):
    branches = open_map(open_tab, *store_tree(user, FORKED))
    branches.row(1).get_by_title("Hide or show these turns").click()
    branches.shows(0, 1, 2, 3, 4, 8)
    branches.page.get_by_role("link", name="Next version").click()
    branches.has_cursor_at(5)
    expect(branches.row(6)).to_be_visible()


def test_the_cursor_moves_to_relatives_and_stays_where_there_is_none(branches):
    path = branches.tab.path
    for key, index in zip("jkkkhlljhlkkj", [8, 4, 3, 2, 2, 5, 5, 7, 6, 7, 5, 1, 2], strict=True):
        branches.press(key)
        branches.has_cursor_at(index)
    assert branches.tab.path == path


def test_a_long_run_folds_around_what_matters_and_opens_again(open_tab, user):
    conversation, turns = store_tree(user, chain(30))
    Turn.objects.filter(pk=turns[6].pk).update(starred=True)
    branches = open_map(open_tab, conversation, turns)
    folded = [0, 1, "4 more turns", 6, "21 more turns", 28, 29]
    branches.shows(*folded)
    branches.tab.map_row("4 more turns").click()
    branches.shows(0, 1, "Fold 4 turns", 2, 3, 4, 5, *folded[3:])
    branches.press("Enter")
    branches.shows(*folded)
    branches.press("End", "ArrowUp")
    branches.press("k")
    branches.shows(0, 1, "4 more turns", 6, "20 more turns", 27, 28, 29)


def test_a_big_tree_draws_only_rows_in_view_and_is_sent_only_new_turns(open_tab, user, api):
    conversation, turns = store_tree(user, [None, *[0] * 9_999])
    tab = open_tab()
    frames, fetched = [], []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    tab.page.on("request", lambda request: fetched.append(request.url))
    branches = open_map(tab.open, conversation, turns, at=5_000)
    branches.has_cursor_at(5_000)
    assert tab.map_rows.count() < 60
    top = branches.row(5_000).bounding_box()["y"]

    branches.send(api, 2, "Far above", reply=False)
    branches.send(api, 5_000, "Just below", reply=False)
    expect(tab.map_row("Just below")).to_be_in_viewport()
    assert abs(branches.row(5_000).bounding_box()["y"] - top) <= 60
    assert sum(url.endswith("/outline/") for url in fetched) == 1
    assert 0 < sum(map(len, frames)) < 30_000
