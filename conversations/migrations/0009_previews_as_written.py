from itertools import islice
from typing import Any

from django.db import migrations

from conversations.context.titles import TITLE_LENGTH
from conversations.core.parts import load_parts, text_of
from conversations.rendering.preview import gist_of, preview_of, shortened

_BATCH = 500


def mend_previews(apps: Any, schema_editor: Any) -> None:
    """They were all read as markdown, so that "2*3*4" was stored as "234". So were titles of first words."""
    alias = schema_editor.connection.alias
    turns, conversations, shares = (
        apps.get_model("conversations", name).objects.using(alias)
        for name in ("Turn", "Conversation", "Share")
    )
    keys = iter(list(turns.exclude(preview="").values_list("pk", flat=True)))
    while batch := list(islice(keys, _BATCH)):
        for turn in turns.filter(pk__in=batch):
            parts = load_parts(turn.stored_parts)
            gist = gist_of(parts, turn.quote) if turn.role == "user" else text_of(parts)
            if preview_of(turn.role, gist) in ("", turn.preview):
                continue
            turns.filter(pk=turn.pk).update(preview=preview_of(turn.role, gist))
            old, new = shortened(turn.preview, TITLE_LENGTH), preview_of(turn.role, gist, TITLE_LENGTH)
            named = conversations.filter(pk=turn.conversation_id, title=old, title_source="first_words")
            if turn.depth == 0 and named.update(title=new):
                shares.filter(conversation=turn.conversation_id, title=old).update(title=new)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0008_reindex")]

    operations = [migrations.RunPython(mend_previews, migrations.RunPython.noop)]
