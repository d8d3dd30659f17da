"""The comparisons and excuses that the other tests here rest on."""

from base64 import b64encode
from copy import deepcopy
from io import BytesIO

import pytest
from PIL import Image

from tests.released.breaks import unexcused
from tests.released.comparing import differences, differences_in_a_request
from tests.released.openapi import breaking_changes
from tests.released.release import RELEASES

OLD = RELEASES[0].load("openapi.json")
# These are enough for every rule, and quicker than all.
KEPT = ("/trash", "/search", "/conversations", "/threads", "/turns", "/edit", "/path", "/summary", "/star")
OLD["paths"] = {path: each for path, each in OLD["paths"].items() if path.endswith(KEPT)}
GONE = object()
TEXT, NULL = {"type": "string"}, {"type": "null"}
SEARCH = "paths > /api/v1/search > get"


def changes_after(place, value):
    """A place that is no path starts at a schema."""
    new = deepcopy(OLD)
    *steps, last = (int(step) if step.isdigit() else step for step in place.split(" > "))
    holder = new if steps[0] == "paths" else new["components"]["schemas"]
    for step in steps:
        holder = holder[step]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return list(breaking_changes(OLD, new))


@pytest.mark.parametrize(
    ("place", "value", "finding"),
    [
        ("paths > /api/v1/trash > delete", GONE, "DELETE /trash is gone"),
        (f"{SEARCH} > parameters > 3", GONE, "GET /search query.conversation is gone"),
        (f"{SEARCH} > parameters > 0 > required", True, "GET /search query.limit is now required"),
        (f"{SEARCH} > parameters > 0 > schema > maximum", 10, "query.limit has a stricter maximum"),
        (f"{SEARCH} > responses", {"201": {}}, "GET /search no longer answers 200"),
        (f"{SEARCH} > responses", {"200": {}}, "answer is no longer application/json"),
        ("paths > /api/v1/conversations > post > requestBody > required", True, "body is now required"),
        ("Edit > properties > reply", GONE, "/edit body.reply is gone"),
        ("Edit > required", ["text", "model"], "/edit body.model is now required"),
        ("Edit > properties > wait > default", False, "/edit body.wait no longer defaults to True"),
        ("Edit > properties > model", TEXT, "/edit body.model no longer takes null"),
        ("Edit > properties > text > minLength", 1, "/edit body.text has a stricter minLength"),
        ("Edit > properties > text > pattern", "a", "/edit body.text has a stricter pattern"),
        ("Edit > properties > text > enum", ["a"], "/edit body.text now takes only ['a']"),
        ("NewThread > properties > temperature > anyOf > 0 > type", "integer", "no longer takes number"),
        ("Role > enum", ["user", "assistant"], "/turns body.role has lost 'note'"),
        ("UploadedPart > properties > upload", GONE, "/turns body.parts[].upload is gone"),
        ("Text > additionalProperties", False, "/turns body.parts[] now refuses other fields"),
        ("Usage > properties > cost", GONE, "/path answer.turns[].cycles[].usage.cost is gone"),
        ("SummaryOut > required", ["turn_id"], "/summary answer.text can now be missing"),
        ("TurnOut > properties > text", {"anyOf": [TEXT, NULL]}, "answer.text can now be null"),
        ("TurnOut > properties > model", NULL, "answer.model is now always null"),
        ("TurnOut > properties > id", TEXT, "answer.id is no longer a uuid"),
        ("LabelsOut > properties > names > additionalProperties", {"type": "object"}, "[] can now be object"),
    ],
)
def test_a_break_of_the_api_is_found(place, value, finding):
    assert any(each.endswith(finding) for each in changes_after(place, value))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths > /api/v1/projects", {"get": {"responses": {"200": {}}}}),
        (f"{SEARCH} > parameters > 0 > schema > maximum", 5000),
        ("Edit > properties > setup", {"type": "object"}),
        ("Edit > required", []),
        ("Edit > properties > text", {"anyOf": [TEXT, NULL]}),
        ("Role > enum", ["user", "assistant", "note", "tool"]),
        (
            "TurnOut > properties > takes",
            {"type": "array", "items": {"$ref": "#/components/schemas/TurnOut"}},
        ),
        ("TurnOut > properties > model", TEXT),
    ],
)
def test_an_addition_to_the_api_is_allowed(place, value):
    assert changes_after(place, value) == []


def test_an_answer_may_gain_fields_and_nothing_else():
    old = {"turns": [{"text": "Oak.", "seconds": 1}], "title": "Trees", "tools": []}
    assert list(differences(old, old | {"branches": []})) == []
    new = {"turns": [{"text": "Ash.", "seconds": 2}], "tools": ["calculator"]}
    assert list(differences(old, new, lambda field, _: field == "seconds")) == [
        ".turns[0].text was 'Oak.', and is 'Ash.'",
        ".title is gone",
        ".tools had 0 items, and has 1",
    ]


def test_a_message_that_was_sent_may_not_gain_a_field():
    old = {"messages": [{"role": "user"}], "settings": {}, "tools": []}
    new = old | {"messages": [{"role": "user", "cache_control": {}}], "body": {}}
    assert list(differences_in_a_request(old, new)) == [".messages[0].cache_control is new"]


def test_a_converted_picture_is_compared_by_its_look():
    def jpeg(size=(8, 4), colour="green", **options):
        Image.new("RGB", size, colour).save(file := BytesIO(), "JPEG", **options)
        return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"

    others = jpeg(optimize=True), jpeg(size=(4, 8)), jpeg(colour="olive")
    assert jpeg() not in others
    assert [len(list(differences(jpeg(), other))) for other in others] == [0, 1, 1]


CHANGELOG = (
    "## 0.2.0\n\n- `/keys/` is quicker.\n\n### Upgrade steps\n\n- `keep` is gone.\n\n## 0.1.0\n\n`stop`\n"
)


def test_a_named_break_excuses_its_own_findings_alone():
    findings = ["POST /turns/{turn_id}/keep is gone", "POST /turns/{turn_id}/stop is gone"]
    assert unexcused(findings, {"keep": ["POST /turns/{turn_id}/keep *"]}, CHANGELOG) == findings[1:]


@pytest.mark.parametrize("name", ["split", "/keys/", "stop"])
def test_an_excuse_that_no_upgrade_step_names_fails_and_excuses_nothing(name):
    complaint = f"No upgrade step in CHANGELOG.md names `{name}`"
    assert unexcused([], {name: ["*"]}, CHANGELOG) == [complaint]
    assert unexcused(["It is gone"], {name: ["*"]}, CHANGELOG) == [complaint, "It is gone"]
