from conversations.models import Turn
from conversations.queries.replies import whole_around, whole_through
from tests.support.trees import store_tree


def test_a_reply_is_found_from_any_of_its_pieces(user):
    _, turns = store_tree(user, [None, 0, 1, 1, 2, 4], ["Ask", "a", "b", "other", "c", "Ask again"])
    Turn.objects.filter(pk__in=[turn.id for turn in turns[1:5]]).update(role="assistant", status="stopped")
    prompt, first, second, other, third, _ = (Turn.objects.get(pk=turn.id) for turn in turns)
    assert [whole_through(turn).text for turn in (prompt, first, second, third)] == ["Ask", "a", "ab", "abc"]
    assert [whole_around(turn).text for turn in (prompt, first, other)] == ["Ask", "abc", "aother"]
