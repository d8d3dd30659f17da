from dataclasses import dataclass

import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult
from conversations.core.reply import Whole, wholes_of
from conversations.core.seams import join_cut

TABLE = "| a | b |\n|---|---|\n"
DOCUMENT = f"""Some words, 2 - 1 = 1.

## Code

```python
def area(a, b):
    return a*b*25
```

- one - or so
- two
  - nested

1. first
2. second

{TABLE}| 1 | 2 |
| 3 | 4 |

~~~
plain
~~~
The end."""


@dataclass
class Piece:
    parts: list
    status: str = "complete"
    finish_reason: str = "length"
    role: str = "assistant"


def said(text, **how):
    return Piece([Text(text=text)], **how)


def test_an_exact_continuation_gives_back_the_text_wherever_it_was_cut():
    wrong = [at for at in range(1, len(DOCUMENT)) if join_cut(DOCUMENT[:at], DOCUMENT[at:]) != DOCUMENT]
    assert [DOCUMENT[:at][-12:] for at in wrong] == []


def test_a_block_is_closed_although_the_prose_after_it_is_cut_too():
    assert join_cut("```py\nx = 1\n", "```\nThat is", is_whole=False) == "```py\nx = 1\n```\nThat is"


@pytest.mark.parametrize(
    ("before", "after", "whole"),
    [
        ("```py\nx = a*", "```py\nb*25\n```\nDone", "```py\nx = a*b*25\n```\nDone"),
        ("```py\nx = 1\n", "\n\n```python\ny = 2\n```", "```py\nx = 1\ny = 2\n```"),
        ("```py\nx = a*", "```py\nx = a*b\n```", "```py\nx = a*b\n```"),
        ("```py\nif a:", "```py\n    b()\n```", "```py\nif a:\n    b()\n```"),
        ("```py\nx = 1\n", "```\ny = 2\n```", "```py\nx = 1\ny = 2\n```"),
        ("```py\nx = 1", "```\n\nDone", "```py\nx = 1\n```\n\nDone"),
        ("```py\nx = 1\n", "```\nDone", "```py\nx = 1\n```\nDone"),
        ("```markdown\nRun:\n", "```bash\nls\n```\n```", "```markdown\nRun:\n```bash\nls\n```\n```"),
        ("```py\nx\n```", "Done", "```py\nx\n```\nDone"),
        ("Like so:", "```py\nx\n```", "Like so:\n```py\nx\n```"),
        (f"{TABLE}| 1 | 2 |", "| 3 | 4 |", f"{TABLE}| 1 | 2 |\n| 3 | 4 |"),
        (f"{TABLE}| 1 | 2 |\n", "\n| 3 | 4 |", f"{TABLE}| 1 | 2 |\n| 3 | 4 |"),
        (f"{TABLE}| 1 | 2 |\n", f"{TABLE}| 3 | 4 |", f"{TABLE}| 1 | 2 |\n| 3 | 4 |"),
        (f"{TABLE}| 1 | 2", f"{TABLE}| 1 | 25 |", f"{TABLE}| 1 | 25 |"),
        ("- one", "- two", "- one\n- two"),
        ("- Java", "\n- JavaScript", "- Java\n- JavaScript"),
        (f"{TABLE}| 0 | 0 |", "\n| 0 | 0 |", f"{TABLE}| 0 | 0 |\n| 0 | 0 |"),
        ("1. one\n2. tw", "2. two", "1. one\n2. two"),
        ("1. one", "2. two", "1. one\n2. two"),
        ("1. It costs ", "5. That is all", "1. It costs 5. That is all"),
    ],
)
def test_markup_that_is_opened_again_makes_one_block(before, after, whole):
    assert join_cut(before, after) == whole


def test_a_reply_continued_twice_is_one_text_below_all_its_reasoning():
    first, second = Reasoning(text="Hm"), Reasoning(text="Where was I?")
    pieces = [
        Piece([first, Text(text="```\na*")]),
        Piece([second, Text(text="b*")], status="stopped", finish_reason=""),
        said("25\n```", finish_reason="stop"),
    ]
    assert Whole(pieces).parts == [first, second, Text(text="```\na*b*25\n```")]


def test_texts_are_not_joined_across_a_tool_call_or_a_natural_end():
    call, result = ToolCall(id="1", name="now", arguments="{}"), ToolResult(call_id="1", text="noon")
    assert Whole([Piece([Text(text="One"), call, result]), said("Two")]).text == "One\n\nTwo"
    assert Whole([said("One", finish_reason="stop"), said("Two")]).text == "One\n\nTwo"


def test_only_the_assistants_neighbouring_turns_are_one_reply():
    path = [said("a", role="user"), said("b", role="user"), said("c"), said("d"), said("e", role="note")]
    assert [whole.text for whole in wholes_of(path)] == ["a", "b", "cd", "e"]


def test_a_part_that_only_holds_a_signature_does_not_part_the_texts():
    signed = {"text": "", "provider_data": {"signature": "abc"}}
    pieces = [
        Piece([Text(text="a"), Text(text="b"), Reasoning(**signed)]),
        Piece([Text(**signed), Text(text="c")]),
    ]
    assert Whole(pieces).parts == [Text(text="abc")]
