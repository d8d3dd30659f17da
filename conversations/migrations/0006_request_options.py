from typing import Any

from django.db import migrations, models


def fix_options_of_waiting_replies(apps: Any, schema_editor: Any) -> None:
    """Until now they read their conversation's when they went on."""
    records = apps.get_model("conversations", "RequestRecord").objects.using(schema_editor.connection.alias)
    waiting = records.filter(reply__status="waiting")
    for key, options in list(waiting.values_list("pk", "reply__conversation__stored_options")):
        records.filter(pk=key).update(stored_options=options)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0005_branches")]

    operations = [
        migrations.AddField(
            model_name="requestrecord", name="stored_options", field=models.JSONField(default=dict)
        ),
        migrations.RunPython(fix_options_of_waiting_replies, migrations.RunPython.noop),
    ]
