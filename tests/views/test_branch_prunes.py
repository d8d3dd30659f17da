"""What a prune and its Undo do to branches, their marks and columns."""

import pytest

from tests.support.models import MODELS
from tests.support.pages import hidden_fields
from tests.views.main_line import ask, columns, ids, marked


def test_the_marks_stay_through_a_prune_of_the_last_turn_and_its_undo(api, main):
    ask(api, main.end)
    api.ok("DELETE", f"/turns/{main.end['id']}")
    assert marked(api, main) == main.turns[2]["id"]
    api.ok("POST", f"/turns/{main.end['id']}/restore")
    assert marked(api, main) == main.end["id"]


def test_another_take_has_the_marks_while_the_last_reply_is_pruned(api, main):
    again = api.regenerate(main.end)
    api.ok("DELETE", f"/turns/{again['id']}")
    assert marked(api, main) == main.end["id"]
    api.ok("POST", f"/turns/{again['id']}/restore")
    assert marked(api, main) == again["id"]


def test_turns_restored_below_a_branch_that_grew_again_are_a_branch_of_their_own(api, tab, main):
    api.ok("DELETE", f"/turns/{main.turns[2]['id']}")
    _, regrown = api.send(main.id, main.turns[1], "Dos")
    api.ok("POST", f"/turns/{main.end['id']}/restore")
    assert marked(api, main) == regrown["id"]
    assert tab.open(f"{main.turns[2]['url']}?follow=1").ends == ids(main.end)


def test_a_name_goes_to_the_trash_with_all_that_was_its_branchs_own(api, main):
    api.ok("PUT", f"/conversations/{main.id}/main-line", turn=None)
    api.edit(main.turns[2], "Dos")
    api.ok("DELETE", f"/turns/{main.turns[2]['id']}")
    assert marked(api, main) is None
    api.ok("POST", f"/turns/{main.end['id']}/restore")
    assert api.ok("GET", f"/conversations/{main.id}")["labels"]["names"] == {main.end["id"]: "plan"}


def test_the_main_line_outlasts_a_prune_of_a_fork_that_was_all_that_was_left(api, main):
    prompt, fork = api.edit(main.turns[2], "Dos")
    api.ok("POST", f"/turns/{fork['id']}/keep-only")
    api.ok("PUT", f"/turns/{fork['id']}/name", name="plan")
    api.ok("PUT", f"/conversations/{main.id}/main-line", turn=fork["id"])
    api.ok("DELETE", f"/turns/{prompt['id']}")
    assert marked(api, main) == main.turns[1]["id"]
    api.ok("POST", f"/turns/{prompt['id']}/restore")
    assert marked(api, main) == fork["id"]


def test_a_column_that_loses_its_last_exchange_stays(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    prompt, end = api.send(main.id, fork, "Tres")
    tab.open(columns(main, main.end, end))
    tab.submit(tab.dialog(f"{main.url}prune/?turns={prompt['id']}"))
    assert tab.ends == ids(main.end, fork)


def test_keep_only_names_the_main_line_first_and_takes_its_marks(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    dialog = tab.open(fork["url"]).dialog(f"{main.url}prune/?keep={fork['id']}")
    assert dialog.select("p:not([hidden])")[0].text == "This takes turns from the main line (“plan”)."
    tab.submit(dialog)
    assert marked(api, main) is None


def test_a_link_to_a_pruned_turn_offers_to_restore_it(api, tab, main):
    api.ok("DELETE", f"/turns/{main.turns[2]['id']}")
    assert tab.open(main.end["url"]).ends == ids(main.turns[1])
    tab.post(tab.page.find("button", string="Restore")["formaction"])
    assert tab.ends == ids(main.end)


@pytest.mark.parametrize("query", ["keep={end}", "turns={other}"])
def test_a_prune_takes_nothing_that_its_dialog_did_not_count(api, tab, main, query):
    prompt, other = api.send(main.id, None, "Other")
    dialog = tab.dialog(f"{main.url}prune/?{query.format(end=main.end['id'], other=prompt['id'])}")
    api.send(main.id, other, "Said since")
    assert tab.ask("POST", dialog.form["action"], **hidden_fields(dialog)).status_code == 409
    assert len(api.turns(main.id)) == 8


def test_a_prune_asks_again_if_a_mark_has_come_to_what_would_go(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    dialog = tab.dialog(f"{main.url}prune/?keep={main.end['id']}")
    api.ok("PUT", f"/turns/{fork['id']}/name", name="new idea")
    assert tab.ask("POST", dialog.form["action"], **hidden_fields(dialog)).status_code == 409


def test_an_address_of_columns_opens_those_that_a_prune_has_left(api, tab, main):
    _, *takes = api.send(main.id, main.end, "Three", models=MODELS)
    for count in (2, 1):
        api.ok("POST", f"/conversations/{main.id}/prune", turns=ids(takes[count]))
        assert tab.open(columns(main, *takes)).ends == ids(*takes[:count])
