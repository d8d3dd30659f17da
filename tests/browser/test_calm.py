"""What a person who only chats does and does not see."""

import re

import pytest
from playwright.sync_api import expect

from tests.fake_provider import Reply


def test_the_map_comes_with_the_first_fork(open_first_tab):
    tab = open_first_tab()
    tab.send("One")
    expect(tab.page.get_by_role("tree")).to_be_hidden()
    expect(tab.page.locator("#chat-header")).not_to_contain_text("this branch", use_inner_text=True)
    other = open_first_tab(tab.path)
    expect(other.message).to_be_editable()
    tab.edit(tab.turns.first, "Uno")
    for each in (tab, other, open_first_tab(tab.path)):
        expect(each.map_rows).to_have_count(4)


def test_a_choice_to_show_or_hide_the_map_lasts(open_first_tab):
    tab = open_first_tab()
    tab.send("One")
    tab.page.get_by_role("button", name="Branches", exact=True).click()
    tab.page.reload()
    expect(tab.map_rows).to_have_count(2)
    tab.page.get_by_role("button", name="Hide the map").click()
    tab.edit(tab.turns.first, "Uno")
    tab.shows("Uno", "Answer to: Uno")
    expect(tab.page.get_by_role("tree")).to_be_hidden()


def test_a_socket_that_falls_silent_is_shown_as_lost_and_replaced(open_tab, context, api):
    is_cut, sockets = False, []

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda frame: is_cut or socket.send(frame))

    context.route_web_socket("**/ws/", relay)
    context.clock.install()
    conversation, (_, answer) = api.chat("One")
    tab = open_tab(answer["url"])
    tab.send("Two")

    is_cut = True
    api.ok("PATCH", f"/conversations/{conversation}", title="Renamed")
    context.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 30)
    expect(tab.page.locator("#offline")).to_be_visible()
    is_cut = False
    context.clock.resume()
    expect(tab.page.get_by_role("heading", name="Renamed")).to_be_visible()
    expect(tab.page.locator("#offline")).to_be_hidden()
    assert len(sockets) == 2


def test_a_socket_that_never_opens_is_shown_as_lost(open_tab, context):
    context.clock.install()
    context.add_init_script("window.WebSocket = class extends EventTarget { static OPEN = 1; close() {} }")
    tab = open_tab()
    expect(tab.message).to_be_editable()
    tab.page.wait_for_function("() => document.getElementById('socket')._htmx?.ws?.connection")
    context.clock.run_for(21_000)
    expect(tab.page.locator("#offline")).to_be_visible()


def test_each_paragraph_runs_in_the_direction_of_its_own_words(open_tab, fake):
    fake.script(Reply("مرحبا بكم\n\nHello\n\n```\nعدد = 1\n```"))
    tab = open_tab()
    tab.send("مرحبا")
    expect(tab.map_rows).to_have_text(["مرحبا", re.compile("^مرحبا بكم")])
    blocks = tab.page.locator(".turn__typed, .prose > p, .prose pre, .map__text, #chat-header h1")
    directions = blocks.evaluate_all("all => all.map((each) => getComputedStyle(each).direction)")
    assert directions == ["rtl", "rtl", "rtl", "ltr", "ltr", "rtl", "rtl"]


@pytest.mark.parametrize(("motion", "easing"), [("reduce", "steps(1)"), ("no-preference", "linear")])
def test_a_turn_is_pointed_out_without_fading_if_motion_is_unwanted(open_tab, api, motion, easing):
    tab = open_tab()
    tab.page.emulate_media(reduced_motion=motion)
    note = "e => (window.easing = document.getAnimations()[0]?.effect.getTiming().easing)"
    tab.page.add_init_script(f"document.addEventListener('place:changed', () => queueMicrotask({note}))")
    tab.open(api.chat("One", "Two")[1][1]["url"])
    expect(tab.message).to_be_editable()
    assert tab.page.evaluate("easing") == easing
