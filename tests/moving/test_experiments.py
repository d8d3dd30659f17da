"""Experiments in an export, and when their turns are erased or redacted."""

import csv
import json

import pytest

from conversations.models import Experiment, Turn
from tests.fake_provider import Reply
from tests.review.pages import LIST, look_and_confirm, page_of
from tests.support.traces import places_holding

VARIANTS = [{"name": "Plain"}, {"name": "Terse", "setup": {"system_prompt": "Be terse.", "tools": []}}]


def start(api, variants=VARIANTS, **options):
    """Two rows, below an exchange that all columns share."""
    conversation, turns = api.chat("Shared", "One", "Two")
    body = {"variants": variants, "from": turns[2]["id"], **options}
    return conversation, turns, api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", **body)


def only_one(api, conversation):
    [listed] = api.ok("GET", f"/conversations/{conversation}/experiments")["items"]
    return api.ok("GET", f"/experiments/{listed['id']}")


def as_seen(grid):
    """Without the ids, which belong to one database."""
    kept = ("name", "model", "setup", "status", "picks", "usage")
    return (
        [grid[name] for name in ("name", "status", "created_at")],
        [[*map(each.get, kept), [turn["text"] for turn in each["turns"]]] for each in grid["columns"]],
        [[row["prompt"], row["pick"], [cell["status"] for cell in row["cells"]]] for row in grid["rows"]],
    )


@pytest.fixture
def move(bring_in, tmp_path):
    def move(api, user, edit=lambda chat: None):
        export = api.http.get("/export").json()
        edit(export["conversations"][0])
        (file := tmp_path / "export.json").write_text(json.dumps(export))
        return bring_in(user, file)

    return move


def test_it_reopens_with_its_picks_and_grows_with_later_exports(api, other_api, fake, user, stranger, move):
    conversation, _, grid = start(api, name="Tone")
    at = f"/experiments/{grid['id']}"
    api.ok("PUT", f"{at}/picks/1", column=1)
    fake.script(Reply(status=400), Reply(status=400))
    api.ok("POST", f"{at}/messages", text="Three")
    halted, calls = api.ok("POST", f"{at}/messages", text="Not yet sent"), len(fake.requests)
    report = move(api, stranger)
    [copy] = report.new
    assert (as_seen(only_one(other_api, copy)), report.skipped) == (as_seen(halted), [])

    api.ok("POST", f"{at}/resume")
    api.ok("POST", f"{at}/variants", variants=[{"setup": {"temperature": 0}}])
    api.ok("POST", f"{at}/messages", text="Five")
    grown = api.ok("PUT", f"{at}/picks/4", column=2)
    assert len(fake.requests) - calls == 4 + 4 + 3
    for _ in range(2):
        assert move(api, stranger).skipped == []
        assert as_seen(only_one(other_api, copy)) == as_seen(grown)
    assert move(other_api, user).turns == 0
    assert as_seen(only_one(api, conversation)) == as_seen(grown)

    there = f"/experiments/{only_one(other_api, copy)['id']}"
    assert other_api.ok("POST", f"{there}/messages", text="Six, there")["calls_done"] == 18
    assert [request.messages[0] for request in fake.requests[-3:]].count(("system", "Be terse.")) == 1
    api.ok("POST", f"{at}/messages", text="Six, here")
    [skipped] = move(api, stranger).skipped
    assert "It has been given other messages here." in skipped.reason
    other_api.http.delete(there)
    move(api, stranger)
    assert other_api.ok("GET", f"/conversations/{copy}/experiments")["items"] == []


def test_a_column_brings_the_setup_that_it_began_with(api, other_api, fake, stranger, move):
    conversation, turns = api.chat("One", system_prompt="old")
    api.ok("POST", f"/turns/{turns[1]['id']}/experiment", variants=[{}])
    api.ok("PATCH", f"/conversations/{conversation}", system_prompt="new")
    there = only_one(other_api, move(api, stranger).new[0])
    other_api.ok("POST", f"/experiments/{there['id']}/messages", text="Two")
    assert fake.requests[-1].messages[0] == ("system", "old")


def test_a_file_starts_no_call_gives_no_tool_and_names_nobody_elses_turn(
    api, other_api, fake, stranger, move
):
    _, turns, _ = start(api, [{"setup": {"tools": ["calculator"]}}])
    _, (private, _) = api.chat("Not in the file")

    def unfinish(chat):
        [experiment] = chat["experiments"]
        experiment["variants"][0]["cells"].pop()
        experiment["rows"][1]["turns"] = [private["id"]]

    export = api.http.get("/export").json()
    assert export["version"] == 2
    assert api.http.get(f"/turns/{turns[-1]['id']}/export").json()["conversations"][0]["experiments"] == []
    copy = move(api, stranger, unfinish).new[0]
    grid = only_one(other_api, copy)
    assert (grid["status"], grid["columns"][0]["setup"], grid["rows"][1]["prompt"]) == ("stopped", {}, "")
    assert [turn["setup"] for turn in other_api.turns(copy) if turn["setup"]] == []


def test_its_csv_still_has_the_tools_that_each_cell_was_sent(api, other_api, stranger, move):
    _, _, grid = start(api, [{"setup": {"tools": ["calculator"]}}, {}])
    assert [column["name"] for column in grid["columns"]] == ["With calculator", "Unchanged"]
    there = f"/experiments/{only_one(other_api, move(api, stranger).new[0])['id']}"
    other_api.ok("POST", f"{there}/messages", text="Three")
    lines = csv.DictReader(other_api.http.get(f"{there}/csv").text.splitlines())
    assert [line["tools"] for line in lines] == ["calculator", "", "calculator", "", "", ""]


def test_a_damaged_one_is_named_and_its_turns_come_in(api, other_api, stranger, move):
    conversation, _, _ = start(api, name="Tone")

    def damage(chat):
        [good] = chat["experiments"]
        one, two = good["variants"]
        picked = [each | {"cells": [each["cells"][0] | {"is_picked": True}]} for each in (one, two)]
        crossed = one | {"cells": [one["cells"][0], two["cells"][1]]}
        faults = [{"rows": []}, {"base": "gone"}, {"variants": [crossed]}, {"variants": picked}]
        many = [{"id": str(number), "name": "V", "model": "m"} for number in range(17)]
        chat["experiments"] = [
            *(good | fault for fault in faults),
            good,
            good,
            7,
            good | {"id": "x", "variants": many},
        ]

    report = move(api, stranger, damage)
    causes = [
        "rows is not valid",
        "is missing",
        "on one branch",
        "two picks",
        "repeated",
        "7 was",
        "MAX_VARIANTS",
    ]
    assert [cause in each.reason for cause, each in zip(causes, report.skipped, strict=True)] == [True] * 7
    assert report.turns == len(api.turns(conversation))
    assert as_seen(only_one(other_api, report.new[0])) == as_seen(only_one(api, conversation))


def test_it_outlasts_its_source_and_a_column_and_goes_with_its_last_reply(api, other_api, stranger, move):
    conversation, turns, grid = start(api, [{}, {"setup": {"system_prompt": "zq-erased rules"}}])

    def erase(turn):
        api.ok("DELETE", f"/turns/{turn['id']}")
        assert api.http.delete(f"/trash/turns/{turn['id']}").status_code == 204
        return places_holding("zq-erased")

    first, second = (column["turns"][0] for column in grid["columns"])
    erase(turns[2]), erase(first)
    left = only_one(api, conversation)
    assert ([row["prompt"] for row in left["rows"]], left["calls_done"]) == (["One", "Two"], 2)
    assert as_seen(only_one(other_api, move(api, stranger).new[0])) == as_seen(left)
    other_api.http.delete(f"/conversations/{stranger.conversations.get().id}")
    other_api.http.delete("/trash")
    assert erase(second) == []
    assert not Experiment.objects.filter(conversation=conversation).exists()


def test_a_redaction_stops_it_and_takes_its_system_prompt(api, fake, reviewer):
    secret = "zqvariantkey" + "0123456789" * 4
    conversation, turns = api.chat("One", "Two")
    fake.respond = lambda request: Reply("Slow " * 500, delay=0.1)
    body = {"variants": [{"setup": {"system_prompt": secret}}], "wait": False}
    api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", **body)
    assert secret in page_of(reviewer, f"{LIST}{conversation}/").select_one(".review-experiment").text
    look_and_confirm(reviewer, f"{LIST}redact/", secret)
    assert places_holding("zqvariantkey") == []
    grid = only_one(api, conversation)
    assert (grid["status"], grid["columns"][0]["name"]) == ("stopped", "Setup 1")
    assert not Turn.objects.filter(conversation=conversation).unfinished().exists()


def test_one_that_arrives_blind_withholds_its_picks_until_it_is_revealed(api, other_api, stranger, move):
    _, _, grid = start(api)
    api.ok("PUT", f"/experiments/{grid['id']}/picks/0", column=1)
    api.ok("PATCH", f"/experiments/{grid['id']}", blind=True)
    arrived = only_one(other_api, move(api, stranger).new[0])
    assert (arrived["blind"], [row["pick"] for row in arrived["rows"]]) == (True, [None, None])
    revealed = other_api.ok("PATCH", f"/experiments/{arrived['id']}", blind=False)
    assert [row["pick"] for row in revealed["rows"]] == [1, None]
