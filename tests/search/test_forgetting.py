from pathlib import Path

import pytest
from django.db import connection

from conversations.actions import trash
from conversations.actions.conversations import create_conversation
from conversations.actions.tree import pruning, turns
from conversations.core.parts import Text
from conversations.search.index import entries_with_words
from tests.support.jobs import finish_jobs


def file_bytes():
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    return Path(connection.settings_dict["NAME"]).read_bytes()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's file")
def test_forgotten_words_leave_the_database_file(user):
    connection.cursor().execute("PRAGMA secure_delete=ON")
    conversation = create_conversation(user)
    # In capitals, so that only the index has them in small letters.
    kept, secret = (
        turns.send(user, conversation.id, None, [Text(text=text)], reply=False).turn
        for text in ("KEPTXYLOGRAPH", "ZQJVWOMBATRY " * 3000)
    )
    finish_jobs()
    assert b"vwombatry" in file_bytes()
    pruning.prune(user, conversation.id, [secret.id])
    trash.erase_prune(user, secret.id)
    finish_jobs()
    assert b"vwombatry" not in file_bytes()
    assert not entries_with_words("zqjvwombatry").exists()
    assert entries_with_words("keptxylograph").get().turn == kept
