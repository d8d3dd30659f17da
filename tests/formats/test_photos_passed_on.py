"""A photo's position stays with its owner, wherever the picture goes."""

import base64
import json
import re

import pytest
from bs4 import BeautifulSoup

from conversations.models import RequestRecord, Turn, Upload
from tests.formats.photos import PLACE, as_seen, photo
from tests.formats.samples import image
from tests.support.clients import http_client
from tests.support.people import browser_like_client

PHOTO = photo()


def embedded_in(text):
    return base64.b64decode(re.search(r"data:image/jpeg;base64,([\w+/=]+)", text)[1])


def check_is_only_the_picture(data):
    assert PLACE not in data
    assert as_seen(data) == as_seen(PHOTO)


@pytest.fixture
def sent(api):
    conversation = api.create()
    parts = [api.upload("garden.jpg", PHOTO), api.upload("odd.ico", image("ICO") + PLACE)]
    body = {"parent": None, "parts": parts, "model": "openai/gpt-4o"}
    added = api.ok("POST", f"/conversations/{conversation}/turns", **body)
    return conversation, Turn.objects.get(pk=added["turn"]["id"]), added["replies"][0]


def test_a_model_gets_only_the_picture_and_an_older_reply_still_shows_what_it_got(api, fake, sent):
    _, prompt, reply = sent
    got = embedded_in(json.dumps(fake.requests[0].body))
    assert PLACE not in got
    assert embedded_in(json.dumps(api.request_of(reply))) == got
    assert api.http.get(f"/turns/{prompt.id}/files/{prompt.files[0].sha256}").content == PHOTO
    RequestRecord.objects.filter(reply=reply["id"]).update(history_version=3)
    check_is_only_the_picture(embedded_in(json.dumps(api.request_of(reply))))
    RequestRecord.objects.filter(reply=reply["id"]).update(history_version=1)
    assert embedded_in(json.dumps(api.request_of(reply))) == PHOTO


def test_a_link_and_a_readers_copy_have_only_the_picture(api, other_api, server, stranger, sent):
    link = "/s/" + api.ok("POST", f"/turns/{sent[2]['id']}/share", title="Garden")["url"].partition("/s/")[2]
    with http_client(server.url) as anyone:
        page = BeautifulSoup(anyone.get(link).text, "lxml")
        check_is_only_the_picture(anyone.get(page.select_one(".files img")["src"]).content)
        assert anyone.get(page.select_one(".files a")["href"]).status_code == 404

    with browser_like_client(server, stranger) as reader:
        assert reader.post(f"{link}{sent[2]['id']}/continue/").status_code == 200
    copy = Turn.objects.get(conversation__owner=stranger, role="user")
    [file] = copy.files
    check_is_only_the_picture(other_api.http.get(f"/turns/{copy.id}/files/{file.sha256}").content)
    assert other_api.http.get(f"/turns/{copy.id}/files/{sent[1].files[0].sha256}").status_code == 404
    assert "odd.ico was not shared" in copy.text
    assert not Upload.objects.filter(user=stranger).exists()


def test_a_page_to_pass_on_has_only_the_picture_and_the_owners_own_export_is_whole(api, sent):
    def exported(format_name):
        return api.http.get(f"/conversations/{sent[0]}/export", params={"format": format_name}).text

    check_is_only_the_picture(embedded_in(exported("html")))
    assert "*Attached: garden.jpg*" in exported("markdown")
    assert base64.b64encode(PHOTO).decode() in exported("coppice")
