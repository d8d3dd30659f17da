"""A decision on a flag holds only for the flag as its reviewer saw it."""

import pytest

from conversations.actions.review import flags
from conversations.admin.reading import url_of_flag
from tests.review.pages import LIST
from tests.support.forms import OpenForm
from tests.support.people import client_for
from tests.support.trees import chain, store_tree


@pytest.fixture
def flag(user):
    return flags.report(user, store_tree(user, chain(2))[1][-1].id, "Rude")


def opened(person, flag):
    return OpenForm(client_for(person), url_of_flag(flag), "#flag", f"{LIST}flags/{flag.pk}/")


def page_after(form, **fields):
    return form.client.get(form.send(**fields)["HX-Redirect"]).text


def test_a_report_that_was_added_to_is_shown_again_before_it_is_resolved(user, reviewer, flag):
    form = opened(reviewer, flag)
    flags.report(user, flag.turn_id, "And dangerous")
    page = page_after(form, status="resolved", note="Harmless")
    flag.refresh_from_db()
    assert (flag.status, [note.text for note in flag.notes.all()]) == ("open", ["Harmless"])
    assert "has been added to" in page
    assert "And dangerous" in page
    opened(reviewer, flag).send(status="resolved")
    flag.refresh_from_db()
    assert flag.status == "resolved"


def test_escalating_does_not_reopen_what_another_reviewer_has_resolved(admin, reviewer, flag):
    form = opened(reviewer, flag)
    opened(admin, flag).send(status="resolved")
    assert "has become resolved" in page_after(form, status="escalated")
    flag.refresh_from_db()
    assert flag.status == "resolved"


def test_resolving_twice_gets_the_same_answer(reviewer, flag):
    form = opened(reviewer, flag)
    assert form.send(status="resolved")["HX-Redirect"] == form.send(status="resolved")["HX-Redirect"]
