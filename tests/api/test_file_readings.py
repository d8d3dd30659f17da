"""What a model gets of a file, before it is sent and for ever after."""

import base64
import hashlib
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from conversations.actions import files
from conversations.actions.imports.files import import_files
from conversations.formats.chats.reading import Input
from conversations.formats.facts import FileFacts, unreadable
from conversations.models import Conversation, StoredFile, Turn
from conversations.queries.redaction.hits import wherever_found
from conversations.queries.requests import request_of
from tests.api.test_files import attach
from tests.formats import samples
from tests.formats.test_office import office_file

RUSSIAN = "Привет, встреча завтра в десять часов."


def messages_of(api, reply):
    return api.ok("GET", f"/turns/{reply['id']}/request")["messages"]


def preview(api, name, data, model):
    upload = api.upload(name, data)
    return upload, api.http.get(f"/uploads/{upload['upload']}/preview", params={"model": model}).json()


def attach_as_first_released(user, api, monkeypatch, data, facts):
    with monkeypatch.context() as patch:
        patch.setattr(files, "examine", lambda _: facts)
        upload = files.store_upload(user, "old", data)
    del upload.stored_part["reading"]
    upload.save()
    return api.send(api.create(), None, "look", parts=[{"type": "file", "upload": str(upload.id)}])[1]


@pytest.mark.parametrize(
    ("data", "then", "now"),
    [
        (office_file("costs.xlsx"), unreadable("This is an archive."), "[Sheet Q1 costs]"),
        (RUSSIAN.encode("cp1251"), FileFacts("text", "text/plain", "Ïðèâåò"), RUSSIAN),
    ],
    ids=["placeholder", "charset"],
)
def test_bytes_that_were_misread_give_their_words_now_and_old_requests_stay(
    user, api, other_api, monkeypatch, data, then, now
):
    # Other tests share the database, and may have stored the same bytes.
    data += b"\n"
    old = attach_as_first_released(user, api, monkeypatch, data, then)
    as_sent = messages_of(api, old)
    for who in (api, other_api):
        assert now in messages_of(who, attach(who, "new", data)[2])[-1]["content"]
    assert messages_of(api, old) == as_sent
    assert now not in as_sent[-1]["content"]
    assert len(StoredFile.objects.get(pk=hashlib.sha256(data).hexdigest()).later_texts) == 1
    assert wherever_found(
        [now], Conversation.objects.filter(owner=user), type(user).objects.none()
    ).conversation_ids


def test_a_file_that_no_model_read_is_still_unread_after_export_and_import(
    user, stranger, api, monkeypatch, tmp_path
):
    data, then = office_file("costs.xlsx") + b"  ", unreadable("This is an archive.")
    old = attach_as_first_released(user, api, monkeypatch, data, then)
    path = tmp_path / "export.json"
    path.write_bytes(api.http.get("/export").content)
    [copy] = import_files(stranger, [Input(path.name, path)]).new
    assert request_of(Turn.objects.get(conversation=copy, role="assistant")).request.messages == messages_of(
        api, old
    )


def test_the_preview_is_what_the_model_then_gets_with_what_was_left_out(api, fake):
    upload, shown = preview(api, "costs.xlsx", office_file("costs.xlsx"), "openai/gpt-4o")
    [block], [notice] = shown["content"], shown["notices"]
    assert block["text"].endswith(f"[About costs.xlsx: {notice}]\n</attachment>")
    api.send(api.create(model="openai/gpt-4o"), None, "look", parts=[upload])
    assert block["text"] in fake.requests[0].last_user_text


def test_the_model_is_told_of_a_cut(api):
    _, shown = preview(api, "long.log", b"line\n" * 400_001, "openai/gpt-4o")
    assert "Only the first 2,000,000 characters" in shown["content"][0]["text"][-120:]


def test_a_photo_goes_upright_and_named_with_no_position(api):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    photo = samples.image("JPEG", (48, 32), exif=tags)
    _, turn, reply = attach(api, "garden.jpg", photo, model="openai/gpt-4o")
    blocks = messages_of(api, reply)[-1]["content"]
    place = blocks.index({"type": "text", "text": "[The image garden.jpg]"})
    sent = Image.open(BytesIO(base64.b64decode(blocks[place + 1]["image_url"]["url"].partition(",")[2])))
    assert (sent.size, dict(sent.getexif())) == ((32, 48), {})
    assert api.http.get(f"/turns/{turn['id']}/files/{turn['parts'][0]['sha256']}").content == photo


def test_the_preview_follows_the_model(api):
    _, shown = preview(api, "a.png", samples.png(), "openai/gpt-3.5-turbo")
    assert shown["notices"] == ["a.png was not sent: this model does not take images."]


def test_a_locked_file_is_refused_but_an_import_keeps_it(api, user):
    locked = office_file("locked.xlsx")
    refusal = api.http.post("/uploads", files={"file": ("a.xlsx", locked)})
    assert (refusal.status_code, user.uploads.count()) == (422, 0)
    assert "needs a password" in refusal.json()["detail"]
    assert "needs a password" in files.store_upload(user, "a.xlsx", locked).part.notice
