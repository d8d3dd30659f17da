"""Trees are grown at random through the API, exported, and imported by someone else."""

import json
import random

import jsonschema
import pytest

from conversations.formats.chats import native
from conversations.models import Conversation, Turn
from tests.fake_provider import Call, Reply
from tests.formats.samples import pdf, png
from tests.support.environment import PROJECT_DIR
from tests.support.models import MODELS
from tests.support.people import new_user

SCHEMA = PROJECT_DIR / "docs" / "export.schema.json"
WORDS = ["plain", "<b>&amp;</b>", "日本語", "🌳", "a\r\nb", "```", '"quoted"', "\\", "  spaced  ", "\u2028"]
# Every tree gets each of these, so that no comparison is of two empty things.
OPERATIONS = ["edit", "ask", "name", "fact"] * 2 + ["pin", "star", "rate", "main", "setup", "note"]
# What belongs to one database. Every other column must come back as it was.
LOCAL_TO_A_TURN = {"id", "conversation", "sequence", "revision", "import_key", "copied_from"}
LOCAL_TO_A_TURN |= {"fact", "setup_change"}
LOCAL_TO_A_CONVERSATION = {
    *("id", "owner", "system_prompt", "stored_options", "title_source"),
    *("revision", "reshaped_revision", "import_key", "stored_at"),
}


def grow(api, fake, seed):
    chance = random.Random(seed)

    def words():
        return " ".join(["Say", *chance.choices(WORDS, k=3), str(chance.random())])

    def respond(request):
        if request.tools and not request.tool_results and chance.random() < 0.4:
            return Reply(reasoning=words(), calls=[Call("calculator", {"expression": "2+2"})])
        finish = chance.choice(["stop"] * 5 + ["content_filter"]) if request.tools else "stop"
        return Reply([words()], reasoning=words(), finish=finish)

    fake.respond = respond
    conversation, _ = api.chat(
        words(), system_prompt=words(), tools=["calculator"], reasoning_effort="low", title=words()
    )
    picture, paper, text = ("tree.png", png()), ("paper.pdf", pdf("A page")), ("é.txt", b"Hi")
    attachments = chance.sample([[], [], [text], [picture], [text, picture], [paper, text]], 6)
    for step, operation in enumerate(chance.sample(OPERATIONS, len(OPERATIONS))):
        turns = api.turns(conversation)
        turn, model = chance.choice(turns), chance.choice(MODELS)
        files = [api.upload(*file) for file in attachments.pop()] if attachments else []
        setups = [{}, {"system_prompt": words()}, {"max_tokens": 900, "reset": ["system_prompt"]}]
        _, reply = api.send(conversation, turn, words(), model=model, parts=files, setup=setups[step % 3])
        path, whole = f"/turns/{turn['id']}", f"/conversations/{conversation}"
        method, route, body = {
            "edit": ("POST", f"{path}/edit", {"text": words()}),
            "ask": ("POST", f"{path}/ask", {"quote": "Say", "text": words()}),
            "pin": ("POST", f"{path}/pin", {}),
            "star": ("POST", f"{path}/star", {}),
            "rate": ("PUT", f"/turns/{reply['id']}/rating", {"rating": "good"}),
            "name": ("PUT", f"{path}/name", {"name": f"name {step}"}),
            "fact": ("PUT", f"{path}/fact", {"text": words()}),
            "main": ("PUT", f"{whole}/main-line", {"turn": turn["id"]}),
            "setup": ("PATCH", whole, {"system_prompt": words(), "pinned": True}),
            "note": (
                "POST",
                f"/turns/{turns[1]['id']}/bring-back",
                {"sources": [reply["id"]], "text": words()},
            ),
        }[operation]
        api.ok(method, route, **body)
    api.ok("PATCH", f"/conversations/{conversation}", context_budget=1500)
    turn = None
    for _ in range(5):
        turn = api.send(conversation, turn, words() + " filler" * 350)[-1]
    summary = chance.choice(api.ok("GET", f"/conversations/{conversation}/summaries"))
    api.ok("PUT", f"/turns/{summary['turn_id']}/summary", text=words())
    return conversation


def stored(conversation_id):
    """Ids are replaced by sequence numbers."""
    conversation = Conversation.objects.get(pk=conversation_id)
    turns = list(conversation.turns.order_by("sequence"))
    numbers = {turn.id: turn.sequence for turn in turns}

    def columns(row, local):
        values = {f.name: getattr(row, f.attname) for f in row._meta.concrete_fields if f.name not in local}
        return {
            name: numbers.get(v, v) if name in ("parent", "turn") or "_id" in name else v
            for name, v in values.items()
        }

    return {
        "conversation": columns(conversation, LOCAL_TO_A_CONVERSATION),
        "setup": (conversation.system_prompt_text, conversation.options.model_dump(exclude={"tools"})),
        "labels": [columns(label, {"id", "conversation"}) for label in conversation.labels.all()],
        "turns": [columns(turn, LOCAL_TO_A_TURN) for turn in turns],
        "changes": [turn.change for turn in turns],
        "facts": [turn.fact and turn.fact.text for turn in turns],
        "sources": [[(numbers[s.turn_id], s.turn_count) for s in turn.sources.all()] for turn in turns],
        "summaries": [
            list(turn.summaries.order_by("pk").values("text", "left_out", "written_by_user"))
            for turn in turns
        ],
    }


def requests_of(api, conversation):
    turns = api.turns(conversation)
    answers = [api.http.get(f"/turns/{turn['id']}/request") for turn in turns]
    assert [answer.status_code for answer in answers] == [200 if turn["cycles"] else 404 for turn in turns]
    return [answer.json() for answer in answers]


def paths_of(conversations):
    paths = {None: ()}
    for turn in Turn.objects.filter(conversation__in=conversations).order_by("depth"):
        paths[turn.id] = (*paths[turn.parent_id], turn.text)
    return sorted(paths.values())


@pytest.mark.parametrize("seed", range(4))
def test_our_format_loses_nothing(api, other_api, fake, user, stranger, bring_in, tmp_path, seed):
    conversation, file = grow(api, fake, seed), tmp_path / "export.json"
    file.write_bytes(api.http.get("/export").content)
    jsonschema.validate(json.loads(file.read_bytes()), json.loads(SCHEMA.read_text()))
    assert fake.key not in file.read_text()
    report = bring_in(stranger, file)
    assert report.skipped + report.remarks == []
    [copy] = report.new
    restored = stored(copy)
    for name, original in stored(conversation).items():
        assert any(original), name
        assert restored[name] == original, name
    assert requests_of(other_api, copy) == requests_of(api, conversation)
    assert other_api.ok("GET", f"/conversations/{copy}")["tools"] == []
    assert bring_in(user, file).turns == 0
    file.write_bytes(other_api.http.get("/export").content)
    assert bring_in(user, file).turns == 0


def test_other_formats_keep_the_tree_and_its_text(api, fake, bring_in, tmp_path):
    conversation, file = grow(api, fake, "others"), tmp_path / "export"
    for name in ("upp", "xs", "openwebui"):
        file.write_bytes(api.http.get(f"/conversations/{conversation}/export?format={name}").content)
        report = bring_in(new_user(), file)
        assert (len(report.new), report.skipped + report.remarks) == (1, []), name
        assert paths_of(report.new) == paths_of([conversation]), name


def test_the_published_schema_is_the_current_one():
    assert SCHEMA.read_text() == native.json_schema()


def test_a_conversation_and_its_restored_backup_stay_two(api, user, stranger, bring_in, tmp_path):
    (original, turns), file = api.chat("One", title="Original"), tmp_path / "export.json"
    file.write_bytes(api.http.get("/export").content)
    api.http.delete(f"/conversations/{original}")
    [backup] = bring_in(user, file).new
    api.ok("POST", f"/conversations/{original}/restore")
    api.ok("PATCH", f"/conversations/{backup}", title="Backup")
    api.send(original, turns[-1], "Two")
    file.write_bytes(api.http.get("/export").content)
    bring_in(stranger, file)
    assert sorted(stranger.conversations.values_list("title", "turn_count")) == [
        ("Backup", 2),
        ("Original", 4),
    ]
    assert bring_in(user, file).turns == 0
