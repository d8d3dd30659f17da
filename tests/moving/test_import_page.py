import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.fake_provider import Reply
from tests.support import chatgpt
from tests.support.people import browser_like_client, client_for
from tests.support.trees import chain
from tests.support.waiting import eventually


@pytest.fixture
def client(server, user):
    with browser_like_client(server, user) as signed_in:
        signed_in.headers["HX-Request"] = "true"
        yield signed_in


def upload(client, files):
    sizes = [[name, len(data)] for name, data in files.items()]
    job = client.post("/import/", data={"files": json.dumps(sizes)}).json()
    joined, size = b"".join(files.values()), job["chunkBytes"]
    for number, start in enumerate(range(0, len(joined), size)):
        assert client.post(f"{job['url']}{number}/", content=joined[start : start + size]).status_code == 204
    return job["url"]


def report_at(client, url):
    return eventually(lambda: "data-running" not in (text := client.get(url).text) and text, 120)


def export_of(*chats):
    return json.dumps(chats).encode()


def test_files_that_span_chunks_arrive_while_a_reply_streams(client, api, fake, user):
    fake.script(Reply([f"{n} " for n in range(100)], delay=0.03))
    wordy = chatgpt.conversation("wordy", chain(6), texts=[f"{n}" + " word" * 180_000 for n in range(6)])
    files = {
        "a.json": export_of(wordy),
        "empty": b"",
        "b.json": export_of(chatgpt.conversation("b", chain(1200))),
    }
    url = upload(client, files)
    assert default_storage.exists(user.imports.get().chunk_name(0))
    client.post(url)
    _, reply = api.send(api.create(), None, "Count")
    assert (reply["status"], reply["text"].split()[-1]) == ("complete", "99")
    assert "2 conversations (2 new). 1,206 turns added." in report_at(client, url)
    job = user.imports.get()
    assert job.chunk_count == 2
    assert not job.folder.exists()
    assert not default_storage.exists(job.chunk_name(0))


def test_a_stopped_import_says_so_and_the_rest_comes_next_time(client, user):
    files = {"c.json": export_of(*(chatgpt.conversation(f"c{n}", chain(2)) for n in range(600)))}
    client.post(url := upload(client, files))
    assert client.post("/import/", data={"files": '[["x", 1]]'}).status_code == 409
    client.delete(url)
    assert "You stopped the import" in report_at(client, url)
    assert user.conversations.count() < 600
    client.post(url := upload(client, files))
    assert "600 conversations" in report_at(client, url)
    assert user.conversations.count() == 600


def test_bad_uploads_are_refused_with_their_cause(client, stranger):
    too_large = client.post("/import/", data={"files": json.dumps([["big.zip", 2**31 + 1]])})
    assert (too_large.status_code, "COPPICE_MAX_IMPORT_BYTES" in too_large.text) == (413, True)
    for files in ("[]", "nonsense", '[["a", -1]]'):
        assert client.post("/import/", data={"files": files}).status_code == 422
    url = client.post("/import/", data={"files": '[["a.json", 4]]'}).json()["url"]
    assert [
        client.post(f"{url}{n}/", content=data).status_code for n, data in [(0, b"123"), (1, b"1234")]
    ] == [422] * 2
    assert "Part of the upload is missing" in client.post(url).text
    other = client_for(stranger)
    answers = [
        other.get(url),
        other.post(url),
        other.delete(url),
        other.post(f"{url}0/", b"1234", "text/plain"),
    ]
    assert {answer.status_code for answer in answers} == {404}


def test_an_import_whose_process_died_is_reported_as_interrupted(user):
    silent_since = timezone.now() - timedelta(minutes=5)
    user.imports.create(files=[["a", 1]], chunk_bytes=1, status="running", touched_at=silent_since)
    assert "was interrupted" in client_for(user).get("/import/").text
