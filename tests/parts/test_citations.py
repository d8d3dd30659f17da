import os
from uuid import UUID

import pytest
from bs4 import BeautifulSoup
from django.test import Client as Visitor
from django.urls import reverse

from conversations.core.citations import citation_of
from conversations.core.events import Cited
from conversations.core.parts import Citation
from conversations.generation.notes import quote_turns
from conversations.rendering.citations import linked
from conversations.rendering.markdown import render_markdown
from coppice import Client
from tests.fake_provider import Call, Reply
from tests.parts.support import MODELS, drawing, last_shown, links_in, reimported
from tests.review.pages import redact
from tests.support.people import client_for
from tests.support.replies import carry_on
from tests.support.server import manage

OAK, ASH, ELM = (f"https://{name}.example/page" for name in ("oak", "ash", "elm"))
TEXT = "Oaks live long[1][2]. Use `rows[1]`."
LINKS = [("[1]", OAK), ("[2]", ASH)]


def cited(api, fake, **options):
    fake.script(Reply(TEXT, citations=[OAK, ASH], **options))
    return api.chat("Tell me")[1][1]


def listed(article):
    return [link["href"] for link in article.select(".citations a")]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Wow![1] and **bold**[1], _so[1]_", ["[1]"] * 3),
        ("Both [1, 2] but not [3] or [1, 3]", ["1", "2"]),
        ("`a[1]` $b[1]$\n\n```\nc[1]\n```\n\n    d[1]\n\ne[2]", ["[2]"]),
        ("| a[1] |\n|---|\n| b[2] |\n\n# c[1]\n\n- d[2]", ["[1]", "[2]"] * 2),
        ("It cost $5[1] or $6[2].", ["[1]", "[2]"]),
        ("[see [1]](https://own.example) [2](https://own.example)", ["see [1]", "2"]),
        ("Mine [1]\n\n[1]: https://own.example", ["1"]),
        ("[1]\n[2]", ["[1]", "[2]"]),
    ],
)
def test_only_marks_in_prose_become_links_and_the_words_stay(text, labels):
    awkward = 'https://oak.example/a_(b)|$c*"><img src=x>`\\'
    sources = [Citation(url=awkward, number=1), Citation(url=ASH, number=2)]
    plain, page = (BeautifulSoup(render_markdown(each), "lxml") for each in (text, linked(text, sources)))
    assert [link.text for link in page.select("a")] == labels
    assert page.text == plain.text
    assert not page.select("img")


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "data:text/html,a",
        "//oak.example",
        "/settings/",
        "https://",
        "",
        OAK + "a" * 3000,
        "https://oak.example@ash.example/",
        "https://oak.example\\.ash.example",
        "https://oak\u202e.example",
    ],
)
def test_only_a_web_page_is_a_source(url):
    assert citation_of(Cited(url)) is None
    assert linked("a[1]", [Citation(url=url, number=1)]) == "a[1]"


def test_the_text_stays_and_every_page_links_it(api, fake, user, stranger, reviewer):
    reply = cited(api, fake)
    assert reply["text"] == TEXT
    assert [(each["number"], each["url"]) for each in reply["parts"][0]["citations"]] == [(1, OAK), (2, ASH)]
    link = api.ok("POST", f"/turns/{reply['id']}/share", title="")["url"]
    pages = [
        last_shown(user, reply["url"]),
        last_shown(reviewer, reverse("admin:review_turn", args=[reply["conversation_id"], reply["id"]])),
        last_shown(stranger, client_for(stranger).post(f"{link}{reply['id']}/continue/").url),
        last_shown(user, api.edit(reply, "Oaks last[1][2].")[0]["url"]),
        BeautifulSoup(Visitor().get(link).text, "lxml"),
        BeautifulSoup(api.http.get(f"/turns/{reply['id']}/export?format=html").text, "lxml"),
    ]
    assert [(links_in(page), listed(page)) for page in pages] == [(LINKS, [OAK, ASH])] * len(pages)


def test_copy_and_markdown_carry_the_links_and_a_later_model_is_told(api, fake, user):
    reply = cited(api, fake)
    sources = f"Sources:\n\n- [1] [oak.example]({OAK})\n- [2] [ash.example]({ASH})"
    copied = client_for(user).get(reverse("source", args=[reply["id"]])).text
    assert copied == f"Oaks live long[[1]]({OAK})[[2]]({ASH}). Use `rows[1]`.\n\n{sources}"
    exported = api.http.get(f"/turns/{reply['id']}/export?format=markdown").text
    assert f"]({OAK})[" in exported
    assert sources in exported
    assert quote_turns(user, reply["parent"], [UUID(reply["id"])]).endswith(copied)
    api.send(reply["conversation_id"], reply, "What is the second?")
    assert fake.requests[-1].messages[1][1].endswith(f"[1] {OAK}\n[2] {ASH}]")


@pytest.mark.parametrize("model", MODELS)
def test_a_title_stays_text_and_is_found_and_redacted(api, fake, user, reviewer, model):
    title = '<img src=x onerror="a()"> Quercetum ](javascript:a)'
    fake.script(
        Reply("Oaks.", annotations=[(OAK, title), ("javascript:a()", "Bad"), (f"{ASH}/quercetum", "")])
    )
    _, (_, reply) = api.chat("Tell me", model=model)
    article = last_shown(user, reply["url"])
    assert (listed(article), article.select("img")) == ([OAK, f"{ASH}/quercetum"], [])
    assert article.select_one(".citations__title").text == title
    assert [hit["turn_id"] for hit in api.ok("GET", "/search?q=onerror")["items"]] == [reply["id"]]
    [edited] = api.edit(reply, "Other words.")
    redact(reviewer, reply, "quercetum")
    assert "quercetum" not in str(api.turn(edited)).lower()
    assert listed(last_shown(user, edited["url"])) == [OAK]


def test_each_call_and_each_piece_has_its_own_numbers(api, fake, user, stranger, bring_in, tmp_path):
    fake.script(
        Reply("Oak[1].", citations=[OAK], calls=[Call("calculator", {"expression": "1"})]),
        Reply("Ash[1] and", citations=[ASH], finish="length"),
        Reply(" elm[1].", citations=[ELM]),
    )
    _, (_, first) = api.chat("Tell me", tools=["calculator"])
    last = carry_on(api, first)
    assert fake.requests[-1].messages[-2] == ("assistant", "Ash[1] and")
    link = api.ok("POST", f"/turns/{last['id']}/share", title="")["url"]
    imported = reimported(api, last, "upp", stranger, bring_in, tmp_path)
    for page in (last_shown(user, last["url"]), last_shown(user, link), last_shown(stranger, imported)):
        assert links_in(page) == [("[1]", OAK), ("[1]", ASH), ("[1]", ELM)]
        assert listed(page) == [OAK, ASH, ELM]


def test_a_failed_reply_keeps_them_and_so_does_its_kept_copy(api, fake, user):
    reply = cited(api, fake, ending="clean_cut")
    kept = api.ok("POST", f"/turns/{reply['id']}/keep")
    assert reply["status"] == "failed"
    assert [links_in(last_shown(user, turn["url"])) for turn in (reply, kept)] == [LINKS] * 2


@pytest.mark.parametrize("format_name", ["coppice", "upp", "openwebui", "openai"])
def test_they_survive_an_export(api, fake, stranger, bring_in, tmp_path, format_name):
    url = reimported(api, cited(api, fake), format_name, stranger, bring_in, tmp_path)
    assert links_in(last_shown(stranger, url)) == LINKS


def test_the_client_has_them(api, fake, server):
    fake.script(Reply(TEXT, citations=[OAK, ASH]))
    with Client(server.url, api.token) as client:
        response = client.generate("Tell me").response
    assert [(each.number, each.url) for each in response.citations] == [(1, OAK), (2, ASH)]


def test_a_script_cannot_plant_a_bad_link(api, user):
    part = {"type": "text", "text": "Oak[1]", "citations": [{"url": "javascript:a()", "number": 1}]}
    added = api.ok(
        "POST", "/threads", parent=None, turns=[{"role": "assistant", "parts": [part]}], reply=False
    )
    assert "javascript" not in str(last_shown(user, added["turn"]["url"]))


def test_the_terminal_lists_them_and_names_a_picture(user, fake):
    fake.script(Reply(TEXT, citations=[OAK, ASH], images=[drawing("green")]))
    ran = manage(os.environ, "chat", "--user", user.username, stdin="Tell me\n")
    assert ran.stdout == f"{TEXT}\n[1] {OAK}\n[2] {ASH}\n"
    assert "Picture: picture.png" in ran.stderr
