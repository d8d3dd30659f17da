"""What a redaction suggests, shows, leaves alone, and reports afterwards."""

import re
import secrets
import string

import pytest
from django.test import Client, override_settings

from conversations.actions import shares
from conversations.actions.review import flags
from conversations.core.errors import Conflict
from conversations.core.scrubbing import MOST_PHRASES
from conversations.formats.secret_shapes import likely_secrets
from conversations.models import AuditEntry, Conversation
from tests.fake_provider import Reply
from tests.review.pages import LIST, listed, look_and_confirm, page_of, redact
from tests.support.people import client_for
from tests.support.traces import places_holding


def random_word(length=16, alphabet=string.ascii_letters + string.digits):
    return "k7" + "".join(secrets.choice(alphabet) for _ in range(length - 2))


def suggested(reviewer, turn, **query):
    return page_of(reviewer, f"{LIST}turns/{turn['id']}/redact/", **query).textarea.text.splitlines()


def test_every_value_of_a_pasted_env_file_is_suggested_and_leaves_the_link(api, fake, reviewer):
    values = [random_word() for _ in range(26)]
    values += [f"ghp_{random_word(36)}", "AKIA" + "QWERTYUIOPASDFGH", "correct horse battery", "p@ss!word#"]
    pasted = "\n".join(f'VALUE_{number}="{value}"' for number, value in enumerate(values))
    fake.script(Reply("You have " + ", ".join(f"**{value}**" for value in values)))
    _, (leak, reply) = api.chat(f"Is this right?\nDEBUG=true\nPORT=8000\n{pasted}")
    link = api.ok("POST", f"/turns/{reply['id']}/share", title="Settings")["url"]
    words = suggested(reviewer, leak)
    assert sorted(words) == sorted(values)
    redact(reviewer, leak, "\n".join(words))
    assert Client().get(link).text.count("[redacted]") == len(values)


TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"I ran python3 deploy.sh with token {TOKEN}", [TOKEN]),
        ('{"password":"s3cretvalue"}', ["s3cretvalue"]),
        ("The key is **sk-a1b2c3d4e5**.", ["sk-a1b2c3d4e5"]),
        ("Use postgres://app:swordfish@db.example/app on x86_64 with utf-8", ["swordfish"]),
        ("My password is hunter2, and python3.11 is installed", ["hunter2"]),
        ("DB_PASSWORD=swordfish\nMODE=production", ["swordfish"]),
        (
            "ADMIN_PIN=4839\nWIFI=bluegiraffe\nACCOUNT=48392017\nHOST=127.0.0.1",
            ["4839", "bluegiraffe", "48392017"],
        ),
        ("It is at redis://:rediswords@cache:6379/0 now", ["rediswords"]),
        ("The password is wrong, see sha256 in notes2024.txt", []),
    ],
)
def test_suggestions_are_the_secrets_alone(text, words):
    assert likely_secrets(text) == words


def test_the_word_that_was_searched_for_is_suggested(api, reviewer):
    word = random_word(alphabet=string.ascii_lowercase)[2:]
    conversation, (leak, _) = api.chat(f"Why does connect({word}) fail?")
    assert suggested(reviewer, leak) == []
    button = page_of(reviewer, f"{LIST}{conversation}/", q=word[:9]).select_one("[hx-get*=redact]")
    assert page_of(reviewer, button["hx-get"]).textarea.text == word


def test_escaped_repeats_go_and_hits_elsewhere_are_listed_and_then_redacted(
    api, other_api, fake, reviewer, stranger
):
    secret = f"{random_word()}_a*b&c"
    fake.script(Reply(secret.replace("_", "\\_").replace("*", "\\*") + " or " + secret.replace("&", "%26")))
    _, (leak, reply) = api.chat(f"It is {secret}")
    elsewhere = other_api.create(title="Unrelated", system_prompt=f"Use {secret}")
    other_api.ok("POST", f"/conversations/{elsewhere}/preset", name="Work")
    other_api.send(elsewhere, None, f"Also {secret}", reply=False)
    remaining = redact(reviewer, leak, secret)
    assert api.turn(reply)["text"] == "[redacted] or [redacted]"
    assert [
        " ".join(row.select_one("b").text.split()) + " " + row.span.text
        for row in remaining.select("#hits li")
    ] == [
        f"{stranger}: Unrelated 1 turn, 1 system prompt",
        f"{stranger}: outside conversations 1 preset",
    ]
    fields = {field["name"]: field["value"] for field in remaining.select("input[name]")}
    assert (
        "Redacted the words in 3 places" in client_for(reviewer).post(remaining.form["action"], fields).text
    )
    assert places_holding(secret[:16]) == []


def test_nothing_is_hit_that_was_not_shown_first(api, reviewer):
    script = b"#!/usr/bin/env python3\nprint('" + random_word().encode() + b"')"
    conversation, (leak, reply) = api.chat("I ran python3 deploy.sh")
    prompt, _ = api.send(conversation, reply, "Check this", parts=[api.upload("tidy.py", script)])
    api.send(
        api.create(title="Scripts"), None, "And here", parts=[api.upload("tidy.py", script)], reply=False
    )
    path, client = f"{LIST}turns/{leak['id']}/redact/", client_for(reviewer)
    seen = page_of(reviewer, path).select_one("[name=seen]")["value"]
    for unconfirmed in ({}, {"seen": seen}):
        page = client.post(path, {"words": "python3"} | unconfirmed).text
        assert all(shown in page for shown in ["The whole file tidy.py", "Scripts", "<mark>python3</mark>"])
        assert ("has changed" in page) == bool(unconfirmed)
    assert (api.turn(leak), api.turn(prompt)) == (leak, prompt)
    client.post(path, {"words": "", "seen": seen})
    assert (api.turn(leak)["redaction"], api.turn(prompt)) == ("whole", prompt)


@pytest.mark.parametrize(
    ("source", "title", "left"),
    [
        ("user", "My own name for it", "My own name for it"),
        ("model", "A paraphrase", "Redacted conversation"),
        ("first_words", None, "Redacted conversation"),
    ],
)
def test_a_title_goes_only_if_it_was_made_from_the_turn(api, reviewer, source, title, left):
    secret = random_word(40)
    conversation, (leak, _) = api.chat(f"Here, at some length, is the key: {secret}")
    Conversation.objects.filter(pk=conversation).update(
        title_source=source, **({"title": title} if title else {})
    )
    redact(reviewer, leak, secret)
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == left


def test_the_audit_log_keeps_no_secret_and_loses_nothing_else(api, reviewer, admin):
    password = random_word()
    address = f"postgres://app:{password}@database-host"
    _, (leak, _) = api.chat(f"Try {address}")
    innocent = ["postgres", "database migration", "host"]
    for words in innocent:
        listed(admin, q=words)
    secret_searches = [password, password[:10], f'"{address}" leak']
    for words in secret_searches:
        listed(reviewer, q=words)
    redact(reviewer, leak, address)
    for words in [*secret_searches, password.upper()]:
        assert listed(reviewer, q=words) == set()
    searches = AuditEntry.objects.filter(action="searched").order_by("pk").values_list("words", flat=True)
    assert list(searches.filter(actor_id=admin.pk)) == innocent
    assert list(searches.filter(actor_id=reviewer.pk)) == [""] * 7
    assert places_holding(password[:10]) == []


def test_where_only_reports_are_reviewed_other_conversations_stay_out_of_sight(
    api, other_api, reviewer, user
):
    secret = random_word()
    _, (leak, reply) = api.chat(f"It is {secret}")
    flags.report(user, reply["id"], "I pasted a key")
    _, (unreported, _) = other_api.chat(f"Also {secret}")
    with override_settings(REVIEW_REPORTED_ONLY=True):
        assert redact(reviewer, leak, secret) is None
        hits, _ = look_and_confirm(reviewer, f"{LIST}redact/", secret)
    assert (hits.select_one("#hits").text.strip(), other_api.turn(unreported)) == ("Nothing.", unreported)


def test_a_word_that_is_in_the_mark_itself_is_taken_out_once(api, reviewer):
    _, (leak, reply) = api.chat("The redacted message")
    redact(reviewer, leak, "redacted\nmessage")
    assert api.turn(reply)["text"] == "Answer to: [redacted]"
    redact(reviewer, leak, "redacted")
    assert api.turn(reply)["text"] == "Answer to: [redacted]"


def test_as_many_words_as_are_allowed_can_be_redacted_at_once(api, reviewer):
    values = [random_word() for _ in range(MOST_PHRASES)]
    _, (leak, _) = api.chat("\n".join(f"KEY_{number}={value}" for number, value in enumerate(values)))
    assert suggested(reviewer, leak) == values
    redact(reviewer, leak, "\n".join(values))
    assert places_holding(*values) == []


@pytest.mark.parametrize("way", ["prune", "delete", "erase"])
def test_an_import_does_not_bring_back_what_was_redacted_and_then_thrown_away(
    api, user, reviewer, bring_in, tmp_path, way
):
    secret = random_word()
    conversation, (_, _, leak, _) = api.chat("Hello", f"It is {secret}")
    (export := tmp_path / "export.json").write_bytes(
        api.http.get(f"/conversations/{conversation}/export").content
    )
    redact(reviewer, leak, secret)
    api.http.delete(f"/turns/{leak['id']}" if way == "prune" else f"/conversations/{conversation}")
    if way == "erase":
        api.http.delete("/trash")
    report = bring_in(user, export)
    assert (report.turns, len(report.skipped), places_holding(secret)) == (0, 1, [])


def test_a_copy_of_a_link_is_not_kept_if_a_redaction_came_while_it_was_made(
    api, reviewer, stranger, monkeypatch
):
    secret, create = random_word(), shares.create_from
    _, (leak, reply) = api.chat(f"It is {secret}")
    token = api.ok("POST", f"/turns/{reply['id']}/share", title="Mine")["token"]
    monkeypatch.setattr(
        shares, "create_from", lambda *given, **how: redact(reviewer, leak, secret) or create(*given, **how)
    )
    with pytest.raises(Conflict, match="changed while"):
        shares.continue_in_copy(stranger, token)
    assert places_holding(secret) == []


def test_a_search_for_the_name_of_a_secret_suggests_only_the_secret():
    assert likely_secrets("My password is Plum-tree-42", searched="password") == ["Plum-tree-42"]


def test_every_hit_is_shown_in_order_and_a_title_outlasts_its_turns_file(api, reviewer):
    secret, conversation = random_word(), api.create()
    file = api.upload("n.txt", secret.encode())
    [end] = api.send(conversation, None, "Quarterly numbers", parts=[file], reply=False)
    for number in range(12):
        [end] = api.send(conversation, end, f"Turn {number} has {secret}_tail", reply=False)
    hits, _ = look_and_confirm(reviewer, f"{LIST}redact/", f"{secret}\n{secret}_tail")
    assert re.findall(r"Turn (\d+) has", hits.text) == list(map(str, range(12)))
    assert api.ok("GET", f"/conversations/{conversation}")["title"] == "Quarterly numbers"


def test_a_later_search_for_a_telling_part_of_the_secret_is_logged_without_it(api, reviewer):
    part = random_word()
    redact(reviewer, api.chat(f"It is {part}_x9*Zq")[1][0], f"{part}_x9*Zq")
    listed(reviewer, q=part)
    assert places_holding(part) == []
