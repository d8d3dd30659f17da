from typing import Any

from django.db import migrations, models


def leave_a_job(apps: Any, schema_editor: Any) -> None:
    """The old entries serve until a server has gone through them."""
    alias = schema_editor.connection.alias
    if apps.get_model("conversations", "SearchEntry").objects.using(alias).exists():
        apps.get_model("conversations", "Job").objects.using(alias).create(kind="reindex", state={"after": 0})


class Migration(migrations.Migration):
    dependencies = [("conversations", "0007_form_answers")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prune", "Prune"),
                    ("unmark", "Unmark"),
                    ("split", "Split"),
                    ("import", "Import"),
                    ("erase_prune", "Erase Prune"),
                    ("erase", "Erase"),
                    ("leave", "Leave"),
                    ("redact", "Redact"),
                    ("index", "Index"),
                    ("reindex", "Reindex"),
                    ("scrub", "Scrub"),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(leave_a_job, migrations.RunPython.noop),
    ]
