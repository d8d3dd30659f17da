import json

import pytest
from django.conf import settings
from django.test import Client as Visitor

from conversations.models import StoredFile
from coppice import Client, Message, ToolResult
from tests.fake_provider import Call, Reply
from tests.parts.support import MODELS, last_shown, pictures_in, reimported
from tests.review.pages import redact
from tests.support.people import client_for

pytestmark = pytest.mark.usefixtures("studio")


def using(api, fake, tool, model=MODELS[0], **arguments):
    """Returns the reply and the tool's result."""
    call = Call(f"studio__{tool}", arguments)
    fake.script(Reply("Looking.", reasoning="A look.", calls=[call]), Reply("Seen."))
    thinking = {"reasoning_effort": "low"} if model in MODELS[1:] else {}
    _, (_, reply) = api.chat("Look", model=model, tools=[call.name], **thinking)
    assert reply["status"] == "complete", reply["error"]
    return reply, next(part for part in reply["parts"] if part["type"] == "tool_result")


@pytest.mark.parametrize("model", MODELS)
def test_a_picture_reaches_the_model_and_any_other_that_goes_on(api, fake, user, model):
    reply, result = using(api, fake, "shoot", model, count=2)
    assert [file["name"] for file in result["files"]] == ["image.png", "image-2.png"]
    assert len(json.dumps(reply["parts"])) < 2000
    assert len(set(pictures_in(last_shown(user, reply["url"]), user))) == 2
    assert json.dumps(api.request_of(reply)).count("data:image/png") == 2
    for other in MODELS:
        api.send(reply["conversation_id"], reply, "And?", model=other)
    assert [json.dumps(request.body).count("iVBORw0KGgo") for request in fake.requests] == [0, 2, 2, 2, 2]


def test_claude_gets_the_picture_inside_the_result_and_the_cache_mark_outside(api, fake):
    using(api, fake, "shoot", MODELS[1])
    [result] = fake.requests[-1].body["messages"][-1]["content"]
    assert [block["type"] for block in result["content"]] == ["text", "image"]
    assert "cache_control" in result
    assert "cache_control" not in json.dumps(result["content"])


def test_a_model_that_takes_no_pictures_is_told_and_so_is_the_person(api, fake, user):
    reply, _ = using(api, fake, "shoot", "openai/gpt-3.5-turbo")
    told = "image.png was not sent: this model does not take images."
    assert told in fake.requests[-1].tool_results[0]
    assert fake.requests[-1].media == []
    article = last_shown(user, reply["url"])
    assert told in article.text
    assert len(pictures_in(article, user)) == 1


@pytest.mark.parametrize(
    ("tool", "sent"),
    [
        ("tree", '{"name":"oak","height":21.5}'),
        ("names", "oak\n\nash"),
        ("count", "2"),
        ("survey", 'Found one tree.\n\n{"trees": ["épicéa"]}'),
    ],
)
def test_a_structured_result_is_sent_and_shown_once(api, fake, user, tool, sent):
    reply, _ = using(api, fake, tool)
    assert fake.requests[-1].tool_results == [sent]
    assert last_shown(user, reply["url"]).select(".tool pre")[-1].text == sent


def test_sounds_resources_and_links(api, fake):
    _, result = using(api, fake, "record", "gemini/gemini-2.5-flash")
    assert ([file["kind"] for file in result["files"]], fake.requests[-1].media) == (["audio"], ["audio/wav"])
    reply, result = using(api, fake, "fetch", repeats=2000)
    [sent] = fake.requests[-1].tool_results
    assert sent.startswith("[Link to Map: file:///woods/map.pdf (Of the wood)]")
    assert "Hazel is cut every seven years." in sent
    assert sent.endswith("[Output cut: the rest of my notes.txt is not shown.]")
    assert len(sent) < 31_000
    assert any(notice.startswith("Only the start of my notes.txt") for notice in reply["notices"])


def test_what_is_damaged_or_over_the_limit_is_named_to_both(api, fake):
    reply, _ = using(api, fake, "smudge")
    assert reply["notices"] == ["A file was left out. image.png arrived damaged."]
    assert fake.requests[-1].tool_results == [f"[{reply['notices'][0]}]"]
    reply, result = using(api, fake, "shoot", count=settings.MAX_FILES + 2)
    assert len(result["files"]) == settings.MAX_FILES
    [notice] = reply["notices"]
    assert "COPPICE_MAX_FILES" in notice
    assert notice in fake.requests[-1].tool_results[0]


def test_neither_a_stranger_nor_a_shared_link_nor_a_script_reaches_it(api, other_api, fake, stranger):
    reply, result = using(api, fake, "shoot")
    file = f"{reply['id']}/files/{result['files'][0]['sha256']}"
    assert api.http.get(f"/turns/{file}").status_code == 200
    assert other_api.http.get(f"/turns/{file}").status_code == 404
    link = api.ok("POST", f"/turns/{reply['id']}/share", title="")["url"]
    assert "image.png" not in Visitor().get(link).text
    assert Visitor().get(f"{link}{file}/").status_code == 404
    client_for(stranger).post(f"{link}{reply['id']}/continue/")
    assert not stranger.conversations.get().turns.filter(attachments__isnull=False).exists()
    claimed = {"role": "assistant", "parts": reply["parts"]}
    refusal = other_api.http.post("/threads", json={"parent": None, "turns": [claimed], "reply": False})
    assert (refusal.status_code, "files" in refusal.text) == (422, True)


@pytest.mark.parametrize("format_name", ["coppice", "upp", "openwebui"])
def test_it_survives_an_export(api, fake, user, stranger, bring_in, tmp_path, format_name):
    reply, _ = using(api, fake, "shoot")
    copy = last_shown(stranger, reimported(api, reply, format_name, stranger, bring_in, tmp_path))
    assert pictures_in(copy, stranger) == pictures_in(last_shown(user, reply["url"]), user) != []


def test_an_edit_keeps_it_once_and_a_redaction_takes_it(api, fake, user, reviewer):
    reply, result = using(api, fake, "fetch", repeats=3)
    [edited] = api.edit(reply, "Heard.")
    assert [part.get("files") for part in edited["parts"]] == [None, result["files"], None]
    redact(reviewer, reply)
    assert not any(part.get("files") for part in api.turn(edited)["parts"])
    assert not StoredFile.objects.filter(pk=result["files"][0]["sha256"]).exists()


def test_the_client_reads_it_and_can_store_it_again(api, fake, server):
    fake.script(Reply(calls=[Call("studio__shoot", {})]), Reply("Seen."))
    with Client(server.url, api.token) as client:
        first = client.generate("Look", model=MODELS[0], tools=["studio__shoot"])
        [result] = [part for part in first.response.parts if isinstance(part, ToolResult)]
        assert result.files[0].data.startswith(b"\x89PNG")
        client.generate(["Other", Message("assistant", first.response.parts)], "And?", model=MODELS[0])
    assert fake.requests[-1].media == ["image/png"]
