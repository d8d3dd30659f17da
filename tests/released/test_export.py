"""A release's `coppice` export comes into a new install as the conversations that it was made from."""

import json
import re
from shlex import quote
from types import SimpleNamespace

import pytest

from tests.released import installs
from tests.released.comparing import differences
from tests.released.stored import changed_answers, changed_files, is_request, trees_in
from tests.support.api import Api
from tests.support.server import Server

# As import-export.md has it: a copy forgets its original, tools start off, and usage stays in the old ledger.
# A reply that was waiting is stopped.
NOT_EXPORTED = ("copied_from", "origin", "tools", "branch_count")
STOPPED = {"status": "stopped", "calls_to_approve": [], "calls_to_run": []}


def as_from_a_later_version(release, path):
    """One conversation, whose first reply names a way of building histories that nobody has written."""
    export = release.load("export.json")
    [chat] = (each for each in export["conversations"] if each["title"] == "Shared")
    chat["turns"][1]["request"]["history_version"] = 999
    path.write_text(json.dumps(export | {"conversations": [chat]}))
    return path


@pytest.fixture(scope="module")
def imported(release, tmp_path_factory):
    environment = installs.environment_for(tmp_path_factory.mktemp("data"))
    later = as_from_a_later_version(release, tmp_path_factory.mktemp("later") / "export.json")
    commands = ["createuser owner", "token owner", "import_chats --user owner --json export.json"]
    commands += ["createuser member", "token member", f"import_chats --user member {quote(str(later))}"]
    ran = installs.run_commands(environment, release.folder, dict.fromkeys(commands, ""))
    assert [each["stderr"] for each in ran.values() if each["status"]] == []
    report = json.loads(ran[commands[2]]["stdout"])
    with Server(environment) as server:
        api = Api(server.url, ran[commands[1]]["stdout"].strip())
        trees = [api.ok("GET", f"/conversations/{each}") for each in report["conversations"]]
        member = Api(server.url, ran["token member"]["stdout"].strip())
        yield SimpleNamespace(api=api, member=member, report=report, trees=trees)
    assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def recorded(release, imported):
    """What the release showed, with the ids that the import has given."""
    answers, ids = release.answers["accounts"]["owner"], {}
    new_trees = {(tree["title"], tree["created_at"]): tree for tree in imported.trees}
    for old in trees_in(answers):
        new = new_trees[old["title"], old["created_at"]]
        pairs = [(old, new), *zip(old["turns"], new["turns"], strict=True)]
        ids |= {was["id"]: now["id"] for was, now in pairs}
    text = re.sub(r"[0-9a-f-]{36}", lambda found: ids.get(found[0], found[0]), json.dumps(answers))
    return json.loads(text)


def test_the_report_counts_every_turn_and_skips_nothing(release, imported):
    trees = trees_in(release.answers["accounts"]["owner"])
    counts = len(imported.report["conversations"]), imported.report["turns"], imported.report["skipped"]
    assert counts == (len(trees), sum(len(tree["turns"]) for tree in trees), [])


def test_every_turn_mark_and_setting_is_as_it_was(imported, recorded):
    new_trees = {tree["id"]: tree for tree in imported.trees}
    for old in trees_in(recorded):
        new = new_trees[old["id"]]
        turns = [turn | STOPPED if turn["status"] == "waiting" else turn for turn in old["turns"]]
        expected = {name: value for name, value in old.items() if name != "usage"} | {"turns": turns}
        assert list(differences(expected, new, lambda field, _: field in NOT_EXPORTED, old["title"])) == []


def test_summaries_and_the_open_branch_are_as_they_were(imported, recorded):
    summaries = {path: answer for path, answer in recorded.items() if path.endswith("/summaries")}
    assert list(changed_answers(imported.api, summaries)) == []
    for path, thread in recorded.items():
        if path.endswith("/thread"):
            assert imported.api.ok("GET", path)["turns"][-1]["id"] == thread["turns"][-1]["id"]


def test_what_each_reply_was_sent_is_the_same(imported, recorded):
    requests = {path: sent for path, sent in recorded.items() if is_request(path)}
    assert list(changed_answers(imported.api, requests)) == []


def test_every_file_has_its_bytes(imported, recorded):
    assert list(changed_files(imported.api, trees_in(recorded))) == []


def test_an_unknown_history_version_gives_an_error_and_spoils_nothing_else(imported):
    api = imported.member
    [conversation] = api.ok("GET", "/conversations")["items"]
    _, later, *_, known = api.turns(conversation["id"])
    refusal = api.http.get(f"/turns/{later['id']}/request")
    assert refusal.status_code == 409
    assert "a later version of Coppice (history version 999)" in refusal.json()["detail"]
    assert {"role": "assistant", "content": later["text"]} in api.request_of(known)["messages"]
