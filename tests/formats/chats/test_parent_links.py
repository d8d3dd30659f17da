"""No reader takes a tree for a line."""

import pytest

from tests.formats.chats.exports import CLAUDE_ROOT, claude, claude_message, said
from tests.formats.chats.support import outline, read

TREE = [("q", None, "user"), ("a", "q", "assistant"), ("b", "q", "assistant")]


def messages(key, speaker="role"):
    return [{"id": own, key: parent, speaker: role, "content": own} for own, parent, role in TREE]


@pytest.mark.parametrize("key", ["parent", "parent_id", "parentId", "parentMessageId"])
def test_a_list_with_parents_is_a_tree(key):
    listed = messages(key)
    for content in listed, {"messages": listed}, {"chat": {"messages": listed}}, {"chat_messages": listed}:
        assert [line.rstrip("*") for line in outline(read(content).chat)] == ["q", " a", " b"]


def test_a_list_with_children_is_a_tree():
    listed = messages("ignored")
    listed[0]["children"] = ["a", "b"]
    assert outline(read(listed).chat) == ["q", " a", " b*"]


@pytest.mark.parametrize(
    "listed",
    [
        [{"id": "q", "role": "user", "content": "q", "children": said("nested")}],
        [each | {"parent": 0} for each in said("q", "a", "b")],
        messages("parent", speaker="type"),
        [{"type": "user", "content": "q"}, {"type": "gemini", "content": "a"}],
    ],
)
def test_what_is_half_understood_is_refused(listed):
    reading = read({"messages": listed})
    assert (reading.chats, ["not know" in each.reason for each in reading.skipped]) == ([], [True])


@pytest.mark.parametrize(("parent", "count"), [("lost", 1), (CLAUDE_ROOT, 0)])
def test_a_missing_parent_is_remarked_on(parent, count):
    first, second = claude_message("q", "human", "q", CLAUDE_ROOT), claude_message("r", "human", "r", parent)
    assert len(read([claude(first, second)]).chat.findings.remarks) == count
