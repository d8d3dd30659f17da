import json

import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, text_of
from tests.formats.chats.exports import chatgpt, gpt_node
from tests.formats.chats.support import read


def marker(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def page(name, index):
    refs = [{"turn_index": 0, "ref_type": "search", "ref_index": index}]
    return {
        "type": "grouped_webpages",
        "items": [{"title": name, "url": f"https://{name}.example", "refs": refs}],
    }


def reply_to(text, *references):
    node = gpt_node("root", "assistant", text, metadata={"content_references": references})
    [turn] = read([chatgpt({"a": node})]).chat.turns
    return text_of(turn.parts), [notice.rpartition(": ")[2] for notice in turn.notices]


def test_references_that_do_not_repeat_their_markers_are_found_by_key_or_by_order():
    cites = [marker("cite", f"turn0search{index}") for index in range(3)]
    text = f"One. {cites[0]} Two.{cites[1]} Three.{cites[2]} {marker('url', 'Site', 'turn0search9')}"
    site = {"type": "url", "alt": "[Site](https://site.example)"}
    assert reply_to(text, page("c", 2), site, page("a", 0)) == (
        "One. ([a](https://a.example)) Two. Three. ([c](https://c.example)) [Site](https://site.example)",
        ["1 citation."],
    )


@pytest.mark.parametrize(
    ("written", "shown", "lost"),
    [
        (':::writing{id="1" subject="Hi"}\nDear all\n:::\nOK?', "**Subject:** Hi\n\nDear all\n\nOK?", []),
        (':::contextList\n【{"image_fetch": "oak"}】\n**Oak**\n:::', "**Oak**", ["1 picture."]),
        ("So.&#8203;:contentReference[oaicite:0]{index=0}", "So.", ["1 citation."]),
        ("A" + marker("genui", '{"math_block_widget": {"content": "x^2"}}'), "A\n\n$$\nx^2\n$$\n\n", []),
        ("A" + marker("genui", '{"clock": {}}'), "A", ["1 widget."]),
        ("```\n:::writing\nHi\n:::\n```", "```\n:::writing\nHi\n:::\n```", []),
        (":::note\nHi\n:::", ":::note\nHi\n:::", []),
    ],
)
def test_markup_reads_as_in_the_app_and_what_is_lost_is_named(written, shown, lost):
    assert reply_to(written) == (shown, lost)


def test_the_messages_and_thoughts_of_one_reply_are_paragraphs():
    thoughts = {"content_type": "thoughts", "thoughts": [{"content": "One."}, {"content": "Two."}]}
    mapping = {
        "t": gpt_node("root", "assistant", thoughts),
        "p": gpt_node("t", "assistant", "Here.", end_turn=False),
        "a": gpt_node("p", "assistant", "```\n2*3*4\n```", end_turn=True),
    }
    [turn] = read([chatgpt(mapping)]).chat.turns
    assert turn.parts == [Reasoning(text="One.\n\nTwo."), Text(text="Here.\n\n```\n2*3*4\n```")]


def test_custom_instructions_old_and_new_are_the_system_prompt():
    wrapped = {
        "content_type": "user_editable_context",
        "user_profile": "The user provided the following about themselves:\n```I keep bees.```",
        "user_instructions": "The user provided the additional info:\n```Be brief.```",
    }
    typed = {
        "user_context_message_data": {
            "about_user_message": "I keep bees.",
            "about_model_message": "Be brief.",
        }
    }
    for node in gpt_node("root", "user", wrapped), gpt_node("root", "system", "", metadata=typed):
        chat = read([chatgpt({"me": node, "q": gpt_node("me", "user", "Tea?")})]).chat
        assert (chat.system_prompt, len(chat.turns)) == ("About the user:\nI keep bees.\n\nBe brief.", 1)


def with_canvas(**updates):
    def call(key, parent, name, arguments):
        return {
            f"{key}-asked": gpt_node(parent, "user", key),
            f"{key}-call": gpt_node(f"{key}-asked", "assistant", json.dumps(arguments), recipient=name),
            key: gpt_node(f"{key}-call", "tool", "Done", name=name),
        }

    made = {"name": "sum", "type": "code/python", "content": "a = 1\nb = 1"}
    mapping = call("made", "root", "canmore.create_textdoc", made)
    for key, update in updates.items():
        mapping |= call(key, "made", "canmore.update_textdoc", {"updates": [update]})
    return {turn.id: turn for turn in read([chatgpt(mapping)]).chat.turns}


def test_a_canvas_is_shown_as_each_branch_left_it():
    turns = with_canvas(
        first={"pattern": "(a) = 1", "replacement": r"\1 = '\n'"},
        every={"pattern": "1", "replacement": "2", "multiple": True},
        whole={"pattern": ".*", "replacement": "pass", "multiple": True},
    )
    codes = {"made": "a = 1\nb = 1", "first": "a = '\\n'\nb = 1", "every": "a = 2\nb = 2", "whole": "pass"}
    for key, code in codes.items():
        assert turns[key].parts == [Text(text=f"**sum**\n\n```python\n{code}\n```")]


@pytest.mark.parametrize("pattern", ["absent", "(", "((a{9999}){9999}){9999}"])
def test_an_update_that_cannot_be_applied_stays_a_call_and_says_so(pattern):
    turn = with_canvas(odd={"pattern": pattern, "replacement": "kept"})["odd"]
    assert isinstance(turn.parts[0], ToolCall)
    assert ("kept" in turn.parts[0].arguments, "could not be applied" in turn.notices[0]) == (True, True)
