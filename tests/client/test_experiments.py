"""An experiment from a script."""

import pytest

from coppice import RequestRefused, Variant
from tests.fake_provider import Call, Reply
from tests.support.people import client_for

WARM, TERSE = (Variant(name, setup={"system_prompt": name}) for name in ("Warm", "Terse"))


@pytest.fixture
def thread(client, fake):
    thread = client.new_thread()
    for prompt in ("One", "Two"):
        client.generate(thread, prompt)
    fake.respond = lambda request: Reply(f"{request.messages[0][1]} {request.last_user_text}")
    return thread


def grid(experiment):
    return [[cell.text for cell in row.cells] for row in experiment.rows]


def test_it_grows_is_judged_blind_and_is_opened_again(client, thread, user, server):
    assert client.estimate(thread, [WARM, TERSE], start=thread[2]).calls == 2
    experiment = client.experiment(thread, [WARM], name="Tone")
    assert experiment.estimate([TERSE]).calls == 2
    experiment.add_variants([TERSE]).add_message("Three")
    assert grid(experiment) == [[f"Warm {prompt}", f"Terse {prompt}"] for prompt in ("One", "Two", "Three")]

    experiment.change(blind=True)
    assert (experiment.columns, experiment.rows[0].cells[0].usage) == ((), None)
    for number, row in enumerate(experiment.rows):
        experiment.pick(number, [cell.text[0] for cell in row.cells].index("T"))
    for row, best, cause in ((3, 0, "no row 3"), (0, 2, "no cell 2")):
        with pytest.raises(ValueError, match=cause):
            experiment.pick(row, best)
    experiment.pick(-1, None).change(blind=False)

    [again] = client.experiments(thread.conversation_id)
    assert (again.name, again.status, again.calls_done) == ("Tone", "done", 6)
    assert [(column.name, column.picks) for column in again.columns] == [("Warm", 0), ("Terse", 2)]
    assert b"Terse Three" in again.csv()
    assert client_for(user).get(again.url.removeprefix(server.url)).status_code == 200
    assert client.generate(again.go_on(again.columns[1]), "Four").text == "Terse Four"
    again.delete()
    with pytest.raises(RequestRefused):
        experiment.refresh()


def test_a_column_is_saved_as_a_preset_renamed_and_removed(client, thread, user):
    experiment = client.experiment(thread, [WARM, TERSE])
    warm, terse = experiment.columns
    with pytest.raises(RequestRefused, match="Reveal the variants first"):
        experiment.change(blind=True).save_preset(terse, "Winner")
    preset = user.presets.get(pk=experiment.change(blind=False).save_preset(terse, "Winner"))
    assert (preset.name, preset.model, preset.system_prompt_text) == (
        "Winner",
        terse.model,
        TERSE.setup["system_prompt"],
    )
    assert [each.name for each in experiment.rename(terse, "Short").remove(warm).columns] == ["Short"]


def test_a_failed_cell_is_retried_and_a_stopped_run_resumed(client, fake, thread):
    fake.script(Reply("Half", ending="error_event"))
    experiment = client.experiment(thread, [WARM])
    [failed] = experiment.rows[0].cells
    assert (experiment.status, failed.status, bool(failed.error)) == ("halted", "failed", True)
    fake.script(Reply("Slow one.", pause_after=1))
    assert experiment.retry(failed, wait=False).status == "running"
    assert experiment.stop().status == "stopped"
    assert (experiment.resume().status, grid(experiment)[1]) == ("done", ["Warm Two"])


def test_a_call_that_needs_approval_does_not_hang_the_script(client, fake, mcp, thread):
    fake.respond = lambda request: (
        Reply(request.tool_results[0])
        if request.tool_results
        else Reply(calls=[Call("sums__add", {"a": 1, "b": 3})])
    )
    adding = [Variant(setup={"tools": ["sums__add"]})]
    experiment = client.experiment(thread[:2], adding, blind=True, approve=lambda _: True)
    assert experiment.rows[0].cells[0].status == "approval"
    assert grid(experiment.change(blind=False).wait()) == [["4"]]


def test_variants_are_checked_before_anything_is_added(client, thread):
    for wrong in (WARM, ["openai/model-a"]):
        with pytest.raises(TypeError, match="list of Variant"):
            client.experiment(thread, wrong)
    with pytest.raises(RequestRefused, match="COPPICE_MAX_VARIANTS"):
        client.experiment(thread, [WARM] * 17)
    assert client.experiments(thread.conversation_id) == []
