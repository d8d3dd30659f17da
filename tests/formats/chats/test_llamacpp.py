import json
from base64 import b64encode

import pytest

from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult, files_of
from tests.formats.chats.exports import llamacpp, llamacpp_message
from tests.formats.chats.support import PNG, lines, outline, read


def test_one_object_a_list_and_lines_give_the_same_tree():
    whole = llamacpp()
    as_lines = [{"type": "session", **whole["conv"]}]
    as_lines += ({"type": "message", "message": each} for each in whole["messages"])
    for content in whole, [whole], lines(*as_lines):
        chat = read(content).chat
        assert outline(chat) == ["Tree?", " Oak.*", " Ash."]
        assert (chat.title, chat.system_prompt, chat.model) == ("Trees", "Be brief.", "m.gguf")


INLINE = (
    "<<<reasoning_content_start>>>Hm.<<<reasoning_content_end>>>\n\n<<<AGENTIC_TOOL_CALL_START>>>\n"
    "<<<TOOL_NAME:ls>>>\n<<<TOOL_ARGS_START>>>\n{}\n<<<TOOL_ARGS_END>>>\na.txt\n<<<AGENTIC_TOOL_CALL_END>>>\nOne."
)
CALLS = [{"id": "call_1", "function": {"name": "ls", "arguments": "{}"}}]
AFTER = [
    llamacpp_message(2, 1, "tool", "a.txt", toolCallId="call_1"),
    llamacpp_message(3, 2, "assistant", "One."),
]


@pytest.mark.parametrize(
    ("text", "fields", "after"),
    [
        (INLINE, {}, []),
        ("<think>\nHm.\n</think>\n", {"toolCalls": CALLS}, AFTER),
        ("", {"reasoningContent": "Hm.", "toolCalls": json.dumps(CALLS)}, AFTER),
    ],
)
def test_reasoning_and_tools_as_each_version_kept_them(text, fields, after):
    [turn] = read(llamacpp(llamacpp_message(1, None, "assistant", text, **fields), *after)).chat.turns
    assert turn.parts == [
        Reasoning(text="Hm."),
        ToolCall(id="call_1", name="ls", arguments="{}"),
        ToolResult(call_id="call_1", text="a.txt"),
        Text(text="One."),
    ]


def test_attachments():
    extra = [
        {"type": "IMAGE", "name": "a.png", "base64Url": "data:image/png;base64," + b64encode(PNG).decode()},
        {"type": "pdfFile", "name": "b.pdf", "content": "Words"},
    ]
    reading = read(llamacpp(llamacpp_message(1, None, "user", "See", extra=extra)))
    files = files_of(reading.chat.turns[0].parts)
    assert {file.name: reading.files.data(file) for file in files} == {"a.png": PNG, "b.pdf.txt": b"Words"}
