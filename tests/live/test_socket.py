import json
import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from conversations.actions.tree import turns
from conversations.core.parts import Text
from tests.fake_provider import Reply
from tests.support.people import session_cookie
from tests.support.trees import chain, store_tree


def open_socket(server, user, path="ws/", **changes):
    headers = {"Origin": server.url, "Cookie": "=".join(session_cookie(user))} | changes
    headers = {name: value for name, value in headers.items() if value}
    return connect(f"ws://127.0.0.1:{server.port}/{path}", additional_headers=headers, proxy=None)


def watch(socket, conversation, end, revision):
    socket.send(
        json.dumps({"view": 1, "conversation": str(conversation), "end": str(end), "revision": revision})
    )


def frames_until(socket, is_last):
    # Heartbeats never stop, so waiting for each frame is no limit on the whole.
    deadline, frames = time.monotonic() + 30, [json.loads(socket.recv(20))]
    while not is_last(frames[-1]):
        assert time.monotonic() < deadline, frames
        frames.append(json.loads(socket.recv(20)))
    return frames


@pytest.mark.parametrize("headers", [{"Cookie": ""}, {"Origin": ""}, {"Origin": "http://127.0.0.1:1"}])
def test_a_socket_needs_a_session_and_our_exact_origin(server, user, headers):
    with pytest.raises(InvalidStatus, match="HTTP 403"):
        open_socket(server, user, **headers)


def test_a_stranger_hears_nothing_of_a_running_reply(server, api, stranger, fake):
    script = Reply("secret " * 30, delay=0.02, pause_after=1)
    fake.script(script)
    conversation = api.create()
    _, reply = api.send(conversation, None, "secret", wait=False)
    with open_socket(server, stranger) as socket:
        watch(socket, conversation, reply["id"], 0)
        frames = frames_until(socket, lambda frame: frame.get("gone"))
        script.resume()
        api.finished(reply)
        socket.send(json.dumps({"view": 2}))
        frames += frames_until(socket, lambda frame: frame["view"] == 2)
    assert not any("rows" in frame for frame in frames)
    assert ("secret" in str(frames), "Restore" in str(frames)) == (False, False)


def test_the_heartbeat_finds_a_write_that_was_never_announced_and_sends_only_that(server, user):
    conversation, stored = store_tree(user, chain(300))
    with open_socket(server, user) as socket:
        watch(socket, conversation.id, stored[-1].id, conversation.revision)
        socket.recv(20)
        # This process has a channel layer of its own, which the server never hears.
        added = turns.send(user, conversation.id, stored[5].id, [Text(text="aside")], reply=False)
        *before, summary = frames_until(socket, lambda frame: "rows" in frame)
    assert [row[0] for row in summary["rows"]] == [str(added.turn.id)]
    [sibling] = [frame["content"] for frame in before if "content" in frame]
    assert "Turn 6" in sibling
    assert "1 / 2" in sibling


def test_a_tab_that_is_far_behind_is_told_to_reload(server, user):
    conversation, stored = store_tree(user, chain(300))
    with open_socket(server, user) as socket:
        watch(socket, conversation.id, stored[-1].id, 0)
        assert json.loads(socket.recv(20))["reload"] == conversation.revision


def test_disabling_an_account_closes_its_socket(server, user):
    with open_socket(server, user) as socket:
        user.is_active = False
        user.save()
        with pytest.raises(ConnectionClosed) as closed:
            frames_until(socket, lambda frame: False)
    assert closed.value.rcvd.code == 4401


def test_a_new_password_closes_the_sockets_of_older_sessions(server, user):
    with open_socket(server, user) as socket:
        # The first heartbeat checks the session whatever has changed.
        frames_until(socket, lambda frame: "sidebar" in frame)
        user.set_unusable_password()
        user.save()
        with pytest.raises(ConnectionClosed, match="4401"):
            frames_until(socket, lambda frame: False)


def test_nonsense_closes_the_socket(server, user):
    with open_socket(server, user) as socket:
        socket.send('{"view": 1, "conversation": "../x"}')
        with pytest.raises(ConnectionClosed) as closed:
            frames_until(socket, lambda frame: False)
    assert closed.value.rcvd.code == 4400


def test_a_frame_for_a_socket_that_is_closing_is_dropped_quietly(server, user):
    with open_socket(server, user) as socket:
        # In one write, so that the second is answered after the first has begun the closing handshake.
        frames = (Frame(Opcode.TEXT, text).serialize(mask=True) for text in (b"nonsense", b'{"view": 1}'))
        with socket.protocol_mutex:
            socket.socket.sendall(b"".join(frames))
            # This holds back our side of the handshake, and lets Daphne look for failures.
            time.sleep(2.5)
        with pytest.raises(ConnectionClosed, match="4400"):
            frames_until(socket, lambda frame: False)
    assert "Traceback" not in server.output
