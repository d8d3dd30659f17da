import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from conversations.actions.accounts.users import create_api_token
from tests.api.test_threads import HELLO
from tests.fake_provider import Reply
from tests.fake_provider.dialect import text_of
from tests.support.api import Api
from tests.support.people import new_user
from tests.support.replies import carry_on
from tests.support.waiting import eventually


@pytest.mark.parametrize("connection", ["openai", "anthropic", "gemini"])
def test_a_reply_records_its_usage_and_exactly_what_was_sent(api, fake, connection):
    fake.script(Reply("first"), Reply("one two three", reasoning="hmm", cached_tokens=2))
    conversation, turns = api.chat("a b", "c", model=f"{connection}/model-a", system_prompt="Be brief.")
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="Changed since.")
    reply = turns[-1]
    assert (reply["status"], reply["text"], reply["finish_reason"]) == ("complete", "one two three", "stop")
    assert [part["type"] for part in reply["parts"]] == ["reasoning", "text"]
    counts = {"input_tokens": 6, "output_tokens": 4, "total_tokens": 10, "cache_read_tokens": 2}
    assert reply["usage"] == counts | {"cache_write_tokens": 0, "cost": None, "estimated": False}
    assert [cycle["usage"] for cycle in reply["cycles"]] == [reply["usage"]]
    record = api.ok("GET", f"/turns/{reply['id']}/request")
    assert [(m["role"], text_of(m["content"])) for m in record["messages"]] == fake.requests[1].messages
    assert api.ok("GET", f"/turns/{reply['id']}/path")["turns"] == turns


def test_a_known_model_has_a_cost(api):
    assert api.chat("hello", model="openai/gpt-4o-mini")[1][-1]["usage"]["cost"] > 0


def test_text_is_stored_as_typed(api):
    typed = "  \ttabs\r\nand 🌳 e\u0301 \u202e\n\n"
    assert api.turn(api.send(api.create(), None, typed, reply=False)[0])["text"] == typed


def test_a_models_nul_character_does_not_fail_its_reply(api, fake):
    fake.script(Reply(["a\x00b"]))
    assert api.chat("go")[1][-1]["text"] == "a\ufffdb"


def test_several_models_answer_as_siblings_and_one_failure_disturbs_no_other(api):
    models = ["openai/model-a", "openai/missing", "anthropic/model-b"]
    question, *answers = api.send(api.create(), None, "hi", models=models)
    assert [(a["parent"], a["model"]) for a in answers] == [(question["id"], model) for model in models]
    assert [a["status"] for a in answers] == ["complete", "failed", "complete"]
    assert answers[1]["error_kind"] == "unknown_model"


@pytest.mark.parametrize("connection", ["openai", "anthropic", "gemini"])
def test_any_order_of_roles_is_accepted_by_every_provider(api, connection):
    conversation, parent = api.create(model=f"{connection}/model-a"), None
    for role in ["assistant", "assistant", "note", "user", "user", "assistant"]:
        [parent] = api.send(conversation, parent, role, role=role, reply=False)
        assert api.regenerate(parent)["status"] == "complete"


def test_regenerating_while_the_provider_is_down_keeps_the_good_reply(api, fake):
    conversation, (question, good) = api.chat("hello")
    fake.respond = lambda request: Reply(status=503)
    failed = [api.regenerate(good) for _ in range(3)]
    assert {(turn["status"], turn["parent"]) for turn in failed} == {("failed", question["id"])}
    assert api.turns(conversation) == [question, good, *failed]


@pytest.mark.parametrize("bad", [{"ending": "error_event"}, {"finish": "content_filter"}])
def test_a_failed_or_blocked_reply_keeps_its_text_and_is_not_sent_again(api, fake, bad):
    fake.script(Reply("some text", **bad))
    _, (_, reply, _, _) = api.chat("one", "two")
    assert (reply["text"], reply["status"]) == ("some text", "failed" if "ending" in bad else "blocked")
    assert reply["error"]
    assert fake.requests[1].messages == [("user", "one\n\ntwo" if "ending" in bad else "two")]


def test_a_login_page_is_a_failure_that_says_so(api, fake):
    fake.script(Reply(ending="login_page"))
    reply = api.chat("hello")[1][-1]
    assert reply["status"] == "failed"
    assert "login page" in reply["error"]


def test_continue_adds_a_child_of_a_reply_that_was_cut_short(api, fake):
    fake.script(Reply("Once upon", finish="length"), Reply("a time"))
    _, (_, short) = api.chat("story")
    [rest] = api.ok("POST", f"/turns/{short['id']}/continue")["replies"]
    assert (rest["parent"], rest["role"], rest["text"]) == (short["id"], "assistant", "a time")
    assert api.http.post(f"/turns/{short['parent']}/continue").status_code == 409


def test_a_running_reply_shows_its_checkpoint_and_stop_keeps_it(api, fake):
    fake.script(Reply("one two three", pause_after=2))
    conversation = api.create()
    _, reply = api.send(conversation, None, "count", wait=False)
    eventually(lambda: api.turn(reply)["text"] == "one two ")
    too_soon = api.http.post(
        f"/conversations/{conversation}/turns", json={"parent": reply["id"], "text": "x"}
    )
    assert too_soon.status_code == 409
    stopped = api.ok("POST", f"/turns/{reply['id']}/stop")
    assert (stopped["status"], stopped["text"], stopped["usage"]["estimated"]) == (
        "stopped",
        "one two ",
        True,
    )
    assert fake.requests[0].closed_early.wait(20)
    assert api.ok("POST", f"/turns/{reply['id']}/stop") == stopped


def test_deleting_a_conversation_ends_its_running_reply(api, fake):
    script = Reply("one two", pause_after=1)
    fake.script(script)
    conversation = api.create()
    api.send(conversation, None, "count", wait=False)
    assert script.paused.wait(20)
    api.http.delete(f"/conversations/{conversation}")
    assert fake.requests[0].closed_early.wait(20)


def events_of(response):
    lines = (line for line in response.iter_lines() if line)
    for name in lines:
        yield name.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def test_a_stream_gives_deltas_as_they_come_and_then_the_reply(api, fake):
    script = Reply("one two three", pause_after=1)
    fake.script(script)
    body = {"parent": None, "text": "count", "stream": True}
    with api.http.stream("POST", f"/conversations/{api.create()}/turns", json=body) as response:
        events = events_of(response)
        assert next(events)[0] == "start"
        assert next(events)[1]["text"] == "one "
        script.resume()
        *deltas, (last, added) = events
    assert "".join(delta["text"] for _, delta in deltas) == "two three"
    assert (last, added["replies"][0]["text"]) == ("done", "one two three")


def test_a_reply_outlives_the_client_that_asked(api, fake):
    script = Reply("one two", pause_after=1)
    fake.script(script)
    body = {"parent": None, "text": "count", "stream": True}
    with api.http.stream("POST", f"/conversations/{api.create()}/turns", json=body) as response:
        [reply] = next(events_of(response))[1]["replies"]
    eventually(lambda: api.turn(reply)["text"])
    script.resume()
    assert api.finished(reply)["text"] == "one two"


def test_one_idempotency_key_makes_one_turn_even_when_sent_at_once(api, fake):
    conversation = api.create()

    def send(key):
        body, headers = {"parent": None, "text": "hi"}, {"Idempotency-Key": key}
        return api.http.post(f"/conversations/{conversation}/turns", json=body, headers=headers).json()

    with ThreadPoolExecutor(5) as threads:
        *same, other = threads.map(send, "aaaab")
    assert all(answer == same[0] for answer in same)
    assert other["turn"]["id"] != same[0]["turn"]["id"]
    assert (len(api.turns(conversation)), len(fake.requests)) == (4, 2)


def test_an_idempotency_key_holds_for_one_route_and_one_person(api, other_api):
    def conversation_reached(client, path, **body):
        body |= {"parent": None, "reply": False}
        response = client.http.post(path, json=body, headers={"Idempotency-Key": "k"})
        return response.raise_for_status().json()["turn"]["conversation_id"]

    both = [api.create(), api.create()]
    assert [conversation_reached(api, f"/conversations/{each}/turns", text="hi") for each in both] == both
    first, again, other = (
        conversation_reached(each, "/threads", turns=[HELLO]) for each in (api, api, other_api)
    )
    assert first == again != other


def test_an_idempotency_key_works_when_curl_calls_the_body_a_form(api):
    conversation = api.create()
    headers = {"Idempotency-Key": "k", "Content-Type": "application/x-www-form-urlencoded"}
    texts = ["a+b", "a b", "a && b\n" * 600]
    for text in texts:
        body = json.dumps({"parent": None, "text": text, "reply": False})
        api.http.post(f"/conversations/{conversation}/turns", content=body, headers=headers)
    assert [turn["text"] for turn in api.turns(conversation)] == texts


def test_a_split_keeps_its_requests_after_the_origin_is_deleted(api):
    conversation, turns = api.chat("one", "two", system_prompt="Be brief.")
    record = api.ok("GET", f"/turns/{turns[1]['id']}/request")
    copy = api.ok("POST", f"/turns/{turns[2]['id']}/split")
    assert (copy["origin"], copy["system_prompt"]) == (turns[2]["id"], "Be brief.")
    assert [turn["copied_from"] for turn in copy["turns"]] == [turn["id"] for turn in turns[:3]]
    assert api.http.delete(f"/conversations/{conversation}").status_code == 204
    assert api.http.delete(f"/trash/conversations/{conversation}").status_code == 204
    assert api.ok("GET", f"/turns/{copy['turns'][1]['id']}/request") == record


def test_fifty_users_send_at_once(server, fake):
    fake.respond = lambda request: Reply(f"{request.last_user_text} " * 20, delay=0.05)
    clients = [Api(server.url, create_api_token(new_user())) for _ in range(50)]
    with ThreadPoolExecutor(50) as threads:
        chats = list(threads.map(lambda n: clients[n].chat(f"user{n}", f"again{n}")[1], range(50)))
    assert [turns[-1]["text"] for turns in chats] == [f"again{n} " * 20 for n in range(50)]
    assert {turn["status"] for turns in chats for turn in turns} == {"complete"}


def test_an_estimated_usage_counts_the_pictures_that_were_sent(api, fake):
    fake.script(Reply("A dot.", reports_usage=False))
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    parts = [api.upload("dot.png", picture.getvalue())]
    _, reply = api.send(api.create(model="openai/gpt-4o"), None, "What is it?", parts=parts)
    assert reply["usage"]["estimated"]
    assert 1200 < reply["usage"]["input_tokens"] < 1250


def test_a_think_tag_in_code_stays_in_a_continued_reply(api, fake):
    rest = 'end = reply.find("</think>")\n```'
    fake.script(Reply("```python\n", finish="length"), Reply("x = 1\n", finish="length"), Reply(rest))
    _, (_, first) = api.chat("Strip the thoughts")
    assert carry_on(api, carry_on(api, first))["text"] == rest


def test_a_model_that_thought_may_think_again_when_it_continues_code(api, fake):
    fake.script(Reply("Hm.\n</think>\n```python\nx = ", finish="length"), Reply("Go on.\n</think>\n1\n```"))
    _, (_, first) = api.chat("Set x")
    assert carry_on(api, first)["text"] == "1\n```"
