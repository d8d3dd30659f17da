import pytest

from tests.fake_provider import Call, Reply
from tests.search.writing import prune


@pytest.fixture
def tree(api, fake):
    """Turns 1 and 2 are shared, and 3 to 6 are a tangent. Returns the turns by number."""
    fake.script(Reply("A hazel wood."), Reply("Cut hazel in winter."), Reply("Every seven years."))
    _, turns = api.chat("Plan a wood", "When?", "How often?", tools=["search_branches"])
    return dict(enumerate(turns, start=1))


@pytest.fixture
def ask(api, fake, tree):
    """What the model is told when it calls the tool from a new branch below this turn."""

    def call(below=2, **arguments):
        fake.script(Reply(calls=[Call("search_branches", arguments)]), Reply("Done."))
        question, reply = api.send(tree[1]["conversation_id"], tree[below], "Look")
        [result] = [part["text"] for part in reply["parts"] if part["type"] == "tool_result"]
        prune(question["id"])
        prune(reply["id"])
        return result

    return call


def test_it_searches_only_this_conversations_other_branches(api, ask):
    api.chat("Hazel in another conversation")
    assert ask(query="hazel") == "Matches on other branches:\nTurn 4 (assistant): Cut hazel in winter."
    assert ask(query="oak").startswith("No turn on another branch")


def test_it_reads_a_turn_with_its_neighbours(ask):
    assert ask(turn=4, query="", start=None).splitlines() == [
        "Before it on its branch, in brief:",
        "Turn 3 (user): When?",
        "",
        "Turn 4 (assistant):",
        "Cut hazel in winter.",
        "",
        "Directly after it, in brief:",
        "Turn 5 (user): How often?",
    ]


def test_it_lists_where_the_other_branches_end(ask):
    assert ask() == "Other branches end at:\nTurn 6 (assistant): Every seven years."
    assert ask(below=6) == "This conversation has no other branches."


def test_a_long_turn_is_read_in_pieces(api, tree, ask):
    api.edit(tree[3], "a" * 8000 + "the rest", reply=False)
    assert ask(turn=7).endswith("aaa\n\n[It has 8008 characters. Read on with start=8000.]")
    assert ask(turn=7, start=8000) == "Turn 7 (user):\nthe rest"


def test_pruned_and_left_out_turns_stay_hidden(api, tree, ask):
    prune(tree[6]["id"])
    api.ok("POST", f"/turns/{tree[4]['id']}/leave-out")
    for number, word in ((6, "seven"), (4, "winter")):
        assert ask(turn=number) == f"No other branch has a turn {number}."
        assert ask(query=word).startswith("No turn on another branch")
    assert "winter" not in ask(turn=5)
    assert ask() == "Other branches end at:\nTurn 5 (user): How often?"


def test_a_prompt_that_no_branch_sends_stays_hidden(api, fake, tree, ask):
    fake.script(Reply("", finish="content_filter"))
    _, blocked = api.send(tree[1]["conversation_id"], tree[6], "Forbidden words")
    assert blocked["status"] == "blocked"
    assert ask(turn=7) == "No other branch has a turn 7."
    assert ask(query="forbidden").startswith("No turn on another branch")
    assert ask() == "Other branches end at:\nTurn 6 (assistant): Every seven years."
    api.regenerate(blocked)
    assert "Turn 7 (user):\nForbidden words" in ask(turn=7)


def test_a_side_question_does_not_hide_its_branchs_end(api, tree, ask):
    api.ok("POST", f"/turns/{tree[6]['id']}/ask", quote="seven", text="Why?")
    assert [line.split(" (")[0] for line in ask().splitlines()[1:]] == ["Turn 6", "Turn 8"]


def test_bad_arguments_are_explained(ask):
    assert "whole numbers" in ask(turn="the first")


def test_it_does_nothing_until_it_is_turned_on(api, tree, ask):
    api.ok("PATCH", f"/conversations/{tree[1]['conversation_id']}", tools=[])
    assert ask(query="hazel").startswith('There is no tool named "search_branches"')
