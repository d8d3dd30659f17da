from types import SimpleNamespace

from conversations.context.past import PastTurn
from conversations.context.summaries import as_plain_text, notices_of_unread_files
from conversations.core.parts import Citation, File, Text, ToolCall, ToolResult

NOTES = File(
    sha256="a",
    name="notes.txt",
    kind="text",
    media_type="text/plain",
    size=9,
    text_tokens=2,
    notice="It was cut.",
)
PHOTO = File(type="image", sha256="b", name="image.png", kind="image", media_type="image/png", size=9)


def test_the_summariser_reads_sources_and_what_a_tool_gave():
    parts = [
        ToolCall(id="1", name="fetch", arguments="{}"),
        ToolResult(call_id="1", text="", files=[NOTES, PHOTO]),
        Text(text="Hazel[1].", citations=[Citation(url="https://hazel.example", number=1)]),
    ]
    turns = [PastTurn("assistant", "complete", parts)]
    read = as_plain_text(turns, SimpleNamespace(text=lambda file: "Seven years." * (file == NOTES)))
    assert "[Attached notes.txt. It was cut.] Seven years.\n[Attached image.png]" in read
    assert "[1] https://hazel.example" in read
    assert notices_of_unread_files(turns) == ["The summary was made from text alone, without image.png."]
