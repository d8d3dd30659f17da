import random
import re

import pytest

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import PartGrew, WasReasoning
from conversations.core.parts import Reasoning, Text
from conversations.core.transcript import pieces_of
from conversations.generation.output import Output
from conversations.providers.think_tags import ThinkSplitter, split_thinking
from tests.providers.calls import failure_of


def split(chunks, cut_text="", has_thought=True):
    cut_reply = [*[Reasoning(text="Hm.")] * has_thought, Text(text=cut_text)] if cut_text else []
    splitter, output = ThinkSplitter(cut_reply), Output()
    for event in [event for chunk in chunks for event in splitter.feed(chunk)] + splitter.flush():
        assert event == WasReasoning() or event.text
        output.add(event)
    assert output.transcript.pieces == pieces_of(output.parts)
    said = dict(output.transcript.pieces)
    return said.get("reasoning", ""), said.get("text", "")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\n<think>\nHm.</think>\n\nYes.", ("Hm.", "Yes.")),
        ("<think></think>Yes.", ("", "Yes.")),
        ("<think>Cut short </thi", ("Cut short </thi", "")),
        ("Write <think>so</think>.", ("", "Write <think>so</think>.")),
        ("  <thinker>", ("", "  <thinker>")),
        ("<thi", ("", "<thi")),
        ("[THINK]Hm [a].[/THINK]Yes.", ("Hm [a].", "Yes.")),
        ("<thought>\nHm.\n</thought>\n\nYes.", ("Hm.\n", "Yes.")),
        ("thoughts</think>answer", ("thoughts", "answer")),
        ('They said "hi".\n</think>\n\n**Hello**', ('They said "hi".\n', "**Hello**")),
        ("Try:\n```\na < b\n```\n</think>Use `</think>`.", ("Try:\n```\na < b\n```\n", "Use `</think>`.")),
        ("I need a tool.</think>", ("I need a tool.", "")),
        ("</think>\n\nYes.", ("", "Yes.")),
    ],
)
def test_examples(output, expected):
    assert split([output]) == split(output) == expected


@pytest.mark.parametrize(
    ("cut_text", "output", "reasoning"),
    [
        ("```python\ndef strip(reply):\n", '    end = reply.find("</think>")\n```', ""),
        ("It ends with `", "</think>` in DeepSeek.", ""),
        ("Use the tag ", "<think> to start, then </think> ends it.", ""),
        ("```python\nre.compile(r'", "<think>(.*?)</think>')", ""),
        ("```xml\n<think>\nHm", "m.\n</think>\n```", ""),
        ("```python\nx = ", "<think>\nGo on.</think>1", "Go on."),
        ("```python\nx = ", "Go on.\n</think>\n\n1", "Go on.\n"),
        ("It opens with `<think>`. Then x = ", "Go on.</think>1", "Go on."),
    ],
)
def test_a_tag_after_continue_is_read_with_the_text_that_was_cut(cut_text, output, reasoning):
    expected = (reasoning, "1" if reasoning else output)
    assert split([output], cut_text) == split(output, cut_text) == expected


def test_a_closing_tag_on_its_own_line_of_code_stays_in_a_reply_that_never_thought():
    rest = "END = '''\n</think>\n'''\n```"
    assert split(rest, "```python\n", has_thought=False) == ("", rest)


def test_a_continuation_keeps_its_indent_after_its_thoughts():
    assert split("<think>Hm.</think>\n\n    return 1", "```python\ndef one():\n") == ("Hm.", "    return 1")


@pytest.mark.parametrize(
    "output",
    [
        "End it with </think> and answer.",
        "End it with `</think>`",
        'The tag "</think>" ends it.',
        "The tag (</think>) ends it.",
        "The tag is:\n\n</think>\n\nNothing more.",
        "</think> is the closing tag.",
        "Like so.\n```xml\nthoughts\n</think>\n```",
        "Like so.\n<think>\nthoughts\n</think>\nanswer",
        "使用</think>标签",
        "<thought> is a tag that some models use.",
        "[THINK] opens it, and [/THINK] closes it.",
    ],
)
def test_a_mention_stays_text(output):
    assert split([output]) == split(output) == ("", output)


async def test_no_tag_is_looked_for_after_reasoning_that_the_server_set_apart():
    given = [PartGrew("reasoning", "Hm."), PartGrew("text", "a</think>b")]

    async def events():
        for event in given:
            yield event

    assert [event async for event in split_thinking(events())] == given


def test_any_chunking_agrees_with_a_regular_expression_on_the_whole():
    chance = random.Random(1)
    pieces = ["<think>", "<think>", "</think>", "<", "</", "</think", "think>", " ", "\n", "word"]
    for _ in range(5000):
        output = "".join(chance.choices(pieces, k=chance.randint(0, 8)))
        cuts = sorted(chance.choices(range(len(output) + 1), k=chance.randint(0, 8)))
        chunks = [output[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        block = re.fullmatch(r"\s*<think>\s*(.*?)(?:</think>\s*(.*))?", output, re.S)
        assert split(chunks) == (block.groups("") if block else split([output])), chunks
        assert block or "</think>" in output or split(chunks) == ("", output)


def test_ordinary_text_is_not_held_back():
    assert ThinkSplitter().feed("A <b") == [PartGrew("text", "A <b")]


async def test_held_text_is_not_lost_when_the_stream_fails():
    async def events():
        yield PartGrew("text", "<th")
        raise ProviderError(FailureKind.CUT_STREAM, "Cut.")

    text, _ = await failure_of(split_thinking(events()))
    assert text == "<th"
