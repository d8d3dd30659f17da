"""A branch is the same thing for every feature of the page."""

from types import SimpleNamespace

import pytest

from tests.fake_provider import Reply
from tests.support.models import MODELS
from tests.support.pages import PlainTab, hidden_fields
from tests.support.trees import assert_sound
from tests.support.waiting import eventually


@pytest.fixture
def tab(server, user):
    return PlainTab(server, user)


@pytest.fixture
def main(api):
    """Two exchanges, named and marked as the main line."""
    conversation, turns = api.chat("One", "Two")
    api.ok("PUT", f"/turns/{turns[-1]['id']}/name", name="plan")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[-1]["id"])
    yield SimpleNamespace(id=conversation, turns=turns, end=turns[-1], url=f"/c/{conversation}/")
    assert_sound(conversation)


def ask(api, reply):
    added = api.ok("POST", f"/turns/{reply['id']}/ask", quote="Answer", text="Why?")
    return added["turn"], added["replies"][0]


def marked(api, main):
    """The turn at which both marks show."""
    labels = api.ok("GET", f"/conversations/{main.id}")["labels"]
    assert labels["names"] == ({labels["main_line"]: "plan"} if labels["main_line"] else {})
    return labels["main_line"]


def ids(*turns):
    return [turn["id"] for turn in turns]


def columns(main, *turns):
    return f"{main.url}compare/?turns={','.join(ids(*turns))}"


def test_the_main_line_opens_and_goes_on_without_its_side_question(api, fake, tab, main):
    ask(api, main.end)
    assert (tab.open(main.end["url"]).ends, tab.is_fork) == (ids(main.end), False)
    assert tab.open(main.url).ends == ids(main.end)
    _, later = api.send(main.id, main.end, "Three")
    assert "Why?" not in str(fake.requests[-1].messages)
    assert marked(api, main) == later["id"]


def test_a_side_question_below_the_end_makes_two_branches(api, tab, main):
    _, aside = ask(api, main.end)
    assert api.ok("GET", f"/conversations/{main.id}")["branch_count"] == 2
    assert tab.open(columns(main, main.end, aside)).ends == ids(main.end, aside)
    [listed] = tab.dialog(f"/turns/{main.end['id']}/bring-from/").select(".choice")
    assert (listed.input["value"], listed.select_one(".clip").text) == (aside["id"], "Why?")
    assert (
        tab.dialog(f"/turns/{aside['id']}/compare-with/").select_one(".choice input")["value"]
        == main.end["id"]
    )


def test_an_export_keeps_the_main_line_apart_from_its_side_question(
    api, other_api, stranger, bring_in, tmp_path, tab, main
):
    ask(api, main.end)
    tab.open(main.end["url"])
    before, after = api.http.get("/export?format=markdown").text.split("Branch 2")
    assert ("Why?" in before, "Why?" in after) == (False, True)
    assert len(api.http.get("/export?format=openai").text.splitlines()) == 2
    (file := tmp_path / "export.json").write_bytes(api.http.get("/export").content)
    [copy] = bring_in(stranger, file).new
    assert other_api.ok("GET", f"/conversations/{copy}/thread")["turns"][-1]["text"] == "Answer to: Two"


def test_replaying_the_main_line_leaves_out_its_side_question(api, tab, main):
    ask(api, main.end)
    _, other = api.send(main.id, None, "Other")
    dialog = tab.open(other["url"]).dialog(f"/turns/{other['id']}/replay/?turns={main.end['id']}")
    assert [item.text for item in dialog.select("ol li")] == ["Two"]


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


def test_a_side_question_is_no_version_of_a_continuation(api, fake, tab, main):
    fake.script(Reply("Answer in", finish="length"))
    _, cut = api.send(main.id, main.end, "Three")
    ask(api, cut)
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    assert not tab.open(rest["url"]).page.select(".pager")


def test_an_edit_of_a_continued_reply_keeps_the_model_that_ended_it(api, fake, tab, main):
    fake.script(Reply("Answer in", finish="length"))
    _, cut = api.send(main.id, main.end, "Three")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue", model=MODELS[1])["replies"]
    tab.open(rest["url"]).post(f"/turns/{rest['id']}/edit/", text="Mine")
    assert tab.page.select_one("#composer-model [selected]")["value"] == MODELS[1]


def test_going_on_with_a_fork_leaves_the_marks(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    tab.open(columns(main, main.end, fork)).post(f"/turns/{fork['id']}/go-on/")
    assert marked(api, main) == main.end["id"]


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


def test_the_marks_pass_to_an_edit_of_the_last_note(api, main):
    _, other = api.send(main.id, None, "Other")
    note = api.ok("POST", f"/turns/{main.end['id']}/bring-back", sources=[other["id"]], text="Noted")
    [edited] = api.edit(note, "Noted again")
    assert marked(api, main) == edited["id"]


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


def test_a_split_off_keeps_its_side_question_apart(api, main):
    _, aside = ask(api, main.end)
    copy = api.ok("POST", f"/turns/{aside['id']}/split")
    assert_sound(copy["id"])
    assert api.ok("GET", f"/conversations/{copy['id']}")["branch_count"] == 2


def test_a_replay_from_a_continued_reply_asks_for_all_of_it_afresh(api, fake, tab, main):
    fake.script(Reply("Half", finish="length"))
    _, cut = api.send(main.id, main.end, "Three")
    [rest] = api.ok("POST", f"/turns/{cut['id']}/continue")["replies"]
    tab.submit(tab.open(rest["url"]).dialog(f"/turns/{rest['id']}/replay-from/"))
    assert api.finished({"id": tab.ends[0]})["parent"] == cut["parent"]


def test_a_replay_leaves_out_a_prompt_that_its_branch_went_on_without(api, fake, main):
    fake.script(Reply("No", finish="content_filter"))
    _, blocked = api.send(main.id, main.end, "Blocked")
    _, end = api.send(main.id, blocked, "Four")
    sent = fake.requests[-1].messages
    copies = api.ok("POST", f"/turns/{end['id']}/replay", onto=None)["turns"]
    assert fake.requests[-1].messages == sent
    assert [turn["text"] for turn in copies if turn["left_out"]] == ["Blocked"]


def test_the_api_names_the_branch_that_ends_at_its_turn(api, main):
    labels = api.ok("PUT", f"/turns/{main.turns[1]['id']}/name", name="trunk")
    assert (
        api.ok("GET", f"/conversations/{main.id}/thread?through={main.turns[1]['id']}")["turns"] == main.turns
    )
    assert labels == {
        "names": {main.end["id"]: "plan", main.turns[1]["id"]: "trunk"},
        "main_line": main.end["id"],
    }


def test_back_to_a_passage_returns_to_the_branch_that_was_left(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    for left in (main.end, fork):
        tab.open(left["url"]).post(f"/turns/{main.turns[1]['id']}/ask/", quote="Answer", text="Why?")
        api.finished({"id": tab.ends[0]})
        tab.open(tab.page.find("a", string="Back to this passage")["href"])
        assert (tab.ends, tab.place["data-focus"]) == (ids(left), main.turns[1]["id"])


def test_bring_back_takes_the_whole_branch_of_a_chosen_row(api, tab, main):
    question, aside = ask(api, main.turns[1])
    dialog = tab.dialog(f"/turns/{main.end['id']}/bring-back/?turns={question['id']}")
    assert hidden_fields(dialog)["turns"] == aside["id"]


def test_a_notes_draft_belongs_to_its_sources(api, tab, main):
    sources = [api.send(main.id, None, text)[1] for text in "AB"]
    dialogs = [tab.dialog(f"/turns/{main.end['id']}/bring-back/?turns={each['id']}") for each in sources]
    assert len({dialog.form["data-draft"] for dialog in dialogs}) == 2


def test_a_replay_in_a_column_has_that_columns_prompts(api, tab, main):
    prompt, reply = api.edit(main.turns[0], "Uno")
    _, shown = api.send(main.id, reply, "Shown")
    api.send(main.id, reply, "Opened last")
    tab.open(columns(main, main.end, shown))
    assert [item.text for item in tab.dialog(f"/turns/{prompt['id']}/replay-from/").select("ol li")] == [
        "Shown"
    ]
    assert hidden_fields(tab.dialog(f"/turns/{prompt['id']}/edit/"))["turns"] == shown["id"]


@pytest.mark.parametrize("verb", ["ask", "edit"])
def test_a_new_branch_joins_the_columns(api, tab, main, verb):
    prompt, fork = api.edit(main.turns[2], "Dos")
    turn = fork if verb == "ask" else prompt
    tab.open(columns(main, main.end, fork)).post(f"/turns/{turn['id']}/{verb}/", quote="Answer", text="Why?")
    assert (tab.ends[:2], len(tab.ends)) == (ids(main.end, fork), 3)
    api.finished({"id": tab.ends[2]})


def test_a_column_that_loses_its_last_exchange_stays(api, tab, main):
    _, fork = api.edit(main.turns[2], "Dos")
    prompt, end = api.send(main.id, fork, "Tres")
    tab.open(columns(main, main.end, end))
    tab.submit(tab.dialog(f"{main.url}prune/?turns={prompt['id']}"))
    assert tab.ends == ids(main.end, fork)


@pytest.mark.parametrize("how", ["regenerate", "replay"])
def test_a_fact_on_a_reply_is_still_sent_below_what_replaces_it(api, fake, main, how):
    api.ok("PUT", f"/turns/{main.end['id']}/fact", text="Hazel is a tree")
    if how == "regenerate":
        new = api.regenerate(main.end)
    else:
        new = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None)["turns"][-1]
    api.send(main.id, new, "Three")
    assert "Hazel is a tree" in str(fake.requests[-1].body)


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


def test_dialogs_act_on_the_end_that_their_branch_has_when_they_are_sent(api, tab, main):
    _, other = api.send(main.id, None, "Other")
    at = f"/turns/{main.end['id']}"
    tab.open(main.end["url"])
    name, note = tab.dialog(f"{at}/name/"), tab.dialog(f"{at}/bring-back/?turns={other['id']}")
    keep = tab.dialog(f"{main.url}prune/?keep={main.end['id']}")
    prompt, grown = api.send(main.id, main.end, "Three")
    tab.submit(note, text="Noted")
    [note_id] = tab.ends
    tab.submit(name, name="renamed")
    tab.submit(keep)
    kept = api.ok("GET", f"/conversations/{main.id}")
    assert ids(*kept["turns"]) == [*ids(*main.turns, prompt, grown), note_id]
    assert (kept["turns"][-1]["parent"], kept["labels"]["names"]) == (grown["id"], {note_id: "renamed"})


def test_a_name_dialog_that_is_saved_unchanged_undoes_no_renaming(api, tab, main):
    dialog = tab.dialog(f"/turns/{main.end['id']}/name/")
    labels = api.ok("PUT", f"/turns/{main.end['id']}/name", name="newer")
    tab.submit(dialog, name="plan")
    assert api.ok("GET", f"/conversations/{main.id}")["labels"] == labels


def test_a_page_that_was_made_for_someone_else_is_told_to_load_again(tab, user, stranger):
    asked = [
        tab.http.get("/sidebar/?size=1", headers={"HX-Request": "true", "Coppice-User": str(person.pk)})
        for person in (user, stranger)
    ]
    assert [answer.status_code for answer in asked] == [200, 401]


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


def test_a_tab_follows_its_own_branch_whatever_was_opened_last(api, tab, main):
    _, grown = api.send(main.id, main.end, "Three")
    api.send(main.id, main.end, "A fork")
    assert tab.open(f"{main.end['url']}?follow=1").ends == ids(grown)


def test_regenerating_a_running_reply_stops_it(api, fake, tab, main):
    fake.script(Reply("a b", pause_after=1))
    _, running = api.send(main.id, main.end, "Three", wait=False)
    eventually(lambda: fake.requests[-1].last_user_text == "Three")
    tab.open(running["url"]).post(f"/turns/{running['id']}/regenerate/")
    assert [api.finished(each)["status"] for each in (running, {"id": tab.ends[0]})] == [
        "stopped",
        "complete",
    ]


def test_the_picker_shows_the_model_that_retry_would_call(api, fake, tab, main):
    fake.script(Reply(status=401))
    _, failed = api.send(main.id, main.end, "Three", model=MODELS[1])
    assert tab.open(failed["url"]).page.select_one("#composer-model [selected]")["value"] == MODELS[1]


def test_a_replay_that_is_resumed_from_elsewhere_keeps_to_the_model_that_mended_it(api, fake, tab, main):
    fake.script(Reply(status=401))
    replay = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None, model=MODELS[0])
    api.ok("POST", f"/turns/{replay['id']}/regenerate", model=MODELS[1])
    tab.open(main.end["url"]).post(f"/replays/{replay['id']}/resume/")
    eventually(lambda: api.ok("GET", f"/replays/{replay['id']}")["status"] == "done")
    assert api.ok("GET", f"/replays/{replay['id']}")["turns"][-1]["model"] == MODELS[1]


def test_a_halted_replay_goes_on_from_the_edit_of_its_prompt(api, fake, main):
    fake.script(Reply("No", finish="content_filter"))
    replay = api.ok("POST", f"/turns/{main.end['id']}/replay", onto=None)
    api.edit(replay["turns"][0], "Uno")
    assert api.ok("POST", f"/replays/{replay['id']}/resume")["status"] == "done"
    assert [text for _, text in fake.requests[-1].messages] == ["Uno", "Answer to: Uno", "Two"]
