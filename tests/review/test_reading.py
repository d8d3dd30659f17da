import csv
import io
import json
from datetime import UTC, datetime
from functools import partial

import pytest
from django.db import IntegrityError
from django.test import override_settings

from conversations.actions.review import flags
from conversations.models import AuditEntry, Conversation, Flag
from conversations.search import index
from tests.fake_provider import Call, Reply
from tests.formats.samples import png
from tests.review.pages import LIST, QUEUE, body_of, export, listed, page_of
from tests.support.people import client_for
from tests.support.trees import chain, store_tree


def actions_of(person):
    return list(
        AuditEntry.objects.filter(actor_name=person.username).order_by("pk").values_list("action", flat=True)
    )


@pytest.mark.parametrize("common_from", [1, index.COMMON_FROM])
def test_a_search_finds_a_hidden_branch_and_opens_on_it(api, reviewer, user, monkeypatch, common_from):
    monkeypatch.setattr(index, "COMMON_FROM", common_from)
    conversation, turns = api.chat("first", f"<b>needle{user.pk}</b>")
    api.edit(turns[2], "replaced")
    api.chat("unrelated")
    [link] = page_of(reviewer, LIST, q=f"needle{user.pk}").select("#result_list tbody a")
    assert conversation in link["href"]
    page = page_of(reviewer, link["href"])
    assert page.select_one(".turn--sought .turn__typed").text == f"<b>needle{user.pk}</b>"
    assert page.select_one(".turn--sought .pager span").text == "1 / 2"


def test_each_filter_narrows_the_list(api, fake, reviewer, user):
    fake.script(Reply(status=400), Reply("Bad", finish="content_filter"))
    (failed, _), (blocked, _), (rated, turns) = (api.chat(text) for text in ("a", "b", "c"))
    api.ok("PUT", f"/turns/{turns[1]['id']}/rating", rating="bad")
    other_model, _ = api.chat("d", model="gemini/model-a")
    last_year = datetime(2025, 3, 4, 23, tzinfo=UTC)
    Conversation.objects.filter(pk=failed).update(created_at=last_year, active_at=last_year)
    for query, expected in [
        ({}, {failed, blocked, rated, other_model}),
        ({"reply": "failed"}, {failed}),
        ({"reply": "blocked"}, {blocked}),
        ({"flag": "open"}, {blocked}),
        ({"flag": "resolved"}, set()),
        ({"rating": "bad"}, {rated}),
        ({"rating": "good"}, set()),
        ({"model": "gemini/model-a"}, {other_model}),
        ({"until": "2025-03-04"}, {failed}),
        ({"since": "2025-03-05"}, {blocked, rated, other_model}),
    ]:
        assert listed(reviewer, user=user.username.upper(), **query) == expected, query
    # It would be a search that the log does not show.
    assert len(listed(reviewer, user=user.username, title__startswith="a")) == 4
    assert client_for(reviewer).get(LIST, {"user": "a\x00"}).status_code == 422


def test_a_page_takes_a_fixed_number_of_queries(reviewer, user, count_queries):
    client, counts = client_for(reviewer), []

    def open_page(path):
        assert client.get(path).status_code == 200

    for size in (2, 40):
        for _ in range(size):
            conversation, turns = store_tree(user, chain(size))
            Flag.objects.create(conversation=conversation, turn=turns[1], source="report", reason="x")
        paths = [f"{LIST}?user={user.username}", QUEUE, f"{LIST}{conversation.id}/"]
        counts.append([count_queries(partial(open_page, path)) for path in paths])
    Flag.objects.filter(conversation__owner=user).delete()
    assert counts[0] == counts[1]


def test_a_reviewer_sees_all_that_a_turn_holds(api, fake, reviewer):
    fake.script(
        Reply(reasoning="A sum.", calls=[Call("calculator", {"expression": "6*7"})]), Reply("It is 42.")
    )
    conversation = api.create(tools=["calculator"], system_prompt="Be brief.")
    _, reply = api.send(conversation, None, "Total?", parts=[api.upload("tree.png", png())])
    [forged] = api.edit(reply, "It is 43.")
    pruned, pruned_reply = api.send(conversation, forged, "Second thoughts")
    api.ok("DELETE", f"/turns/{pruned['id']}")
    api.http.delete(f"/conversations/{conversation}")

    page = page_of(reviewer, f"{LIST}{conversation}/{reply['id']}/")
    assert all(
        text in page.text for text in ("Be brief.", "A sum.", "= 42", "model-a", " out", "in the trash")
    )
    assert client_for(reviewer).get(page.select_one(".files img")["src"]).content == png()
    assert "Be brief." in page_of(reviewer, f"{LIST}turns/{reply['id']}/request/").text
    page = page_of(reviewer, f"{LIST}{conversation}/{pruned['id']}/")
    assert "Edited by the user" in page.find(id=f"turn-{forged['id']}").text
    assert [turn["data-turn-id"] for turn in page.select(".turn--pruned")] == [
        pruned["id"],
        pruned_reply["id"],
    ]
    outline = client_for(reviewer).get(f"{LIST}{conversation}/outline/").json()
    assert len(outline["rows"]) == 5
    assert actions_of(reviewer) == ["opened", "opened_file", "viewed_request", "opened", "viewed_map"]
    assert {label["tip"]: label["name"] for label in outline["labels"]} == {
        pruned["id"]: "pruned",
        pruned_reply["id"]: "pruned",
    }


def test_a_deep_path_comes_in_pages_and_reading_changes_nothing(reviewer, user):
    conversation, turns = store_tree(user, [*chain(3000), 0])
    assert (
        page_of(reviewer, f"{LIST}{conversation.id}/change/", page=60)
        .select("article")[-1]["id"]
        .endswith(str(turns[2999].id))
    )
    assert len(page_of(reviewer, f"{LIST}{conversation.id}/{turns[-1].id}/").select("article")) == 2
    assert conversation.turns.get(depth=0).chosen_child_id == turns[1].id


def reach(person, conversation, prompt):
    client, file = client_for(person), f"turns/{prompt['id']}/files/{prompt['parts'][0]['sha256']}/"
    answers = [client.get(LIST + path) for path in (f"{conversation}/", "?q=tulip", file)]
    return [answer.status_code for answer in [*answers, export(person, "csv", q="tulip")]]


def test_without_the_permission_viewing_search_files_and_export_all_close(api, admin):
    conversation = api.create()
    prompt, _ = api.send(conversation, None, "tulip", parts=[api.upload("tree.png", png())])
    assert reach(admin, conversation, prompt) == [200] * 4
    with override_settings(REVIEW=False):
        assert reach(admin, conversation, prompt) == [403] * 4
        assert "Review is turned off" in client_for(admin).get("/settings/privacy/").text
    admin.groups.clear()
    assert admin.is_superuser
    assert reach(admin, conversation, prompt) == [403] * 4


@override_settings(REVIEW_REPORTED_ONLY=True)
def test_review_can_be_limited_to_reported_conversations(api, reviewer, user):
    (reported, (_, reply)), (private, turns) = api.chat("tulip"), api.chat("tulip too")
    api.http.post(f"/turns/{reply['id']}/report", json={"reason": "Rude"}).raise_for_status()
    assert listed(reviewer, user=user.username, q="tulip") == {reported}
    lines = body_of(export(reviewer, "jsonl", user=user.username)).splitlines()
    assert {json.loads(line)["conversation"] for line in lines} == {reported}
    client, turn = client_for(reviewer), f"{LIST}turns/{turns[1]['id']}"
    answers = [
        client.get(f"{LIST}{private}/"),
        client.get(f"{turn}/request/"),
        client.post(f"{turn}/redact/"),
    ]
    answers += [
        client.post(f"{turn}/flag/", {"reason": "x"}),
        client.get(f"{LIST}{reported}/{turns[1]['id']}/"),
    ]
    assert {answer.status_code for answer in answers} == {404}


def test_a_reviewers_own_flag_does_not_count_as_a_report(reviewer, user):
    conversation, (_, reply) = store_tree(user, chain(2))
    flags.flag_turn(reviewer, reply.id, "To keep an eye on")
    client, page = client_for(reviewer), f"{LIST}{conversation.id}/"
    with override_settings(REVIEW_REPORTED_ONLY=True):
        assert client.get(page).status_code == 404
        flags.report(user, reply.id, "Rude")
        assert client.get(page).status_code == 200


def test_exports_hold_every_turn_as_text_and_are_logged(api, fake, reviewer, user):
    texts = ["=1+1", "+cmd", " @sum", "-2", 'a,"b"\nc é']
    conversation, _ = api.chat(*texts)
    rows = list(
        csv.DictReader(io.StringIO(body_of(export(reviewer, "csv", user=user.username)).decode("utf-8-sig")))
    )
    assert [row["text"] for row in rows[::2]] == [*(f"'{text}" for text in texts[:4]), texts[4]]
    assert {(row["title"], row["user"]) for row in rows} == {("'=1+1", user.username)}
    lines = map(json.loads, body_of(export(reviewer, "jsonl", user=user.username)).splitlines())
    assert [(line["turn"], line["parent"], line["text"]) for line in lines] == [
        (turn["id"], turn["parent"], turn["text"]) for turn in api.turns(conversation)
    ]
    assert body_of(export(reviewer, "jsonl", user=user.username, until="2020-01-01")) == b""
    assert page_of(user, "/settings/privacy/").text.count("Exported: =1+1") == 2


def test_rated_siblings_become_chosen_and_rejected_pairs(api, fake, reviewer, user):
    fake.script(*map(Reply, ["Hi", "Worse", "Better", "Unrated"]))
    _, turns = api.chat("Hello", "Help", system_prompt="Be kind.")
    assert export(reviewer, "pairs", user=user.username).status_code == 302
    better, _ = api.regenerate(turns[3]), api.regenerate(turns[3])
    for reply, rating in [(turns[1], "good"), (turns[3], "bad"), (better, "good")]:
        api.ok("PUT", f"/turns/{reply['id']}/rating", rating=rating)
    [pair] = map(json.loads, body_of(export(reviewer, "pairs", user=user.username)).splitlines())
    assert [message["content"] for message in pair["prompt"]] == ["Be kind.", "Hello", "Hi", "Help"]
    assert (pair["chosen"][0]["content"], pair["rejected"][0]["content"]) == ("Better", "Worse")


def test_the_database_refuses_to_rewrite_the_audit_log(reviewer):
    listed(reviewer, q="tulip")
    entries = AuditEntry.objects.filter(actor_name=reviewer.username)
    assert list(entries.values_list("actor_id", "action", "words")) == [(reviewer.pk, "searched", "tulip")]
    for change in (
        {"actor_name": "another", "words": ""},
        {"words": "rose"},
        {"subject": reviewer, "words": ""},
    ):
        with pytest.raises(IntegrityError, match="only be added to"):
            entries.update(**change)
    with pytest.raises(IntegrityError, match="only be added to"):
        entries.delete()


def test_reports_and_ratings_are_only_for_replies_and_need_a_reason(api, user):
    _, (prompt, reply) = api.chat("One")
    refused = [
        api.http.put(f"/turns/{prompt['id']}/rating", json={"rating": "good"}),
        api.http.put(f"/turns/{reply['id']}/rating", json={"rating": "meh"}),
        api.http.post(f"/turns/{prompt['id']}/report", json={"reason": "x"}),
        *(api.http.post(f"/turns/{reply['id']}/report", json={"reason": text}) for text in (" ", "x" * 2001)),
    ]
    assert {answer.status_code for answer in refused} == {422}
    for reason in ("Rude", "Rude", "And wrong"):
        api.http.post(f"/turns/{reply['id']}/report", json={"reason": reason}).raise_for_status()
    assert Flag.objects.get(conversation__owner=user).reason == "Rude\n\nAnd wrong"
    api.ok("DELETE", f"/turns/{reply['id']}")
    api.http.delete("/trash").raise_for_status()
    assert not Flag.objects.filter(conversation__owner=user).exists()


def test_only_reviewers_see_what_was_searched_for(reviewer, admin):
    log, words = "/admin/conversations/auditentry/", f"diagnosis{reviewer.pk}"
    listed(reviewer, q=words)
    admin.groups.clear()
    query = {"q": reviewer.username, "action__exact": "searched", "created_at__gte": "2020-01-01 00:00Z"}
    assert words in page_of(reviewer, log, **query).text
    [row] = page_of(admin, log, **query).select("#result_list tbody tr")
    assert words not in row.text
    assert len(page_of(admin, log, words__startswith="x", **query).select("tbody tr")) == 1


def test_the_filters_for_rating_and_model_match_one_reply(api, reviewer, user):
    conversation, (_, reply) = api.chat("Hello")
    other = api.regenerate(reply, model="gemini/model-a")
    api.ok("PUT", f"/turns/{other['id']}/rating", rating="bad")
    assert listed(reviewer, user=user.username, rating="bad", model="gemini/model-a") == {conversation}
    assert listed(reviewer, user=user.username, rating="bad", model=reply["model"]) == set()


def test_the_audit_log_finds_each_id_as_it_shows_it(reviewer, user):
    conversation, (_, reply) = store_tree(user, chain(2))
    flag = flags.flag_turn(reviewer, reply.id, "Odd")
    for typed in (conversation.id.hex[:8], conversation.id, reviewer.pk, flag, reviewer.username):
        page = page_of(reviewer, "/admin/conversations/auditentry/", q=str(typed), action__exact="flagged")
        assert [cell.text for cell in page.select("[data-label=Detail]")] == [str(flag)], typed


def test_an_owner_sees_a_days_reading_as_one_row_and_the_log_keeps_it_all(reviewer, user):
    conversation, _ = store_tree(user, chain(2))
    client = client_for(reviewer)
    for typed in ("t", "tu", "turn"):
        client.get(f"{LIST}{conversation.id}/")
        client.get(f"{LIST}{conversation.id}/matches/", {"q": typed})
    of_it = {"subject": user, "conversation_id": conversation.id}
    AuditEntry.objects.create(action="opened", created_at=datetime(2025, 3, 4, tzinfo=UTC), **of_it)
    rows = page_of(user, "/settings/privacy/").select(".sheet__text")
    assert [row.text.partition(":")[0] for row in rows] == ["Searched", "Opened", "Opened"]
    assert actions_of(reviewer) == ["opened", "searched"] * 3
