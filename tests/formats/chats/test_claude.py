from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult
from tests.formats.chats.exports import CLAUDE_ROOT, claude, claude_message
from tests.formats.chats.support import outline, read, read_files, zipped


def test_branches_come_from_parents_and_the_newest_leaf_is_selected():
    messages = [
        claude_message("q", "human", "Tea?", CLAUDE_ROOT),
        claude_message("a", "assistant", " Yes.", "q", created_at="2025-01-02T00:00:00Z"),
        claude_message("b", "assistant", "No.", "q", created_at="2025-01-01T00:00:00+00:00"),
        claude_message("edit", "human", "Coffee?", CLAUDE_ROOT),
    ]
    assert outline(read([claude(*messages)]).chat) == ["Tea?", " Yes.*", " No.", "Coffee?"]
    chat = read(claude(*messages, current_leaf_message_uuid="b", model="claude-x")).chat
    assert (chat.selected, chat.turns[1].model) == ("b", "claude-x")


def test_calls_without_ids_are_paired_by_order():
    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "tool_use", "name": "add", "input": {"a": 1}},
        {"type": "tool_use", "name": "add", "input": {"a": 2}},
        {"type": "tool_result", "content": [{"type": "text", "text": "1"}]},
        {"type": "tool_result", "content": [{"type": "text", "text": "No"}], "is_error": True},
        {"type": "token_budget"},
        {"type": "hologram", "depth": 3},
    ]
    [turn] = read([claude(claude_message("a", "assistant", blocks, text="Placeholder"))]).chat.turns
    assert turn.parts == [
        Reasoning(text="Hm."),
        ToolCall(id="call_1", name="add", arguments='{"a": 1}'),
        ToolCall(id="call_2", name="add", arguments='{"a": 2}'),
        ToolResult(call_id="call_1", text="1"),
        ToolResult(call_id="call_2", text="No", is_error=True),
        Text(text='```json\n{"type": "hologram", "depth": 3}\n```'),
    ]


def test_old_artifacts_become_code_blocks():
    text = (
        "Here.<antThinking>Worth one.</antThinking>"
        '<antArtifact type="text/html" title="Page">\n<p>Hi</p>\n</antArtifact>Done.'
    )
    [turn] = read([claude(claude_message("a", "assistant", text))]).chat.turns
    assert turn.parts == [
        Text(text="Here."),
        Reasoning(text="Worth one."),
        Text(text="**Page**\n\n```html\n<p>Hi</p>\n```\nDone."),
    ]


def test_extracted_text_becomes_a_file_even_as_the_only_content():
    attachments = [{"file_name": "report.pdf", "extracted_content": "Profits rose."}]
    files = [{"file_name": "report.pdf"}, {"file_name": "cat.png"}]
    reading = read([claude(claude_message("q", "human", "", attachments=attachments, files=files))])
    [turn] = reading.chat.turns
    assert [(file.name, reading.files.data(file)) for file in turn.parts] == [
        ("report.pdf.txt", b"Profits rose.")
    ]
    assert turn.notices == ["The file “cat.png” was not in the export."]


def test_a_blank_shell_is_skipped_and_side_files_are_not_mentioned():
    chats = [
        claude(claude_message("q", "human", ""), name="Shell"),
        claude(claude_message("q", "human", "Hi")),
    ]
    reading = read_files({"data.zip": zipped({"conversations.json": chats, "users.json": [{"uuid": "u"}]})})
    [skipped] = reading.skipped
    assert skipped.place == "data.zip: conversations.json, record 1 (“Shell”)"
    assert "blank" in skipped.reason
    assert len(reading.chats) == 1


def test_the_list_of_downloads_is_explained():
    [skipped] = read({"data_files": [{"export_url": "https://claude.example/0"}]}).skipped
    assert "Open each export_url" in skipped.reason


def used(name, is_error=False, **asked):
    result = {"type": "tool_result", "name": name, "content": "OK", "is_error": is_error}
    return [{"type": "tool_use", "name": name, "input": asked}, result]


def test_an_artifact_is_shown_once_as_each_reply_left_it():
    def update(old, new):
        return used("artifacts", id="x", command="update", old_str=old, new_str=new)

    messages = [
        claude_message("a", "assistant", used("artifacts", id="x", title="T", language="c", content="a b")),
        claude_message("q", "human", "Change it", "a"),
        claude_message("both", "assistant", update("a", "A") + update("b", "B"), "q"),
        claude_message("one", "assistant", update("b", "2"), "q"),
        claude_message("unfit", "assistant", update("A", "1"), "q"),
        claude_message("file", "assistant", used("create_file", path="/out/a.md", file_text="# Hi"), "q"),
    ]
    made, _, both, one, unfit, file = read([claude(*messages)]).chat.turns
    for turn, code in [(made, "a b"), (both, "A B"), (one, "a 2")]:
        assert turn.parts == [Text(text=f"**T**\n\n```c\n{code}\n```")]
    assert ([part.type for part in unfit.parts], len(unfit.notices)) == (["tool_call", "tool_result"], 1)
    assert file.parts == [Text(text="**a.md**\n\n# Hi")]


def test_a_citation_is_a_link_after_its_passage():
    cited = [{"end_index": 11, "details": {"url": "https://www.trees.example/oak"}}]
    blocks = [{"type": "text", "text": " Oaks are old. Very.", "citations": cited}]
    assert outline(read([claude(claude_message("a", "assistant", blocks))]).chat) == [
        "Oaks are old. ([trees.example](https://www.trees.example/oak)) Very.*"
    ]


def test_without_parents_two_replies_in_a_row_are_two_takes():
    said = [("human", "Colour?"), ("assistant", "Red."), ("assistant", "Blue."), ("human", "Why?")]
    chat = read([claude(*(claude_message(text, sender, text) for sender, text in said))]).chat
    assert outline(chat) == ["Colour?", " Red.", " Blue.", "  Why?*"]
    assert "does not say" in chat.turns[2].notices[0]


def test_projects_and_memories_are_reported_unless_there_are_none():
    contents = {"conversations.json": [claude(claude_message("q", "human", "Hi"))], "projects.json": []}
    assert read_files({"data.zip": zipped(contents)}).skipped == []
    contents |= {"projects.json": [{"name": "Garden"}], "memories.json": [{"conversations_memory": "Bees"}]}
    assert [each.reason for each in read_files({"data.zip": zipped(contents)}).skipped] == [
        "It holds memories, which Coppice cannot import.",
        "It holds projects, which Coppice cannot import.",
    ]
