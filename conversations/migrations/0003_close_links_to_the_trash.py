"""A link must not open again, or show more, when something that was in the trash is restored."""

from typing import Any

from django.db import migrations


def close_links(apps: Any, schema_editor: Any) -> None:
    shares = apps.get_model("conversations", "Share").objects.using(schema_editor.connection.alias)
    shares.filter(conversation__trashed_at__isnull=False).delete()
    for link in shares.filter(conversation__prune_batches__isnull=False).distinct():
        turns = link.conversation.turns.filter(sequence__lte=link.last_sequence)
        rows = list(turns.values_list("id", "parent_id", "sequence", "prune_batch_id"))
        pruned = {turn_id: parent_id for turn_id, parent_id, _, batch_id in rows if batch_id}
        end_id = link.end_id
        while end_id in pruned:
            end_id = pruned[end_id]
        link.end_id = end_id or link.end_id
        if link.whole_tree:
            hidden = {*link.hidden_sequences, *(sequence for _, _, sequence, batch_id in rows if batch_id)}
            link.hidden_sequences = sorted(hidden)
            is_open = any(sequence not in hidden for _, _, sequence, _ in rows)
        else:
            is_open = end_id is not None
        link.save() if is_open else link.delete()


class Migration(migrations.Migration):
    dependencies = [("conversations", "0002_jobs_and_remnants")]
    operations = [migrations.RunPython(close_links, migrations.RunPython.noop)]
