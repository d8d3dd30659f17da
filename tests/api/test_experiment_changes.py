"""The conversation changes under an experiment: its setup, and the turns that the rows came from."""

from uuid import UUID, uuid4

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from conversations.actions.tree import experiment_starts
from conversations.core.experiments import NewVariant
from conversations.models import BranchLabel, Turn
from tests.fake_provider import Reply
from tests.review.pages import redact
from tests.support.experiments import TERSE, Trial, script_cells, table_of
from tests.support.jobs import finish_jobs
from tests.support.people import client_for
from tests.support.traces import places_holding


def erase(api, turn_id):
    api.ok("DELETE", f"/turns/{turn_id}")
    assert api.http.delete(f"/trash/turns/{turn_id}").status_code == 204
    finish_jobs()


def test_a_column_keeps_its_setup_in_later_rows_and_on_retry(api, fake):
    conversation, turns = api.chat("One", system_prompt="old")
    script_cells(fake, old_Two=[Reply(status=400)])
    trial = Trial(api, turns[1], [{}, TERSE]).do("POST", "/messages", text="Two")
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="new")
    assert api.regenerate({"id": trial.cells("turn")[1][0]})["text"] == "new Two"
    trial.retry(1, 0).do("POST", "/messages", text="Three").do("POST", "/variants", variants=[{}])
    prompts = ["old", "terse", "new"]
    assert trial.cells() == [[f"{each} {row}" for each in prompts] for row in ("One", "Two", "Three")]
    assert [line["system_prompt"] for line in table_of(trial)] == prompts * 3
    marks = [[bool(Turn.objects.get(pk=key).change) for key in row] for row in trial.cells("turn")]
    assert marks == [[False, True, False], [True, False, False], [False, False, False]]


def test_going_on_keeps_the_headings_setup_and_a_later_row_is_a_named_branch(api, fake):
    script_cells(fake)
    conversation, turns = api.chat("One", system_prompt="old", temperature=0.2, title="Refunds")
    trial = Trial(api, turns[1], [{"name": "Base"}])
    column = f"/variants/{trial.columns('id')[0]}"
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="new", temperature=0.9)
    _, reply = api.send(conversation, api.ok("POST", f"{trial.path}{column}/go-on"), "Aside")
    assert (reply["text"], fake.requests[-1].temperature) == ("old Aside", 0.2)
    trial.do("POST", "/messages", text="Two").do("PATCH", column, name="Kept")
    label = BranchLabel.objects.get(turn=trial.columns("turns")[0][2]["id"])
    assert (trial.cells()[1], label.name) == (["old Two"], "Kept · model-a")
    assert "refunds-1-variant.csv" in api.http.get(f"{trial.path}/csv").headers["Content-Disposition"]


def test_each_line_of_csv_has_the_setup_of_its_own_cell(api, fake):
    conversation, turns = api.chat("One", system_prompt="first")
    _, last = api.send(conversation, turns[1], "Two", setup={"system_prompt": "second"})
    script_cells(fake, first_One=[Reply(status=400)])
    lines = table_of(Trial(api, last, [{}, {}]))
    assert [line["system_prompt"] for line in lines] == ["first", "first", "second", "second"]


def test_an_added_message_outlasts_its_only_copy_and_an_erased_row_is_left_out(api, fake):
    _, turns = api.chat("One")
    script_cells(fake, terse_One=[Reply(status=400)])
    trial = Trial(api, turns[1]).do("POST", "/messages", text="zq-added")
    erase(api, trial.columns("turns")[0][2]["id"])
    assert trial.do("GET").retry(0, 1).cells()[1] == ["", "terse zq-added"]
    trial.do("POST", "/resume")
    for column in trial.columns("turns"):
        erase(api, column[2]["id"])
    assert places_holding("zq-added") == []
    trial.do("POST", "/messages", text="Three").do("POST", "/variants", variants=[{}])
    assert trial.cells() == [
        [f"{each} {row}" for each in ("warm", "terse", "plain")] for row in ("One", "Three")
    ]


def test_a_redacted_turn_takes_the_message_that_is_kept_for_other_columns(api, fake, reviewer):
    _, turns = api.chat("One")
    fake.respond = lambda request: Reply(status=400) if request.model == "model-b" else Reply("Yes.")
    trial = Trial(api, turns[1]).do("POST", "/messages", text="zq-pin 1")
    redact(reviewer, trial.columns("turns")[0][2])
    assert places_holding("zq-pin") == []


def test_a_columns_name_takes_no_word_of_its_system_prompt_into_an_export(api):
    conversation, turns = api.chat("One")
    Trial(api, turns[1], [{}, {"setup": {"system_prompt": "Hide the merger."}}])
    text = api.http.get(f"/conversations/{conversation}/export?format=markdown&replies_only=true").text
    assert ("Setup 2 · model-a" in text, "merger" in text) == (True, False)


def test_a_column_that_has_only_failed_keeps_a_message_unsent_and_cannot_be_gone_on_with(api, fake, user):
    _, turns = api.chat("One")
    fake.respond = lambda request: Reply(status=400)
    trial = Trial(api, turns[1], [{"model": "openai/model-b"}]).do("POST", "/messages", text="A <long> one")
    assert "A &lt;long&gt; one" in client_for(user).get(f"{trial.path}/delete/").text
    refusal = api.http.post(f"{trial.path}/variants/{trial.columns('id')[0]}/go-on")
    assert (refusal.status_code, "no reply to go on from" in refusal.text) == (409, True)


def test_an_erased_branchs_system_prompt_leaves_the_rows(api, fake):
    script_cells(fake)
    prompt, reply = api.send(
        api.create(), None, "One", setup={"system_prompt": "zq-rules", "temperature": 0.3}
    )
    trial = Trial(api, reply)
    erase(api, prompt["id"])
    assert places_holding("zq-rules") == []
    assert trial.do("POST", "/variants", variants=[{}]).cells()[0][2] == "plain One"
    assert fake.requests[-1].temperature == 0.3


def test_the_transaction_that_starts_it_does_not_grow_with_its_variants(api, user):
    _, turns = api.chat("One")

    def reads_of_turns(count):
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            experiment_starts.start(user, UUID(turns[1]["id"]), [NewVariant()] * count, experiment_id=uuid4())
            transaction.set_rollback(True)
        return sum("conversations_turn" in each["sql"] for each in queries)

    assert reads_of_turns(16) == reads_of_turns(1) > 0
