import secrets

import pytest
from django.test import Client

from conversations.actions.review import flags
from conversations.core.scrubbing import MARK, STUB
from conversations.formats.secret_shapes import likely_secrets
from conversations.models import AuditEntry, Conversation, Flag, Summary, UsageRecord
from tests.fake_provider import Call, Reply
from tests.review.pages import LIST, listed, page_of, redact
from tests.support.models import MODELS
from tests.support.people import client_for
from tests.support.traces import places_holding
from tests.support.waiting import eventually


@pytest.fixture
def secret():
    return f"pw7{secrets.token_hex(6)}"


def test_afterwards_the_secret_is_in_no_table_and_no_file(
    api, other_api, fake, reviewer, user, stranger, bring_in, tmp_path, secret
):
    def respond(request):
        if request.tools and not request.tool_results:
            return Reply(reasoning=f"It is {secret}", calls=[Call("calculator", {"expression": secret})])
        return Reply([f"You said {secret.upper()}."], reasoning=f"Echo {secret}")

    fake.respond = respond
    conversation = api.create(tools=["calculator"], model="anthropic/model-b", reasoning_effort="low")
    leak, reply = api.send(
        conversation,
        None,
        f"My password is {secret}",
        parts=[api.upload("keys.txt", f"key={secret}".encode())],
    )
    api.upload("draft.txt", f"key={secret}".encode())
    api.ok(
        "PATCH",
        f"/conversations/{conversation}",
        system_prompt=f"Use {secret}",
        tools=[],
        context_budget=1500,
    )
    twin, twin_reply = api.edit(leak, "Never mind")
    api.ok("POST", f"/turns/{leak['id']}/ask", quote=secret[:9], text="Is this safe?")
    note = api.ok(
        "POST", f"/turns/{twin_reply['id']}/bring-back", sources=[reply["id"]], text="It starts pw7"
    )
    api.ok("PUT", f"/turns/{reply['id']}/fact", text=f"Remember {secret}")
    api.ok("PUT", f"/turns/{reply['id']}/name", name=secret)
    api.http.post(f"/turns/{reply['id']}/report", json={"reason": f"I pasted {secret}"}).raise_for_status()
    flags.work_on(reviewer, Flag.objects.get(turn=reply["id"]).pk, note=f"They did paste {secret}")
    end = reply
    for _ in range(5):
        end = api.send(conversation, end, "filler " * 250)[-1]
    assert Summary.objects.filter(last_turn__conversation=conversation, text__icontains=secret).exists()
    middle = api.ok("POST", f"/turns/{reply['id']}/split")["id"]
    onward = api.ok("POST", f"/turns/{api.turns(middle)[-1]['id']}/split")["id"]
    api.http.delete(f"/conversations/{middle}")
    api.http.delete("/trash")
    link = api.ok("POST", f"/turns/{reply['id']}/share", title=f"About {secret}")
    assert client_for(stranger).post(f"{link['url']}{reply['id']}/continue/").status_code == 303
    (export := tmp_path / "export.json").write_bytes(
        api.http.get(f"/conversations/{conversation}/export").content
    )
    assert len(bring_in(stranger, export).new) == 1
    api.ok("DELETE", f"/turns/{twin['id']}")
    assert conversation in listed(reviewer, q=secret)
    assert len(places_holding(secret)) > 10

    suggested = page_of(reviewer, f"{LIST}turns/{leak['id']}/redact/").textarea.text
    assert suggested == secret
    redact(reviewer, leak, suggested)
    assert places_holding(secret[:9]) == []

    api.ok("POST", f"/turns/{twin['id']}/restore")
    assert [(api.turn(turn)["text"], api.turn(turn)["redaction"]) for turn in (leak, note, reply)] == [
        (STUB, "whole"),
        (STUB, "whole"),
        ("You said [redacted].", "words"),
    ]
    assert api.turns(onward)[0]["text"] == STUB
    assert STUB in Client().get(link["url"]).text
    assert "Redacted:" in page_of(stranger, "/settings/privacy/").text
    assert AuditEntry.objects.filter(actor_name=reviewer.username, action="searched").exists()
    fake.respond = lambda request: Reply(["Fine"])
    assert {turn["status"] for turn in api.send(conversation, end, "Go on", models=MODELS)} == {"complete"}
    assert api.request_of(reply)["messages"]
    assert bring_in(stranger, export).turns == bring_in(user, export).turns == 0
    assert places_holding(secret[:9]) == []


def test_a_reply_under_way_cannot_write_it_back(api, fake, reviewer, secret):
    fake.script(script := Reply([f"{secret} ", "and again ", secret], pause_after=1))
    leak, reply = api.send(api.create(), None, secret, wait=False)
    eventually(lambda: api.turn(reply)["text"])
    redact(reviewer, leak, secret)
    script.resume()
    eventually(UsageRecord.objects.filter(turn_id=reply["id"]).exists)
    assert (api.turn(reply)["status"], api.turn(reply)["text"]) == ("stopped", "[redacted] ")


def test_nothing_else_is_touched(api, other_api, reviewer, stranger, bring_in, tmp_path):
    conversation, turns = api.chat("Hello", "Thank you", "More", "Thank you")
    export = api.http.get(f"/conversations/{conversation}/export").text.replace("Thank you", "Forged")
    (tmp_path / "forged.json").write_text(export)
    [forged] = bring_in(stranger, tmp_path / "forged.json").new
    redact(reviewer, other_api.turns(forged)[2])
    assert api.turns(conversation) == turns
    redact(reviewer, turns[2])
    assert [turn["redaction"] for turn in api.turns(conversation)] == [None, None, "whole", *[None] * 5]
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == "Hello"
    assert (
        client_for(reviewer).post(f"{LIST}turns/{turns[0]['id']}/redact/", {"words": "e"}).status_code == 422
    )


def test_it_follows_a_turn_that_repeats_the_words_into_an_import(
    api, reviewer, stranger, bring_in, tmp_path, secret
):
    conversation, (_, _, leak, _) = api.chat("Hello", f"It is {secret}")
    api.edit(leak, f"I said {secret}")
    api.ok("DELETE", f"/turns/{leak['id']}")
    export = tmp_path / "export.json"
    export.write_bytes(api.http.get(f"/conversations/{conversation}/export").content)
    [imported] = bring_in(stranger, export).new
    assert str(imported) in listed(reviewer, q=secret)
    redact(reviewer, leak, secret)
    assert places_holding(secret) == []


@pytest.mark.parametrize("is_renamed", [False, True])
def test_it_follows_the_title_and_system_prompt_through_splits_of_another_branch(
    api, reviewer, secret, is_renamed
):
    conversation, (leak, _) = api.chat(f"It is {secret}")
    _, end = api.edit(leak, "Never mind")
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt=f"Use {secret}")
    for _ in range(2):
        split = api.ok("POST", f"/turns/{end['id']}/split")
        end = split["turns"][-1]
        assert secret in split["system_prompt"]
        # As a split-off from 0.1.0 has it.
        Conversation.objects.filter(pk=split["id"]).update(title=f"It is {secret}")
    if is_renamed:
        api.ok("PATCH", f"/conversations/{conversation}", title="Renamed")
    redact(reviewer, leak, secret)
    assert places_holding(secret) == []


@pytest.mark.parametrize("pasted", ["API_KEY=sk-a1b2c3", 'KEY="sk-a1b2c3"', '{"key":"sk-a1b2c3","n":1}'])
def test_a_named_value_is_suggested_without_its_name(pasted):
    assert "sk-a1b2c3" in likely_secrets(f"Why does {pasted} fail?")


def test_a_conversation_that_only_loses_a_file_keeps_the_title_that_its_owner_chose(api, reviewer, secret):
    other = api.create(title="My thesis")
    leak, _ = api.send(api.create(), None, f"It is {secret}", parts=[api.upload("a.txt", b"My notes")])
    same_file, _ = api.send(other, None, "Read this", parts=[api.upload("a.txt", b"My notes")])
    redact(reviewer, leak, secret)
    assert api.turn(same_file)["redaction"] == "words"
    assert api.ok("GET", f"/conversations/{other}")["title"] == "My thesis"


def test_importing_again_does_not_report_a_removed_file_as_left_behind(
    api, reviewer, user, bring_in, tmp_path, secret
):
    conversation = api.create()
    leak, _ = api.send(conversation, None, "Read this", parts=[api.upload("keys.txt", secret.encode())])
    export = tmp_path / "export.json"
    export.write_bytes(api.http.get(f"/conversations/{conversation}/export").content)
    redact(reviewer, leak, secret)
    report = bring_in(user, export)
    assert (report.turns, report.skipped) == (0, [])


def test_a_secret_that_a_continue_has_parted_goes_from_both_pieces(api, fake, reviewer, secret):
    fake.script(Reply([f"It is {secret[:8]}"], finish="length"), Reply([f"{secret[8:]}, I think."]))
    _, (prompt, cut) = api.chat(f"Repeat {secret}")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    redact(reviewer, prompt, secret)
    assert [api.turn(piece)["text"] for piece in (cut, rest)] == [f"It is {MARK}", f"{MARK}, I think."]


def test_a_continued_reply_is_redacted_whole(api, fake, reviewer):
    fake.script(Reply("First half", finish="length"), Reply(" second half"))
    _, (_, cut) = api.chat("Say it")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    redact(reviewer, rest, "")
    assert [api.turn(piece)["text"] for piece in (cut, rest)] == [STUB, STUB]
