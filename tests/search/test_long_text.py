"""Costly work on text is linear in its length, is done once, and is never done under the write lock."""

import unicodedata

from django.db import connection

from conversations.actions import indexing
from conversations.actions.tree import turns
from conversations.core.parts import Text
from conversations.models import Turn
from conversations.search import terms
from tests.search.writing import found, write


def test_a_run_of_accents_is_cut_before_it_is_normalised(monkeypatch):
    lengths, normalise = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalise(form, text)
    )
    assert terms.spell_out("a" + "\u0301\u0316" * 5000 + " word") == " a word "
    assert max(lengths) <= 256


def test_a_long_message_to_six_branches_is_spelt_out_once_outside_the_lock(user, monkeypatch):
    parents, spelt, terms_of = write(user, *"abcdef"), [], indexing.terms_of
    monkeypatch.setattr(
        indexing, "terms_of", lambda text: spelt.append(connection.in_atomic_block) or terms_of(text)
    )
    # Leased to this process, so that no server takes it first.
    monkeypatch.setattr(indexing.jobs, "leave_to_background", indexing.jobs.do_after_commit)
    table = "| heron | egret |\n" * 2000
    added = turns.advance_together(
        user, parents[0].conversation_id, [each.id for each in parents], [Text(text=table)]
    )
    Turn.objects.filter(pk__in=[reply.id for reply in added.replies]).update(
        status="stopped", lease_expires_at=None
    )
    assert spelt == [False]
    assert found(user, "heron") == [table] * 6


def test_a_search_finds_a_long_message_that_has_only_just_been_sent(user):
    [turn] = write(user, "鷺" * 30_000 + " bittern")
    assert found(user, "bittern") == [turn.text]
