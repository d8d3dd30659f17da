import asyncio
import json

import pytest
from bs4 import BeautifulSoup
from django.test import Client as Visitor
from django.urls import reverse
from django.utils import timezone

from conversations.actions.replies import running
from conversations.core.events import Drew
from conversations.core.parts import File
from conversations.generation.output import Output
from conversations.models import RequestRecord, StoredFile, Turn
from tests.fake_provider import Reply
from tests.parts.support import MODELS, drawing, last_shown, pictures_in, reimported
from tests.support.people import client_for
from tests.support.replies import carry_on
from tests.support.waiting import eventually

GREEN = drawing("green")


def drawn(api, fake, picture=GREEN, model=MODELS[0], **script):
    fake.script(Reply("Here.", images=[picture], **script))
    return api.chat("Draw an oak", model=model)[1][1]


@pytest.mark.parametrize("model", [MODELS[0], MODELS[2]])
def test_it_is_a_file_of_the_reply_that_any_model_then_sees(api, fake, user, model):
    reply = drawn(api, fake, model=model)
    assert [part["name"] for part in reply["parts"] if part["type"] == "image"] == ["picture.png"]
    assert (reply["text"], user.uploads.count()) == ("Here.", 0)
    assert pictures_in(last_shown(user, reply["url"]), user) == [GREEN]
    for other in MODELS:
        api.send(reply["conversation_id"], reply, "Make it red", model=other)
        assert fake.requests[-1].media == ["image/png"]
        assert fake.requests[-1].last_user_text.endswith("Make it red")


def test_a_request_from_before_version_4_still_only_names_it(api, fake):
    reply = drawn(api, fake)
    _, later = api.send(reply["conversation_id"], reply, "Make it red")
    assert "data:image/png" in json.dumps(api.request_of(later))
    RequestRecord.objects.filter(reply=later["id"]).update(history_version=3)
    assert "data:image/png" not in json.dumps(api.request_of(later))


@pytest.mark.parametrize("ending", ["stop", "death"])
def test_it_is_served_as_it_arrives_and_outlives_the_reply(api, fake, user, ending):
    fake.script(script := Reply(images=[GREEN, drawing("red")], pause_after=1))
    _, reply = api.send(api.create(), None, "Draw two", wait=False)
    eventually(lambda: api.turn(reply)["parts"])
    assert pictures_in(last_shown(user, reply["url"]), user) == [GREEN]
    if ending == "stop":
        api.ok("POST", f"/turns/{reply['id']}/stop")
    else:
        Turn.objects.filter(pk=reply["id"]).update(lease_owner="dead", lease_expires_at=timezone.now())
        running.end_abandoned_replies([])
    assert api.finished(reply)["status"] == {"stop": "stopped", "death": "failed"}[ending]
    script.resume()
    assert pictures_in(last_shown(user, carry_on(api, reply, model=MODELS[0])["url"]), user) == [GREEN]
    assert fake.requests[-1].media == ["image/png"]
    assert fake.requests[-1].last_user_text.endswith("without repeating anything.")


async def test_a_stop_while_it_is_being_stored_does_not_lose_it():
    began, may_end = asyncio.Event(), asyncio.Event()
    file = File(type="image", sha256="a", name="picture.png", kind="image", media_type="image/png", size=1)

    class SlowKeeper:
        async def keep(self, files):
            began.set()
            await may_end.wait()
            return [file], []

        async def save(self, parts):
            pass

    output = Output(keeper=SlowKeeper())
    work = asyncio.create_task(output.add_picture(Drew("data:image/png;base64,AA")))
    await began.wait()
    work.cancel()
    await asyncio.wait([work])
    may_end.set()
    await output.settle()
    assert output.parts == [file]


def test_it_is_kept_when_the_stream_is_cut(api, fake, user):
    reply = drawn(api, fake, ending="clean_cut")
    assert reply["status"] == "failed"
    assert pictures_in(last_shown(user, reply["url"]), user) == [GREEN]


def test_sharing_review_and_the_html_export(api, fake, stranger, reviewer):
    reply = drawn(api, fake)
    link = api.ok("POST", f"/turns/{reply['id']}/share", title="")["url"]
    [image] = BeautifulSoup(Visitor().get(link).text, "lxml").select(".made img")
    assert Visitor().get(image["src"]).content == GREEN
    copy = client_for(stranger).post(f"{link}{reply['id']}/continue/")
    assert pictures_in(last_shown(stranger, copy.url), stranger) == [GREEN]
    review = reverse("admin:review_turn", args=[reply["conversation_id"], reply["id"]])
    assert pictures_in(last_shown(reviewer, review), reviewer) == [GREEN]
    page = BeautifulSoup(api.http.get(f"/turns/{reply['id']}/export?format=html").text, "lxml")
    assert [image["src"][:22] for image in page.select("img")] == ["data:image/png;base64,"]


@pytest.mark.parametrize("format_name", ["coppice", "upp", "openwebui", "openai"])
def test_it_survives_an_export(api, fake, stranger, bring_in, tmp_path, format_name):
    url = reimported(api, drawn(api, fake), format_name, stranger, bring_in, tmp_path)
    assert pictures_in(last_shown(stranger, url), stranger) == [GREEN]


def test_its_bytes_go_with_the_last_turn_that_has_it(api, fake, user):
    picture = drawing((1, 2, 3))
    reply = drawn(api, fake, picture)
    stored = StoredFile.objects.filter(pk=reply["parts"][-1]["sha256"])
    copy = api.ok("POST", f"/turns/{reply['id']}/split")["id"]

    def erase(conversation):
        assert api.http.delete(f"/conversations/{conversation}").status_code == 204
        assert api.http.delete(f"/trash/conversations/{conversation}").status_code == 204

    erase(reply["conversation_id"])
    assert pictures_in(last_shown(user, api.turns(copy)[-1]["url"]), user) == [picture]
    erase(copy)
    assert not stored.exists()
