import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult
from conversations.core.rewording import reworded

TOOL = [ToolCall(id="1", name="now", arguments="{}"), ToolResult(call_id="1", text="noon")]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Wait.\n\nIt is twelve.", "Wait.", "It is twelve."),
        ("One moment.\n\nIt is noon.", "One moment.", "It is noon."),
        ("Wait. No, twelve.", "", "Wait. No, twelve."),
        ("Wait.", "Wait.", ""),
        ("Please. Wait.\n\nIt is twelve.", "Please. Wait.", "It is twelve."),
        ("Twelve.\n\nOr noon.", "", "Twelve.\n\nOr noon."),
        ("It is noon.", "", "It is noon."),
    ],
)
def test_unchanged_words_keep_their_side_of_the_call(text, before, after):
    parts = [Reasoning(text="Hm"), Text(text="Wait."), *TOOL, Text(text="It is noon.")]
    assert reworded(parts, text) == [
        *[Text(text=before)] * bool(before),
        *TOOL,
        *[Text(text=after)] * bool(after),
    ]
