"""Setups that come from other apps' files, or go into them."""

import json
from io import BytesIO

import pytest

from conversations.core.options import Options
from conversations.core.parts import Text
from conversations.core.setup_change import Change
from conversations.formats.chats import native
from conversations.formats.chats.chat import Chat, ChatTurn
from conversations.formats.chats.writers import openai, openwebui, upp, xs
from tests.formats.chats.support import Files, outline, read, read_files
from tests.formats.chats.test_lmstudio import lmstudio, prompt, reply, step, texts


def changes_in(chat):
    return {turn.parts[0].text: turn.setup.as_json() for turn in chat.turns if turn.setup}


def forked():
    """It opens on the branch that has its own setup."""

    def turn(text, parent, role="assistant", **fields):
        return ChatTurn(id=text, parent=parent, role=role, parts=[Text(text=text)], **fields)

    own = Change(system_prompt="Rhyme.", temperature=None, max_tokens=50)
    turns = [
        turn("Tree?", None, "user"),
        turn("Oak.", "Tree?"),
        turn("Ash.", "Tree?", setup=own, instruction="Shorter"),
        turn("Why?", "Ash.", "user", is_carried=True),
    ]
    options = Options(temperature=0.5)
    return Chat(id="c", system_prompt="Be brief.", options=options, turns=turns, selected="Why?")


def written(writer, chat):
    writer.write([chat], Files(), out := BytesIO())
    return out.getvalue()


def test_a_system_message_at_the_top_of_one_branch_is_that_branchs_prompt():
    tree = [
        ("a", None, "system", "Be brief."),
        ("b", "a", "user", "Tree?"),
        ("c", None, "system", "Rhyme."),
        ("d", "c", "user", "Bush?"),
        ("e", "d", "system", "Now French."),
        ("f", None, "system", "Never used."),
        ("g", None, "user", "Plain?"),
    ]
    messages = {key: {"parentId": parent, "role": role, "content": text} for key, parent, role, text in tree}
    chat = read({"history": {"messages": messages, "currentId": "b"}}).chat
    assert outline(chat) == ["Tree?*", "Bush?", " Now French.", "Never used.", "Plain?"]
    assert changes_in(chat) == {"Tree?": {"system_prompt": "Be brief."}, "Bush?": {"system_prompt": "Rhyme."}}
    assert chat.system_prompt == ""


def test_lm_studios_replies_keep_the_settings_that_differ_from_the_last_ones():
    def config(**settings):
        return {"fields": [{"key": f"llm.prediction.{key}", "value": each} for key, each in settings.items()]}

    def version(text, **settings):
        return [step(texts(text), genInfo={"predictionConfig": config(**settings)})]

    limit = {"checked": True, "value": 9}
    takes = version("Oak.", temperature=0.1), version("Ash.", temperature=7, maxPredictedTokens=limit)
    messages = prompt("Tree?"), reply(*takes), prompt("Why?"), reply(version("Strong.", temperature=0.8))
    chat = read(lmstudio(*messages, perChatPredictionConfig=config(temperature=0.3))).chat
    assert chat.options.temperature == 0.3
    assert changes_in(chat) == {
        "Oak.": {"temperature": 0.1},
        "Ash.": {"max_tokens": 9},
        "Strong.": {"reset": ["temperature"]},
    }


def test_openais_lines_each_have_their_own_branchs_prompt():
    lines = written(openai, forked()).splitlines()
    assert [json.loads(line)["messages"][0]["content"] for line in lines] == ["Be brief.", "Rhyme."]


def test_open_webui_gets_the_open_branchs_setup_and_the_chats_own_comes_back():
    [record] = json.loads(written(openwebui, forked()))
    assert record["chat"]["params"] == {"system": "Rhyme.", "max_tokens": 50}
    assert read([record]).chat.setup == forked().setup
    record["chat"]["params"]["system"] = "Changed there."
    assert read([record]).chat.system_prompt == "Changed there."


@pytest.mark.parametrize("writer", [native, upp, openwebui, xs])
def test_setups_instructions_and_carried_turns_come_back(writer):
    files = dict(xs.pieces([forked()], Files())) if writer is xs else {"f": written(writer, forked())}
    chat = read_files(files).chat
    assert chat.system_prompt == "Be brief."
    assert {turn.id: (turn.setup, turn.instruction, turn.is_carried) for turn in chat.turns} == {
        turn.id: (turn.setup, turn.instruction, turn.is_carried) for turn in forked().turns
    }


def test_an_export_is_of_version_2_only_if_a_reader_of_1_would_lose_something():
    plain = forked().model_copy(update={"turns": forked().turns[:2], "selected": None})
    assert [json.loads(written(native, chat))["version"] for chat in (plain, forked())] == [1, 2]


def test_a_damaged_value_is_named_and_takes_nothing_else_with_it():
    export = json.loads(written(native, forked()))
    _, oak, ash, why = export["conversations"][0]["turns"]
    oak["setup"], ash["setup"]["temperature"], why["is_carried"] = "hot", 9, "yes"
    chat = read(export).chat
    assert changes_in(chat) == {"Ash.": {"system_prompt": "Rhyme.", "max_tokens": 50}}
    assert chat.findings.left_out == [
        "The turn Oak. came in without its setup, which is not an object.",
        "The turn Ash. came in without its setup.temperature, which is not valid: "
        "Input should be less than or equal to 2.",
        "The turn Why? came in without its is_carried, which has the wrong type.",
    ]
    [record] = json.loads(written(openwebui, forked()))
    record["chat"]["history"]["messages"]["Ash."]["coppice"]["setup"] = "hot"
    assert read([record]).chat.turns[2].instruction == "Shorter"
