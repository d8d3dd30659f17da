import json
import re
from contextlib import contextmanager

import httpx
import pytest

from conversations.core.setup import Setup
from conversations.models import Turn
from conversations.presenters.grid.variants import setup_lines
from tests.fake_provider import Reply
from tests.live.test_socket import frames_until, open_socket
from tests.support.grids import start_grid
from tests.support.people import session_cookie


def page_of(server, user, path):
    response = httpx.get(server.url + path, cookies=dict([session_cookie(user)]), trust_env=False)
    assert response.status_code == 200
    return response.text


@contextmanager
def watching(server, user, grid, html):
    with open_socket(server, user) as socket:
        shown = {"conversation": grid["conversation"], "grid": grid["id"]}
        socket.send(json.dumps({"view": 1, "held": re.findall(r'data-digest="(\w+)"', html), **shown}))
        yield socket


def content_until(socket, words):
    frames = frames_until(socket, lambda frame: words in str(frame))
    return "".join(frame.get("content", "") + frame.get("patches", "") for frame in frames)


def test_a_tab_is_sent_only_the_cells_that_change(server, user, stranger, api, fake):
    grid = start_grid(api, fake, lambda row, column: Reply(f"Words {row}.{column}"))
    html = page_of(server, user, grid["page"])
    with watching(server, user, grid, html) as socket:
        assert not any("content" in frame for frame in frames_until(socket, lambda frame: "sidebar" in frame))
        api.ok("PUT", f"/experiments/{grid['id']}/picks/1", column=2)
        assert re.findall(r"Words [\d.]+", content_until(socket, "1 pick<")) == ["Words 1.2"]
    # It was away meanwhile, so it gets that row.
    with watching(server, user, grid, html) as socket:
        assert set(re.findall(r"Words (\d)", content_until(socket, "1 pick<"))) == {"1"}
    with watching(server, stranger, grid, "") as socket:
        assert "Words" not in str(frames_until(socket, lambda frame: frame.get("gone")))


def test_the_socket_brings_the_rest_of_a_large_grid(server, user, api, fake):
    held = Reply("Held", pause_after=0)
    grid = start_grid(api, fake, lambda *_: held, prompts=["First"], variants=[{}] * 16, wait=False)
    for number in range(30):
        api.ok("POST", f"/experiments/{grid['id']}/messages", text=f"Prompt {number}.", wait=False)
    html = page_of(server, user, grid["page"])
    assert "Prompt 29." not in html
    with watching(server, user, grid, html) as socket:
        html += content_until(socket, "Prompt 29.")
    assert re.findall(r"Prompt (\d+)\.", html) == list(map(str, range(30)))
    api.ok("POST", f"/experiments/{grid['id']}/stop")


def test_a_blind_page_and_its_frames_tell_nothing_of_the_variants(server, user, api, fake):
    running = Reply("Before. After.", reasoning="My orders", pause_after=3)
    replies = {(0, 1): Reply(status=400, message="model-b is away"), (1, 0): running}
    grid = start_grid(api, fake, lambda *cell: replies.get(cell), wait=False)
    assert running.paused.wait(20)
    open_keys = re.findall(r"/rows/\d+/(\w+)/", page_of(server, user, grid["page"]))
    api.ok("PATCH", f"/experiments/{grid['id']}", blind=True)
    seen = page_of(server, user, grid["page"])
    with watching(server, user, grid, seen) as socket:
        seen += content_until(socket, "Before.")
        running.resume()
        seen += content_until(socket, "9 of 12 replies")
    replies = Turn.objects.filter(conversation=grid["conversation"], role="assistant")
    secrets = ["Warm", "Terse", "model-a", "model-b", "support agent", "My orders", "$", " s<", "/columns/"]
    secrets += [*open_keys, *(str(reply.id) for reply in replies)]
    assert open_keys
    assert "After." in seen
    assert [secret for secret in secrets if secret in seen] == []


def test_a_row_says_which_columns_take_the_sources_change(server, user, api):
    conversation, turns = api.chat("One", system_prompt="Early.")
    change = {"system_prompt": "Late.", "temperature": 0.2, "max_tokens": 90}
    _, end = api.send(conversation, turns[-1], "Two", setup=change)
    own = {"Plain": {"max_tokens": 50}, "Own": {"max_tokens": 50, "system_prompt": "Mine."}}
    variants = [{"name": name, "model": "openai/model-a", "setup": setup} for name, setup in own.items()]
    made = api.ok("POST", f"/turns/{end['id']}/experiment", variants=variants)
    path = f"/experiments/{made['id']}"
    assert re.findall(r">(From here[^<]*)", page_of(server, user, f"{path}/")) == [
        "From here, only in “Plain · model-a”: system prompt “Late.”",
        "From here: temperature 0.2",
    ]
    api.ok("PATCH", path, blind=True)
    assert "From here" not in page_of(server, user, f"{path}/")


@pytest.mark.parametrize(
    ("setups", "lines"),
    [
        (
            [Setup(system_prompt="Be warm today."), Setup(system_prompt="Be terse today.")],
            ["Be [warm] today."],
        ),
        (
            [
                Setup(system_prompt=f"You are a cheerful and patient quiz bot.{end}")
                for end in ("", " Rhyme.")
            ],
            ["You are a cheerful and patient quiz bot.", "You are a cheerful and patient quiz bot.[ Rhyme.]"],
        ),
        (
            [
                Setup(system_prompt=each)
                for each in (
                    "Be warm. Never lie. Sign off.",
                    "Be cold. Never lie. Sign off.",
                    "Be warm. Never lie. Sign up.",
                    "Be warm. Sign off.",
                )
            ],
            [
                "Be [warm.] Never lie. Sign off.",
                "Be [cold.] Never lie. Sign off.",
                "Be warm. Never lie. Sign [up.]",
                "[without “Never lie.”]",
            ],
        ),
        (
            [Setup(system_prompt=each) for each in ("- Rhyme\n- Bow\n- Wave", "- Rhyme\n- Wave")],
            ["- Rhyme - [Bow - ]Wave", "[without “Bow”]"],
        ),
        ([Setup(), Setup(system_prompt="Rhyme.")], ["[No system prompt]", "[Rhyme.]"]),
        (
            [Setup(system_prompt="Same.", temperature=each) for each in (0, None)],
            ["[temperature 0] · Same.", "Same."],
        ),
        ([Setup(system_prompt="请用中文回答"), Setup(system_prompt="请用英文回答")], ["请用[中]文回答"]),
    ],
)
def test_a_heading_marks_what_differs(setups, lines):
    shown = [
        "".join(f"[{text}]" if differs else text for text, differs, _ in line) for line in setup_lines(setups)
    ]
    assert shown[: len(lines)] == lines
