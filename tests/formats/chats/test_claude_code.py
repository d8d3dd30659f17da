from tests.formats.chats.exports import uuid
from tests.formats.chats.support import lines, outline, read


def entry(number, parent, kind, content=None, call=None, **fields):
    message = {"message": {"role": kind, "content": content, "id": call, "model": "opus"}} if content else {}
    links = {"uuid": uuid(number), "parentUuid": parent and uuid(parent), "sessionId": uuid(99)}
    return {"type": kind, **links, "timestamp": f"2025-06-15T15:00:{number:02}Z", **message, **fields}


def use(name):
    return [{"type": "tool_use", "id": name, "name": name, "input": {}}]


def result(name):
    return [{"type": "tool_result", "tool_use_id": name, "content": name.upper()}]


def chat_of(*entries):
    return read(lines(*entries)).chat


def test_tools_that_ran_side_by_side_are_one_reply_and_a_rewind_is_a_branch():
    chat = chat_of(
        {"type": "file-history-snapshot", "messageId": uuid(1)},
        {"type": "summary", "summary": "Of another session", "leafUuid": uuid(77)},
        entry(1, None, "user", "Look"),
        entry(2, 1, "assistant", use("ls"), "m1"),
        entry(3, 2, "assistant", use("cat"), "m1"),
        entry(4, 2, "progress"),
        entry(5, 3, "user", result("cat")),
        entry(6, 4, "user", result("ls")),
        entry(7, 6, "assistant", "Seen.", "m2"),
        entry(8, 7, "user", "First try"),
        entry(9, 7, "user", "Second try"),
        {"type": "summary", "summary": "Looking", "leafUuid": uuid(7)},
    )
    assert (chat.title, chat.model, chat.findings.remarks) == ("Looking", "opus", [])
    assert outline(chat) == ["Look", " Seen.", "  First try", "  Second try*"]
    assert [getattr(part, "text", None) for part in chat.turns[1].parts] == [None, None, "CAT", "LS", "Seen."]


def test_a_compaction_is_a_note_in_one_line_and_repeated_lines_count_once():
    chat = chat_of(
        entry(1, None, "user", "Start"),
        entry(2, 1, "assistant", "Done."),
        entry(2, 1, "assistant", "Done."),
        entry(2, 1, "assistant", "Done.") | {"uuid": uuid(3)},
        entry(4, None, "system", subtype="compact_boundary", logicalParentUuid=uuid(3)),
        entry(5, 4, "user", "So far", isCompactSummary=True),
        entry(6, 5, "user", "More"),
        entry(7, 50, "user", "After a lost line"),
        {"type": "custom-title", "customTitle": "Mine", "sessionId": uuid(99)},
    )
    assert outline(chat) == ["Start", " Done.", "  So far", "   More", "    After a lost line*"]
    assert (chat.title, chat.turns[2].role, len(chat.findings.remarks)) == ("Mine", "note", 1)


def test_commands_read_as_typed_and_a_stop_and_an_error_are_kept():
    command = "<command-message>x</command-message>\n<command-name>/model</command-name>\n"
    chat = chat_of(
        entry(1, None, "user", "Caveat", isMeta=True),
        entry(2, 1, "user", f"{command}  <command-args>opus</command-args>"),
        entry(3, 2, "user", "<bash-stdout>\x1b[1mok</bash-stdout><bash-stderr></bash-stderr>"),
        entry(4, 3, "user", "<system-reminder>Hidden</system-reminder>\nGo"),
        entry(5, 4, "assistant", "Half"),
        entry(6, 5, "user", "[Request interrupted by user]"),
        entry(7, 6, "attachment", attachment={"type": "queued_command", "prompt": "Again"}),
        entry(8, 7, "assistant", "Overloaded", isApiErrorMessage=True),
    )
    assert [line.strip() for line in outline(chat)] == [
        "/model opus",
        "```\nok\n```",
        "Go",
        "Half",
        "Again",
        "*",
    ]
    assert [(turn.status, turn.error) for turn in chat.turns[3::2]] == [
        ("stopped", ""),
        ("failed", "Overloaded"),
    ]


def test_a_subagent_is_an_archived_conversation_of_its_own():
    reading = read(
        lines(
            entry(1, None, "user", "Search"),
            entry(2, 1, "assistant", use("Task")),
            entry(3, None, "user", "Find oaks", isSidechain=True),
            entry(4, 3, "assistant", "Found.", isSidechain=True),
            entry(5, 2, "user", result("Task")),
        )
    )
    main, agent = reading.chats
    assert (len(main.turns), main.archived, outline(agent)) == (2, False, ["Find oaks", " Found.*"])
    assert (agent.title, agent.archived, agent.id != main.id) == ("Subagent: Find oaks", True, True)


def test_a_file_that_links_nothing_is_one_line():
    chat = chat_of(entry(1, None, "user", "A"), entry(2, None, "assistant", "B"), entry(3, None, "user", "C"))
    assert outline(chat) == ["A", " B", "  C*"]
