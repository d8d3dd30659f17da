"""A name and the main line stay with their branch."""

import pytest

from tests.support.models import MODELS
from tests.views.main_line import ask, columns, ids, marked


def test_a_side_question_that_loses_its_quote_takes_no_marks(api, tab, main):
    question, _ = ask(api, main.end)
    api.edit(question, "No quote")
    assert marked(api, main) == main.end["id"]
    assert tab.open(main.end["url"]).ends == ids(main.end)


def test_the_marks_follow_whichever_column_is_gone_on_with(api, tab, main):
    _, *takes = api.send(main.id, main.end, "Three", models=MODELS)
    ends = api.ok("POST", f"/conversations/{main.id}/advance", parents=ids(*takes), text="Four")["replies"]
    for chosen in (ends[2], ends[1], ends[0]):
        tab.open(columns(main, *ends)).post(f"/turns/{chosen['id']}/go-on/")
        assert (tab.ends, marked(api, main)) == (ids(chosen), chosen["id"])


@pytest.mark.parametrize("choices", [[0], [1], [1, 0], [0, 1]], ids=str)
def test_the_marks_stay_with_the_last_choice_through_work_below_the_others(api, tab, main, choices):
    _, *takes = api.send(main.id, main.end, "Three", models=MODELS[:2])
    for choice in choices:
        tab.open(columns(main, *takes)).post(f"/turns/{takes[choice]['id']}/go-on/")
    chosen, other = takes[choices[-1]], takes[1 - choices[-1]]
    api.ok("POST", f"/turns/{other['id']}/regenerate")
    api.send(main.id, other, "A tangent")
    assert marked(api, main) == chosen["id"]
    _, end = api.send(main.id, chosen, "Four")
    assert marked(api, main) == end["id"]


def test_a_new_version_takes_no_marks_that_its_original_lacked_until_it_is_answered(api, main):
    second, third = (api.ok("POST", f"/turns/{main.end['id']}/regenerate")["replies"][0] for _ in range(2))
    assert marked(api, main) == second["id"]
    _, end = api.send(main.id, third, "Three")
    assert marked(api, main) == end["id"]


def test_a_pending_fork_does_not_offer_to_mark_the_branch_that_it_leaves(tab, main):
    assert "Name this branch…" in tab.open(main.end["url"]).page.text
    menu = tab.open(f"{main.turns[1]['url']}?fork=1").page.select_one("#chat-menu")
    assert "Send a message to start this branch" in menu.text
    assert not menu.select("[hx-get$='/name/'], [formaction$='/main/']")


def test_going_on_with_a_fork_leaves_the_marks(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    tab.open(columns(main, main.end, fork)).post(f"/turns/{fork['id']}/go-on/")
    assert marked(api, main) == main.end["id"]


def test_the_marks_pass_to_an_edit_of_the_last_note(api, main):
    _, other = api.send(main.id, None, "Other")
    note = api.ok("POST", f"/turns/{main.end['id']}/bring-back", sources=[other["id"]], text="Noted")
    [edited] = api.edit(note, "Noted again")
    assert marked(api, main) == edited["id"]


def test_the_api_names_the_branch_that_ends_at_its_turn(api, main):
    labels = api.ok("PUT", f"/turns/{main.turns[1]['id']}/name", name="trunk")
    assert (
        api.ok("GET", f"/conversations/{main.id}/thread?through={main.turns[1]['id']}")["turns"] == main.turns
    )
    assert labels == {
        "names": {main.end["id"]: "plan", main.turns[1]["id"]: "trunk"},
        "main_line": main.end["id"],
    }


def test_a_name_dialog_that_is_saved_unchanged_undoes_no_renaming(api, tab, main):
    dialog = tab.dialog(f"/turns/{main.end['id']}/name/")
    labels = api.ok("PUT", f"/turns/{main.end['id']}/name", name="newer")
    tab.submit(dialog, name="plan")
    assert api.ok("GET", f"/conversations/{main.id}")["labels"] == labels
