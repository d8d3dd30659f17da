"""Gives every turn its branch. A name or the main line's mark stays on the branch that ended at it."""

from typing import Any
from uuid import UUID

from django.db import migrations, models

from conversations.core.branches import Node, branch_ids, carriers, ends_added

_IN_THE_TREE = (None, "marking", "unmarking")


def find_branches(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    conversations = apps.get_model("conversations", "Conversation").objects.using(connection.alias)
    for conversation_id in list(conversations.values_list("pk", flat=True)):
        _find_in(conversations.get(pk=conversation_id), connection)
    # PostgreSQL alters no table while a check on it is still deferred.
    connection.check_constraints()


def _find_in(conversation: Any, connection: Any) -> None:
    turns = conversation.turns.order_by("sequence")
    rows = list(turns.values_list("id", "parent_id", "quote", "prune_batch__stage"))
    nodes = [Node(turn_id, parent_id, bool(quote)) for turn_id, parent_id, quote, _ in rows]
    pruned = {turn_id for turn_id, _, _, stage in rows if stage not in _IN_THE_TREE}
    labels = list(conversation.labels.order_by("is_main"))
    ids = branch_ids(nodes, carriers(nodes, {label.turn_id: label.is_main for label in labels}, pruned), {})
    stored = turns.model._meta.pk.get_db_prep_value
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE conversations_turn SET branch_id = %s WHERE id = %s",
            [(stored(branch_id, connection), stored(key, connection)) for key, branch_id in ids.items()],
        )
    for label in labels:
        # One that had come down from above passes to whichever take is gone on from.
        if label.has_followed and label.turn_id not in pruned and ids[label.turn_id] != label.turn_id:
            label.turn_id = label.turn.parent_id
            label.save()
    if not conversation.is_arriving:
        conversation.branch_count = ends_added([node for node in nodes if node.id not in pruned], ())
        conversation.save(update_fields=["branch_count"])


class Migration(migrations.Migration):
    dependencies = [("conversations", "0004_budgets_and_sessions")]
    operations = [
        migrations.RenameField("branchlabel", "tip", "turn"),
        migrations.AddField("turn", "asked_from_id", models.UUIDField(null=True)),
        migrations.AddField(
            "turn", "branch_id", models.UUIDField(default=UUID(int=0)), preserve_default=False
        ),
        migrations.RunPython(find_branches, migrations.RunPython.noop),
        migrations.RemoveField("branchlabel", "has_followed"),
        migrations.AddIndex("turn", models.Index(fields=["branch_id", "depth"], name="turn_branch")),
    ]
