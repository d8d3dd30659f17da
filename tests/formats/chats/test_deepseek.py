from conversations.core.parts import Reasoning
from tests.formats.chats.exports import uuid
from tests.formats.chats.support import outline, read, read_files, zipped

PAGE = {"url": "https://trees.example", "title": "Trees", "cite_index": 1}
LINK = "([Trees](https://trees.example))"


def entry(parent, *fragments, **fields):
    return {"parent": parent, "message": {"model": "deepseek-chat", "fragments": fragments, **fields}}


def fragment(kind, content=None, **fields):
    return {"type": kind, "content": content, **fields}


def test_an_accounts_zip_keeps_branches_reasoning_searches_and_links():
    mapping = {
        "root": {"parent": None, "message": None},
        "1": entry("root", fragment("REQUEST", "Tree?"), files=[{"file_name": "a.pdf"}]),
        "2": entry(
            "1",
            fragment("SEARCH", results=[PAGE]),
            fragment("THINK", "Hm."),
            fragment("RESPONSE", "Oak[citation:1][citation:7] `[citation:1]`"),
            inserted_at="2025-03-01T08:00:00+08:00",
        ),
        "3": entry(
            "1",
            fragment("TOOL_OPEN", id=6, result=PAGE),
            fragment("RESPONSE", "Ash[reference:0]", references=[{"id": 6}]),
        ),
    }
    export = {
        "conversations.json": [{"id": uuid(1), "title": "T", "mapping": mapping}],
        "user.json": {"a": 1},
    }
    chat = read_files({"data.zip": zipped(export)}).chat
    assert outline(chat) == ["Tree?", f" Oak {LINK} `[citation:1]`*", f" Ash {LINK}"]
    prompt, oak, _ = chat.turns
    assert (chat.title, oak.model, oak.created_at.hour) == ("T", "deepseek-chat", 0)
    assert (oak.parts[0].name, oak.parts[2]) == ("search", Reasoning(text="Hm."))
    assert ("a.pdf" in prompt.notices[0], "1 citation" in oak.notices[0]) == (True, True)


def test_a_conversation_saved_from_the_site():
    messages = [
        {"message_id": 1, "parent_id": None, "role": "USER", "content": "Tree?"},
        {"message_id": 2, "parent_id": 1, "role": "ASSISTANT", "content": "Oak.", "thinking_content": "Hm."},
        {"message_id": 3, "parent_id": 1, "role": "ASSISTANT", "fragments": [fragment("RESPONSE", "Ash.")]},
    ]
    saved = {"chat_session": {"id": uuid(1), "current_message_id": 2}, "chat_messages": messages}
    for content in saved, {"data": {"biz_data": saved}}:
        assert outline(read(content).chat) == ["Tree?", " Oak.*", " Ash."]
