import json
import re

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from conversations.models import Summary, Turn
from tests.fake_provider import Call, Reply
from tests.formats import samples
from tests.support.people import browser_like_client, client_for

FOREIGN = "Reasoning from another model was left out."


def notices_shown(user, turn):
    return re.findall(r'class="turn__notice">(.*?)<', client_for(user).get(turn["url"]).text)


def test_a_notice_shows_where_it_starts_to_apply(api, fake, user):
    fake.script(Reply("x", reasoning="Hm."))
    conversation, (_, reply) = api.chat("one", model="anthropic/claude-sonnet-4-5", reasoning_effort="low")
    api.ok("PATCH", f"/conversations/{conversation}", reasoning_effort=None)
    for _ in range(3):
        _, reply = api.send(conversation, reply, "more", model="openai/gpt-4o")
    assert (reply["notices"], notices_shown(user, reply)) == ([FOREIGN], [FOREIGN])
    _, reply = api.send(conversation, reply, "more", model="openai/gpt-4o-mini")
    assert notices_shown(user, reply) == [FOREIGN] * 2


def test_a_notice_shows_again_for_a_new_file_of_the_same_name(api, user):
    conversation, reply = api.create(model="openai/gpt-3.5-turbo"), None
    for count in (1, 0, 1):
        parts = [api.upload("image.png", samples.image("PNG")) for _ in range(count)]
        _, reply = api.send(conversation, reply, "See", parts=parts)
    assert notices_shown(user, reply) == ["image.png was not sent: this model does not take images."] * 2


@pytest.mark.parametrize(
    ("model", "shown"),
    [
        ("anthropic/claude-sonnet-4-5", ["A sum.", "[sealed by the provider]"]),
        ("gemini/gemini-3-pro-preview", ["[sealed by the provider]"]),
        ("openai/gpt-4o", []),
    ],
)
def test_the_inspector_shows_the_reasoning_that_goes_back(api, fake, user, model, shown):
    fake.script(Reply(reasoning="A sum.", redacted_reasoning=True, calls=[Call("current_time", {})]))
    _, (_, reply) = api.chat("Time?", model=model, tools=["current_time"], reasoning_effort="low")
    page = client_for(user).get(f"/turns/{reply['id']}/request/").text
    assert sorted(re.findall(r"Reasoning:</b> (.*?)<", page)) == shown


def test_the_summary_offered_for_editing_is_the_one_in_force(api, user):
    _, turns = api.chat("one", "two")
    for text, left_out in (("My edit.", []), ("Made while the first was left out.", [0])):
        Summary.objects.create(
            last_turn_id=turns[1]["id"], text=text, tokens=5, left_out=left_out, written_by_user=not left_out
        )
    client = client_for(user)
    assert "My edit." in client.get(f"/turns/{turns[1]['id']}/summary/").text
    assert client.post(f"/turns/{turns[2]['id']}/mark/", {"left_out": "true"}).status_code == 204
    assert "Your edited summary" in client.post(f"/turns/{turns[0]['id']}/mark/", {"left_out": "true"}).text
    assert "Made while" in client.get(f"/turns/{turns[1]['id']}/summary/").text


def as_json(page):
    return json.loads(BeautifulSoup(page.text, "lxml").select_one("details.sent pre").text)


@pytest.mark.parametrize(
    "model",
    [
        "openai/gpt-4o",
        "openai/gpt-5",
        "openai/gpt-5.4",
        "anthropic/claude-sonnet-4-5",
        "gemini/gemini-3-pro-preview",
    ],
)
def test_as_json_is_the_body_that_the_provider_received(api, fake, server, user, model):
    fake.script(
        Reply("So.", reasoning="A sum.", calls=[Call("calculator", {"expression": "2"})]), Reply("Two.")
    )
    setup = {
        "system_prompt": "Be brief.",
        "max_tokens": 5000,
        "reasoning_effort": "low",
        "tools": ["calculator"],
    }
    conversation, (_, reply) = api.chat("Total?", model=model, **setup)
    with browser_like_client(server, user) as client:
        shown = [as_json(client.get(f"/turns/{reply['id']}/request/?cycle={number}")) for number in (1, 2)]
        form = {"conversation": conversation, "parent": reply["id"], "text": "More"}
        shown.append(as_json(client.post(reverse("preview"), data=form)))
    assert len(fake.requests) == 2
    api.send(conversation, reply, "More")
    assert shown == [request.body for request in fake.requests]


def test_as_json_says_when_it_cannot_know_the_body(api, user):
    _, (_, reply) = api.chat("Hello")
    Turn.objects.filter(pk=reply["id"]).update(model="gone/model-a")
    page = client_for(user).get(f"/turns/{reply['id']}/request/")
    assert as_json(page) == {"model": "model-a", "messages": [{"role": "user", "content": "Hello"}]}
    assert "own form of the request" in page.text
