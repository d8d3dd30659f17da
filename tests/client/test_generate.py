import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conversations.actions.accounts.users import create_api_token
from coppice import (
    Client,
    ConnectionFailed,
    File,
    Message,
    Reasoning,
    ReplyFailed,
    RequestRefused,
    Text,
    Thread,
)
from tests.fake_provider import Reply
from tests.formats import samples
from tests.support.environment import PROJECT_DIR

SAID = [("user", "One"), ("assistant", "Two"), ("user", "Three")]


def test_it_imports_without_django():
    check = "import coppice, sys; assert not {'django', 'chatsite', 'conversations'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=PROJECT_DIR, env={}, check=True)


def test_a_prompt_gives_its_messages_and_usage_and_is_stored(client, api, server):
    result = client.generate("Name a tree")
    assert result.messages == (Message.user("Name a tree"), Message.assistant("Answer to: Name a tree"))
    assert (result.text, result.finish_reason) == ("Answer to: Name a tree", "stop")
    assert (result.usage.input_tokens, result.usage.output_tokens, result.cycles) == (3, 5, (result.usage,))
    stored = api.turns(result.response.conversation_id)
    assert [turn["id"] for turn in stored] == [message.id for message in result.messages]
    assert result.url == server.url + stored[1]["url"]


@pytest.mark.parametrize(
    ("arguments", "added"),
    [
        ([[{"role": role, "content": text} for role, text in SAID]], 1),
        ([["One", Message.assistant("Two")], "Three"], 2),
        ([Thread().user("One").assistant("Two").user("Three")], 1),
        ([Thread().user("One").assistant("Two"), Message.user("Three")], 2),
    ],
)
def test_each_form_of_history_reaches_the_model(client, fake, arguments, added):
    assert len(client.generate(*arguments).messages) == added
    assert fake.requests[0].messages == SAID


def test_options_hold_for_one_call_but_a_new_conversation_keeps_its_system_prompt(client, fake):
    thread = Thread().append(client.generate([{"role": "system", "content": "Be brief."}], "One"))
    thread.append(client.generate(thread, "Two", system_prompt="Sing.", temperature=0.5, max_tokens=70))
    client.generate(thread, "Three", model="anthropic/model-b")
    assert [request.messages[0][1] for request in fake.requests] == ["Be brief.", "Sing.", "Be brief."]
    assert [request.temperature for request in fake.requests] == [None, 0.5, None]
    assert (fake.requests[1].max_tokens, fake.requests[2].dialect) == (70, "anthropic")


def test_images_and_files_reach_the_model_and_come_back(client, fake, tmp_path):
    (tmp_path / "leaf.png").write_bytes(samples.png())
    prompt = Message.user("Look", tmp_path / "leaf.png", File(b"Cut in winter.", "notes.txt"))
    result = client.generate(prompt, model="openai/gpt-4o")
    assert fake.requests[0].media == ["image/png"]
    assert "Cut in winter." in fake.requests[0].last_user_text
    assert client.open_thread(result.response.conversation_id)[0] == prompt


def test_a_history_too_big_for_one_request_is_stored_whole(client, api):
    many = [Message(("user", "assistant")[index % 2], [f"Turn {index}"]) for index in range(250)]
    big = [Message.assistant(Reasoning("x" * 900_000), str(index)) for index in range(8)]
    result = client.generate([*many, *big], "Last")
    assert list(client.open_thread(result.response.conversation_id)) == [*many, *big, *result.messages]
    assert api.ok("GET", "/conversations")["count"] == 1


def test_a_stream_gives_words_before_the_reply_has_ended(client, fake):
    fake.script(reply := Reply("One two\u2028three", reasoning="Hm.", pause_after=2))
    with client.stream("Count") as stream:
        parts = iter(stream)
        assert [next(parts), next(parts)] == [Reasoning("Hm."), Text("One ")]
        reply.resume()
        assert "".join(stream.text()) == "two\u2028three"
    assert stream.result().response.parts == (Reasoning("Hm."), Text("One two\u2028three"))


def test_leaving_a_stream_early_stops_the_reply_and_keeps_its_words(client, fake):
    fake.script(Reply("One two three", pause_after=1))
    thread = client.new_thread()
    with client.stream(thread, "Count") as stream:
        next(stream.text())
    assert fake.requests[0].closed_early.wait(20)
    assert (stream.result().response.status, thread[-1].text) == ("stopped", "One ")


@pytest.mark.parametrize(
    ("reply", "kind", "text"),
    [
        (Reply(status=401), "bad_key", ""),
        (Reply("Half a", ending="cut"), "cut_stream", "Half a"),
        (Reply("No", finish="content_filter"), "blocked", "No"),
    ],
)
def test_a_failed_reply_raises_with_what_it_had(client, fake, api, reply, kind, text):
    fake.script(reply)
    with pytest.raises(ReplyFailed) as raised:
        client.generate("Hello")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.result.text) == (kind, text)
    assert str(error) == api.turn({"id": error.result.response.id})["error"]


def test_iterating_over_a_failed_reply_raises(client, fake):
    fake.script(Reply("Half a", ending="cut"))
    with pytest.raises(ReplyFailed) as raised:
        list(client.stream("Hello"))
    assert (raised.value.kind, raised.value.result.text) == ("cut_stream", "Half a")


def test_a_conversation_deleted_in_mid_reply_raises(client, api, fake):
    fake.script(Reply("One two", pause_after=1))
    thread = client.new_thread()
    stream = client.stream(thread, "Count")
    next(stream.text())
    api.http.delete(f"/conversations/{thread.conversation_id}")
    with pytest.raises(RequestRefused, match="deleted"):
        stream.result()


@pytest.mark.parametrize(
    ("history", "options", "error", "cause"),
    [
        ("x", {"model": "nowhere/a"}, RequestRefused, "no connection named"),
        ("x", {"temperature": 9}, RequestRefused, "temperature"),
        ("x", {"tools": ["shell"]}, RequestRefused, "no tool named 'shell'"),
        (" ", {}, RequestRefused, "empty"),
        ("a\ud83d", {}, RequestRefused, "surrogate"),
        pytest.param("x" * 2**21, {}, RequestRefused, "COPPICE_MAX_MESSAGE_BYTES", id="long"),
        pytest.param("x" * 2**23, {}, RequestRefused, "COPPICE_MAX_MESSAGE_BYTES", id="longer"),
        (Message.user(File(b"", "a.txt")), {}, RequestRefused, "a.txt is empty"),
        ([], {}, ValueError, "nothing to reply to"),
        (["x", {"role": "system", "content": "y"}], {}, ValueError, "system_prompt"),
        ([{"role": "system", "content": "y"}], {"system_prompt": "z"}, ValueError, "not both"),
        ([{"role": "user", "text": "y"}], {}, ValueError, "role and content"),
        ([7], {}, TypeError, "not int"),
        ([{"role": "user", "content": None}], {}, TypeError, "not NoneType"),
        ("x", {"system": "y"}, TypeError, "no option system"),
        ("x", {"tools": "calculator"}, TypeError, "as a list"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(client, api, history, options, error, cause):
    with pytest.raises(error, match=cause):
        client.generate(history, **options)
    assert api.ok("GET", "/conversations")["count"] == 0


def test_a_wrong_token_or_address_says_so(server, fake):
    with pytest.raises(RequestRefused, match="token") as refused:
        Client(server.url, "wrong").generate("x")
    assert refused.value.status == 401
    with pytest.raises(ConnectionFailed, match="not Coppice's"):
        Client(fake.url, "any").models()
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        client = Client(f"http://127.0.0.1:{own.getsockname()[1]}", "any", timeout=0.2)
        with pytest.raises(ConnectionFailed, match="Is Coppice running"):
            client.models()
        own.listen()
        with pytest.raises(ConnectionFailed, match="sent nothing"):
            client.models()
    for url, token, cause in [
        (None, "any", "COPPICE_URL"),
        (server.url, None, "COPPICE_TOKEN"),
        (server.url.removeprefix("http://"), "any", "http://"),
        (server.url, "two\nlines", "unusual character"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Client(url, token)


def test_a_server_that_dies_in_mid_reply_raises(new_server, fake):
    server = new_server(fake)
    fake.script(Reply("One two", pause_after=1))
    stream = Client(server.url, server.add_user().token).stream("Count")
    next(stream.text())
    server.process.kill()
    with pytest.raises(ConnectionFailed), stream:
        stream.result()


def test_threads_can_share_a_client(client):
    with ThreadPoolExecutor(6) as pool:
        texts = [result.text for result in pool.map(client.generate, "abcdef")]
    assert texts == [f"Answer to: {letter}" for letter in "abcdef"]


def test_a_strangers_messages_are_copied_and_their_conversation_stays_shut(client, api, server, stranger):
    mine = client.generate("Private")
    other = Client(server.url, create_api_token(stranger))
    assert other.generate(mine.messages, "More").response.conversation_id != mine.response.conversation_id
    assert len(api.turns(mine.response.conversation_id)) == 2
    with pytest.raises(RequestRefused, match="no such conversation"):
        other.open_thread(mine.response.conversation_id)
