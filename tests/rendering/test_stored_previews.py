import importlib
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection, transaction

from conversations.models import Conversation, Turn
from tests.support.trees import store_tree


@pytest.mark.parametrize(("source", "title"), [("first_words", "What is 2*3*4?"), ("user", "What is 234?")])
def test_an_upgrade_mends_previews_and_the_titles_that_nobody_chose(user, source, title):
    conversation, turns = store_tree(user, [None, 0], ["What is 2*3*4?", "Take **1~2** every 4~6"])
    for turn, as_released in zip(turns, ["What is 234?", "Take 12 every 46"], strict=True):
        Turn.objects.filter(pk=turn.pk).update(preview=as_released)
    Conversation.objects.filter(pk=conversation.pk).update(title="What is 234?", title_source=source)

    with transaction.atomic():
        migration = importlib.import_module("conversations.migrations.0009_previews_as_written")
        migration.mend_previews(apps, SimpleNamespace(connection=connection))
        previews = conversation.turns.order_by("depth").values_list("preview", flat=True)
        assert list(previews) == ["What is 2*3*4?", "Take 1~2 every 4~6"]
        assert user.conversations.get().title == title
        # It has been through other tests' turns too.
        transaction.set_rollback(True)
