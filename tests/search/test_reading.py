"""A reply is searched as it is shown: through its links and lists, and across a Continue."""

import importlib
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from conversations.actions import jobs
from conversations.models import Job, SearchEntry
from conversations.presenters.search import Search
from conversations.search.index import entries_with_words, entry_text
from conversations.search.terms import spell_out
from tests.fake_provider import Reply
from tests.review.pages import redact
from tests.search.writing import found, write
from tests.support.people import client_for


def marked(user, query):
    hits = Search(user, query).turns(0, 10)
    return [[piece for piece, is_match in hit.snippet.pieces if is_match] for hit in hits]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ('Take the [night](https://example.com/a_(b) "Title") train.', '"the night train"'),
        ("Take the [night][n] train.\n\n[n]: https://example.com", '"the night train"'),
        ("1. Boil water\n2. Add tea", '"water add tea"'),
        ("> 9) Boil water\n> 10) Add tea", '"water add tea"'),
        ("- [x] Boil water\n- [x] Add tea", '"water add tea"'),
        ("Boil water[^1] and<br>add tea", '"water and add"'),
        ("See [this](https://example.com/timetable).", "example.com/timetable"),
        ("1984. A year", "1984"),
        ("Call `handlers[i](event)` now", '"handlers i event now"'),
        ("```\nhandlers[i](event)\n1. two\n```", '"i event 1 two"'),
        ("Use grid[row][col] here", "grid[row][col]"),
    ],
)
def test_a_phrase_is_found_as_the_reply_shows_it(user, text, query):
    write(user, text, role="assistant")
    [highlights] = marked(user, query)
    assert highlights


def test_what_a_person_typed_is_not_read_as_markdown(user):
    write(user, "1. Boil water\n2. Add tea")
    assert (len(found(user, '"water 2 add"')), found(user, '"water add"')) == (1, [])


def test_the_snippet_shows_the_words_where_they_stand_together(user):
    write(user, f"A train by night. {'Nothing here. ' * 40}Take the night train.")
    assert "Take the night train" in Search(user, "night train").turns(0, 1)[0].snippet.text


def continued(api, fake, before, after):
    fake.script(Reply([before], finish="length"), Reply([after]))
    conversation, (_, first) = api.chat("Go")
    return conversation, first, api.ok("POST", f"/turns/{first['id']}/continue")["replies"][0]


@pytest.mark.parametrize("filler", ["", "Nothing here. " * 1500], ids=["short", "left to a job"])
def test_a_continued_reply_is_one_hit_in_search_and_on_the_map(api, fake, user, filler):
    conversation, first, second = continued(
        api, fake, f"{filler}From Lisbon take the night tr", "ain to Porto."
    )
    for query, piece in {'"night train"': second, "porto lisbon": second, "lisbon": first}.items():
        assert [str(hit.turn.id) for hit in Search(user, query).turns(0, 10)] == [piece["id"]]
        on_map = client_for(user).get(f"/c/{conversation}/matches/", {"q": query}).json()
        assert on_map["turns"] == [piece["id"]]
    assert marked(user, '"night train"') == [["night train"]]


def test_redacting_words_in_a_piece_takes_them_out_of_the_entry_of_the_next(api, fake, user, reviewer):
    _, first, _ = continued(api, fake, "The word is zqwombatry and", " that is all.")
    redact(reviewer, {"id": first["parent"]}, "zqwombatry")
    assert not entries_with_words("zqwombatry").exists()
    assert len(found(user, '"that is all"')) == 1


def test_an_upgrade_spells_the_old_entries_out_again(user):
    for turn in write(user, "1. Boil water\n2. Add tea", "נסענו לירושלים", role="assistant"):
        as_released = f" {spell_out(turn.text).split('  ')[0].strip()} "
        SearchEntry.objects.filter(turn=turn).update(text=entry_text(user.pk, as_released))
    assert found(user, '"water add"') == found(user, "ירושלים") == []
    migration = importlib.import_module("conversations.migrations.0008_reindex")
    migration.leave_a_job(apps, SimpleNamespace(connection=connection))
    jobs.wait_for(Job.objects.filter(kind="reindex"))
    assert len(found(user, '"water add"')) == len(found(user, "ירושלים")) == 1
