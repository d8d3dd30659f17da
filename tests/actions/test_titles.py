import pytest

from conversations.actions.conversations import accept_model_title, create_conversation, update_conversation


@pytest.mark.parametrize(("renamed", "title"), [(None, "The model's"), ("Mine", "Mine")])
def test_a_models_title_gives_way_to_one_typed_while_it_was_thinking(user, renamed, title):
    conversation = create_conversation(user)
    update_conversation(user, conversation.id, title=renamed)
    accept_model_title(user, conversation.id, "The model's")
    conversation.refresh_from_db()
    assert conversation.title == title
