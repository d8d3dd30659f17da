"""A branch's setup, a take's instruction and carried turns, in documents, links and review."""

import json
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from conversations.models import Turn
from tests.fake_provider import Reply
from tests.moving.test_export import exported
from tests.moving.test_share import copy_of, share
from tests.moving.test_word import texts_in
from tests.review.pages import LIST, body_of, export, page_of, redact
from tests.support.people import client_for

OWN, BRANCHS, ASKED = "zq-own rules", "zq-branch rules", "zq-shorter, please"


@pytest.fixture
def story(api, fake):
    """The setup changes at the second reply, which was then reworked, and carried below an edit."""
    conversation, (first, reply) = api.chat("Opening", system_prompt=OWN)
    fake.script(Reply("zq-rough"), Reply("Smooth"))
    _, draft = api.send(conversation, reply, "zq-draft", setup={"system_prompt": BRANCHS, "temperature": 0.2})
    take = api.regenerate(draft, instruction=ASKED)
    last = api.ok("POST", f"/turns/{first['id']}/edit", text="Mended", keep_through=take["id"])["last"]
    return SimpleNamespace(id=conversation, first_reply=reply, draft=draft, take=take, last=last)


def words_of(response, name):
    if name == "docx":
        return "\n".join(texts_in(response.content))
    page = BeautifulSoup(response.text, "lxml")
    for style in page.select("style"):
        style.decompose()
    return page.text.replace("\\", "")


def test_documents_show_the_change_the_instruction_and_what_was_carried(api, user, story):
    path = f"/turns/{story.last['id']}"
    for name in ("markdown", "html", "docx", "print"):
        shown, bare = (
            words_of(client_for(user).get(f"{path}/export/", {"format": name, "replies_only": only}), name)
            if name == "print"
            else words_of(api.http.get(f"{path}/export", params={"format": name, "replies_only": only}), name)
            for only in (False, True)
        )
        order = [
            shown.index(words) for words in ("Answer to: Opening", "From here: ", "temperature 0.2", ASKED)
        ]
        assert order == sorted(order), name
        assert shown.count("written before an edit") == 3, name
        assert (BRANCHS in shown) == (name in ("markdown", "html")), name
        assert [each for each in ("rules", ASKED, "From here", "before an edit") if each in bare] == [], name


def test_a_lone_branch_is_headed_by_its_own_prompt(api, story):
    take = api.regenerate(story.first_reply, setup={"system_prompt": BRANCHS})
    for name in ("markdown", "html"):
        shown = words_of(exported(api, f"/turns/{take['id']}", name), name)
        assert (BRANCHS in shown, OWN in shown, "From here" in shown) == (True, False, False)


def test_a_link_and_its_copy_say_that_a_reply_was_steered_but_not_how(api, other_api, fake, stranger, story):
    link = share(api, story.last)
    page, copy = Client().get(link["url"]).text, copy_of(stranger, link)
    for sentence in ("The setup changes here.", "with an instruction", "written before an edit"):
        assert sentence in page
    other_api.send(str(copy.id), other_api.turns(copy.id)[-1], "More")
    kept = exported(other_api, "", "coppice").text
    for text in (page, kept, json.dumps(fake.requests[-1].messages)):
        assert [words for words in (OWN, BRANCHS, ASKED, "zq-rough") if words in text] == []


def test_a_round_trip_keeps_what_was_sent_and_what_is_sent_next(
    api, other_api, fake, stranger, bring_in, tmp_path, story
):
    (file := tmp_path / "export.json").write_bytes(exported(api, "", "coppice").content)
    [copy] = bring_in(stranger, file).new
    twins = {was["id"]: now for was, now in zip(api.turns(story.id), other_api.turns(copy), strict=True)}
    sent = api.request_of(story.take)
    assert "zq-rough" in json.dumps(sent)
    assert other_api.request_of(twins[story.take["id"]]) == sent
    assert twins[story.last["id"]]["copied_from"] == twins[story.take["id"]]["id"]
    for end in (story.first_reply, story.last):
        here, there = api.send(story.id, end, "Next")[1], other_api.send(copy, twins[end["id"]], "Next")[1]
        assert other_api.request_of(there) == api.request_of(here)


def test_a_list_that_branches_off_a_stored_tree_keeps_its_own_setup(api, user, bring_in, tmp_path):
    def line(system, *texts, **settings):
        said = [
            {"id": text.ljust(24, "0"), "role": ("user", "assistant")[at % 2], "content": text}
            for at, text in enumerate(texts)
        ]
        return json.dumps({"messages": said, "system": system, **settings})

    lines = line("Plain.", "tree", "oak"), line("Rhyme.", "tree", "ash", temperature=1)
    (file := tmp_path / "lists.jsonl").write_text("\n".join([*lines, line("Plain.", "tree", "elm")]))
    [conversation] = bring_in(user, file).new
    assert [turn["setup"] for turn in api.turns(conversation)] == [
        *(None, None, {"system_prompt": "Rhyme.", "temperature": 1}, None)
    ]


def test_search_and_review_find_and_show_them(api, user, reviewer, story):
    hits = api.http.get("/search", params={"q": "shorter"}).text
    assert story.take["id"] in hits
    page = page_of(reviewer, f"{LIST}{story.id}/", q="zq-branch")
    mark = page.select_one(".setup-mark")
    assert (BRANCHS in mark.summary.text, mark.find_next("article")["data-turn-id"]) == (
        True,
        story.draft["id"],
    )
    assert mark.has_attr("open")
    assert [box.div.text for box in page.select(".system-prompt")] == [OWN]
    page = page_of(reviewer, f"{LIST}{story.id}/", q="zq-shorter")
    assert ASKED in page.select_one(f"#turn-{story.take['id']}").text
    last = json.loads(body_of(export(reviewer, "jsonl", user=user.username)).splitlines()[-1])
    assert (last["instruction"], last["carried"], last["setup"]["temperature"]) == (ASKED, True, 0.2)


def test_redacting_a_reply_takes_the_copies_that_takes_hold(
    api, stranger, reviewer, bring_in, tmp_path, story
):
    api.ok("POST", f"/turns/{story.last['id']}/split")
    (file := tmp_path / "branch.json").write_bytes(
        exported(api, f"/turns/{story.take['id']}", "coppice").content
    )
    bring_in(stranger, file)
    # The text is too short to be looked for, and the split and the import lack the reply itself.
    assert Turn.objects.filter(reworked_id=story.draft["id"], reworked_text="zq-rough").count() == 4
    redact(reviewer, story.draft)
    held = Turn.objects.filter(reworked_id=story.draft["id"])
    assert not held.filter(reworked_text__contains="zq-rough").exists()
    assert "zq-rough" not in json.dumps(api.request_of(story.take))
    redact(reviewer, story.take)
    assert set(held.values_list("instruction", "reworked_text")) == {("", "")}
