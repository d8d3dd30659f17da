import pytest

from conversations.core.parts import Reasoning, files_of
from tests.formats.chats.support import PNG, lines, outline, read, read_files, zipped

HEADING = {"user_name": "Me", "character_name": "Bard", "chat_metadata": {"note_prompt": "Rhyme."}}


def message(name, text, **fields):
    return {"name": name, "is_user": name == "Me", "mes": text, "send_date": "2025-06-15T15:06:00Z", **fields}


def test_swipes_are_siblings_with_their_own_models_and_an_edit_wins():
    details = [{"extra": {"model": "old", "reasoning": "Hm."}}]
    swiped = {"swipes": ["Oak.", "Ash"], "swipe_id": 1, "swipe_info": details, "extra": {"model": "new"}}
    content = lines(HEADING, message("Me", "Tree?"), message("Bard", "Ash!", **swiped), message("Me", "Why?"))
    chat = read_files({"Bard - Woods.jsonl": content}).chat
    assert outline(chat) == ["Tree?", " Oak.", " Ash!", "  Why?*"]
    assert (chat.title, chat.system_prompt) == ("Bard - Woods", "Rhyme.")
    assert [turn.model for turn in chat.turns[1:3]] == ["old", "new"]
    assert chat.turns[1].parts[0] == Reasoning(text="Hm.")


def test_a_group_without_a_heading_names_its_speakers_and_keeps_what_was_hidden_unsent():
    hidden, told = (
        message("Me", "Psst", is_system=True),
        message("System", "Dusk.", extra={"type": "narrator"}),
    )
    chat = read(lines(message("Bard", "Hi."), message("Monk", "Ho."), hidden, told)).chat
    assert outline(chat) == ["**Bard**\n\nHi.", " **Monk**\n\nHo.", "  Psst", "   Dusk.*"]
    assert [(turn.role, turn.left_out) for turn in chat.turns[2:]] == [("user", True), ("note", False)]


def test_a_branch_file_is_the_same_conversation_and_another_day_is_not():
    def chat_of(answer, **fields):
        return read(lines(HEADING, message("Bard", "Hi.", **fields), message("Me", answer))).chat

    main, branch, other = chat_of("Oak"), chat_of("Ash"), chat_of("Oak", send_date="2025-06-16T15:06:00Z")
    assert main.id == branch.id != other.id
    assert [one.id == two.id for one, two in zip(main.turns, branch.turns, strict=True)] == [True, False]


@pytest.mark.parametrize(
    "time", ["June 15, 2025 3:06pm", "2025-6-15 @15h 06m 00s 12ms", "2025-06-15@15h06m00s", 1749999960000]
)
def test_each_way_that_it_has_written_a_time(time):
    [turn] = read(lines(HEADING, message("Me", "Hi", send_date=time))).chat.turns
    assert turn.created_at.isoformat() == "2025-06-15T15:06:00+00:00"


def test_a_backup_has_the_pictures_and_tool_calls_join_their_reply():
    calls = {"tool_invocations": [{"id": "1", "name": "roll", "parameters": "{}", "result": "6"}]}
    content = lines(
        HEADING,
        message("Me", "Roll", extra={"media": [{"url": "/user/images/Bard/die.png"}]}),
        message("System", "<details>…</details>", is_system=True, extra=calls),
        message("Bard", "Six."),
    )
    backup = {"chats/Bard/a.jsonl": content, "user/images/Bard/die.png": PNG, "settings.json": {"theme": 1}}
    prompt, reply = read_files({"backup.zip": zipped(backup)}).chat.turns
    assert [file.name for file in files_of(prompt.parts)] == ["die.png"]
    assert [part.type for part in reply.parts] == ["tool_call", "tool_result", "text"]
