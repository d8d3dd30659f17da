from datetime import timedelta
from pathlib import Path
from uuid import UUID

import pytest
from django.utils import timezone

from conversations.actions.files import forget_old_uploads
from conversations.actions.tree import turns
from conversations.models import StoredFile, Turn, Upload
from conversations.presenters.outlook import outlook_of
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import steps_to
from conversations.queries.requests import request_of
from tests.formats import samples
from tests.support.heic import heic_decoder, heic_photo
from tests.support.people import client_for


def attach(api, name, data, text="look", **options):
    conversation = api.create(**options)
    return conversation, *api.send(conversation, None, text, parts=[api.upload(name, data)])


@pytest.mark.parametrize(
    ("model", "name", "data", "media"),
    [
        ("openai/gpt-4o", "photo.png", samples.png(), "image/png"),
        ("anthropic/claude-sonnet-4-5", "paper.pdf", samples.pdf("Words"), "application/pdf"),
        ("gemini/gemini-2.5-flash", "memo.wav", samples.wav(), "audio/wav"),
    ],
    ids=["image", "pdf", "audio"],
)
def test_a_file_goes_whole_to_a_model_that_takes_it(api, fake, model, name, data, media):
    _, turn, reply = attach(api, name, data, model=model)
    assert (fake.requests[0].media, reply["notices"]) == ([media], [])
    assert api.http.get(f"/turns/{turn['id']}/files/{turn['parts'][0]['sha256']}").content == data


def test_installing_the_heic_decoder_changes_new_requests_but_no_old_one(api, fake, user):
    _, _, old = attach(api, "photo.heic", heic_photo(), model="openai/gpt-4o")
    assert "photo.heic was not sent" in fake.requests[0].last_user_text
    old = Turn.objects.get(pk=old["id"])
    as_sent = request_of(old)
    with heic_decoder():
        assert request_of(old) == as_sent
        [new] = turns.regenerate(user, old.id).replies
        assert "data:image/jpeg" in str(request_of(new).request.messages)


@pytest.mark.parametrize(
    "data",
    [samples.pdf("Café accounts"), samples.docx("Café accounts"), "Café accounts\r\n".encode("utf-16")],
    ids=["pdf", "word", "text"],
)
def test_other_models_get_the_extracted_text(api, fake, data):
    attach(api, "renamed.bin", data, model="openai/gpt-3.5-turbo")
    assert "Café accounts" in fake.requests[0].last_user_text


def test_a_pdf_with_only_an_owner_password_goes_as_text(api, fake):
    writer = samples.pdf_writer("Bank statement")
    writer.encrypt("", "owner", algorithm="AES-128")
    attach(api, "a.pdf", samples.saved(writer.write), model="anthropic/claude-sonnet-4-5")
    assert fake.requests[0].media == []
    assert "Bank statement" in fake.requests[0].last_user_text


def test_a_scanned_pdf_says_that_it_has_no_text(api):
    _, turn, reply = attach(api, "scan.pdf", samples.pdf(None), model="openai/gpt-3.5-turbo")
    assert "no text" in turn["parts"][0]["notice"]
    assert "scan.pdf" in reply["notices"][0]


def test_switching_to_a_text_only_model_sends_a_placeholder_says_so_and_keeps_the_image(api, fake):
    _, _, reply = attach(api, "photo.png", samples.png(), text="")
    plain = api.regenerate(reply, model="openai/gpt-3.5-turbo")
    api.regenerate(reply)
    assert [request.media for request in fake.requests] == [["image/png"], [], ["image/png"]]
    assert "photo.png" in fake.requests[1].last_user_text
    assert "photo.png" in plain["notices"][0]


def test_an_edit_keeps_the_photo_unless_told_not_to(api, fake):
    _, turn, _ = attach(api, "photo.png", samples.png())
    api.edit(turn, "look again")
    api.edit(turn, "never mind", without_files=[turn["parts"][0]["sha256"]])
    assert [request.media for request in fake.requests[1:]] == [["image/png"], []]


def test_bytes_are_stored_once_and_go_with_their_last_turn(api, user):
    data = f"only {user.pk}".encode()
    first, turn, _ = attach(api, "a.txt", data)
    second, _, _ = attach(api, "b.txt", data)
    split = api.ok("POST", f"/turns/{turn['id']}/split")["id"]
    path = Path(StoredFile.objects.get(text=data.decode()).content.path)
    assert list(path.parent.glob(f"{path.name}*")) == [path]
    for conversation in (first, second, split):
        api.http.delete(f"/conversations/{conversation}")
        assert path.read_bytes() == data
        api.http.delete(f"/trash/conversations/{conversation}")
    assert not path.exists()
    assert not StoredFile.objects.filter(text=data.decode()).exists()


def test_an_upload_that_is_never_sent_expires(api, user):
    api.upload("a.txt", f"unsent {user.pk}".encode())
    forget_old_uploads()
    assert StoredFile.objects.filter(text=f"unsent {user.pk}").exists()
    assert Upload.objects.filter(user=user).update(created_at=timezone.now() - timedelta(days=31)) == 1
    forget_old_uploads()
    assert not StoredFile.objects.filter(text=f"unsent {user.pk}").exists()


def test_a_stranger_can_use_neither_an_upload_nor_a_hash(api, other_api, stranger):
    _, turn, _ = attach(api, "a.txt", b"private")
    sha256 = turn["parts"][0]["sha256"]
    conversation, (own, _) = other_api.chat("mine")
    part = api.upload("b.txt", b"private")
    assert (
        other_api.http.post(
            f"/conversations/{conversation}/turns", json={"parent": None, "parts": [part]}
        ).status_code
        == 404
    )
    assert client_for(stranger).get(f"/uploads/{part['upload']}/").status_code == 404
    for through in (turn, own):
        assert other_api.http.get(f"/turns/{through['id']}/files/{sha256}").status_code == 404
        assert client_for(stranger).get(f"/turns/{through['id']}/files/{sha256}/").status_code == 404


@pytest.mark.parametrize(
    "data", [b"<html><script>alert(1)</script>", b'<svg xmlns="http://www.w3.org/2000/svg"/>']
)
def test_a_file_that_could_run_script_is_only_a_download(api, user, data):
    _, turn, _ = attach(api, "naïve; photo.png", data)
    response = client_for(user).get(f"/turns/{turn['id']}/files/{turn['parts'][0]['sha256']}/")
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''na%C3%AFve%3B%20photo.png"
    assert response["Content-Security-Policy"].startswith("sandbox")
    assert response["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    ("size", "status"), [(0, 422), (25 << 20, 200), ((25 << 20) + 1, 413), (26 << 20, 413)]
)
def test_the_limit_on_a_files_size(api, size, status):
    response = api.http.post("/uploads", files={"file": ("zeros", bytes(size))})
    assert response.status_code == status
    assert ("COPPICE_MAX_FILE_BYTES" in response.text) == (status == 413)


def test_too_many_files_are_refused_and_the_uploads_kept(api):
    conversation, parts = api.create(), [api.upload(f"{number}.txt", b"x") for number in range(21)]
    response = api.http.post(f"/conversations/{conversation}/turns", json={"parent": None, "parts": parts})
    assert "COPPICE_MAX_FILES" in response.json()["detail"]
    assert len(api.send(conversation, None, "", parts=parts[:20])[0]["parts"]) == 20


def test_a_page_disguised_as_audio_may_not_run_script(api, user):
    _, turn, _ = attach(api, "a.html", b"ID3\x04\0\0<html><script>alert(1)</script>")
    response = client_for(user).get(f"/turns/{turn['id']}/files/{turn['parts'][0]['sha256']}/")
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("audio/mpeg", "nosniff")
    assert response["Content-Security-Policy"].startswith("sandbox allow-same-origin; default-src 'none';")


def test_a_range_of_a_file_is_served(api):
    _, turn, _ = attach(api, "a.txt", b"0123456789")
    whole = (200, None, "0123456789")
    for asked, answer in {
        "bytes=0-1": (206, "bytes 0-1/10", "01"),
        "bytes=7-": (206, "bytes 7-9/10", "789"),
        "bytes=8-99": (206, "bytes 8-9/10", "89"),
        "bytes=-2": (206, "bytes 8-9/10", "89"),
        "bytes=-99": (206, "bytes 0-9/10", "0123456789"),
        "bytes=10-": whole,
        "bytes=5-2": whole,
        "bytes=-": whole,
        "bytes=0-1,4-5": whole,
        f"bytes={'9' * 5000}-": whole,
    }.items():
        got = api.http.get(
            f"/turns/{turn['id']}/files/{turn['parts'][0]['sha256']}", headers={"Range": asked}
        )
        assert (got.status_code, got.headers.get("Content-Range"), got.text) == answer


@pytest.mark.parametrize(
    ("model", "page_counts", "tokens"),
    [
        ("openai/gpt-4o", [90], 72_000),
        ("anthropic/claude-sonnet-4-5", [90], 144_000),
        ("gemini/gemini-2.5-flash", [90, 90], 100_800),
        ("openai/gpt-3.5-turbo", [90], 0),
        ("openai/gpt-4o", [101], 0),
        ("openai/gpt-4o", [10, 60, 70], 64_000),
    ],
)
def test_pages_count_only_where_a_pdf_goes_whole(api, user, model, page_counts, tokens):
    conversation, reply = api.create(model=model), None
    for count in page_counts:
        scan = api.upload("scan.pdf", samples.saved(samples.pdf_writer(*[""] * count).write))
        _, reply = api.send(conversation, reply, "look", parts=[scan])
    outlook = outlook_of(user.conversations.get(pk=conversation), steps_to(UUID(reply["id"])), Catalogue())
    assert tokens < outlook.plan.tokens < tokens + 300
